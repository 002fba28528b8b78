// The operands of the normalisations, which go from the layers down to the back ends.
#pragma once

#include <wick/tensor/tensor.h>

#include <optional>

namespace wick::kernels {

struct Bounds {
  double low;
  double high;
};

struct PlaneStatistics {
  Tensor mean;
  Tensor variance;
};

/// y = clamp((x - mean) / √(variance + eps) * weight + bias + addend), for x of (batch, planes, ...).
struct PlaneNormalization {
  Tensor x;
  Tensor weight;  ///< undefined for 1
  Tensor bias;    ///< undefined for 0
  double eps;
  bool ownMoments;  ///< they are those of x: the forward pass sets them, and the gradient flows through them
  PlaneStatistics moments = {};
  std::optional<Bounds> bounds = {};
  Tensor addend = {};  ///< like x, or undefined; only with bounds
  /// If they are defined, the forward pass moves them by `momentum` towards its own mean and unbiased variance.
  PlaneStatistics running = {};
  double momentum = 0;
  /// If it is defined, it is (2, planes), and the forward pass copies the weight and the bias to it.
  Tensor affine = {};
};

/// Those that are defined get `scale` times the gradient added to them.
struct AffineGradients {
  Tensor weight = {};
  Tensor bias = {};
  double scale = 1;
};

struct PlaneGradients {
  Tensor input;
  Tensor addend;
};

}  // namespace wick::kernels
