// The normalisations as the layers use them: with the work that follows, and adding to the parameters' gradients.
// Activations may be BFloat16, and everything else is then Float32.
#pragma once

#include <wick/kernels/row_norm.h>

#include <optional>

namespace wick::kernels {

struct Bounds {
  double low;
  double high;
};

/// y = clamp((x - mean) / √(variance + eps) * weight + bias + addend), for x of (batch, planes, ...).
struct PlaneNormalization {
  Tensor x;
  Tensor weight;  ///< undefined for 1
  Tensor bias;    ///< undefined for 0
  double eps;
  bool ownMoments;  ///< they are those of x: the forward pass sets them, and the gradient flows through them
  Moments moments = {};
  std::optional<Bounds> bounds = {};
  Tensor addend = {};  ///< like x, or undefined; only with bounds
  /// If they are defined, the forward pass moves them by `momentum` towards its own mean and unbiased variance.
  Moments running = {};
  double momentum = 0;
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

WICK_EXPORT Tensor normalizePlanes(PlaneNormalization& planes);
/// `clampedSum` is the output if there was an addend, which `planes` need not hold. Otherwise it is undefined.
WICK_EXPORT PlaneGradients normalizePlanesBackward(const Tensor& gradOutput, const PlaneNormalization& planes,
                                                   const Tensor& clampedSum, const AffineGradients& parameters);

/// `rowNormBackward`, which returns the input's gradient alone. The parameters' need a weight.
WICK_EXPORT Tensor rowNormBackwardInto(const AffineGradients& parameters, const Tensor& gradOutput, const Tensor& x,
                                       const Moments& moments, const Tensor& weight, double eps);

}  // namespace wick::kernels
