// Batch normalisation of (batch, planes, ...). Statistics, weight and bias are (planes); the last two may be undefined.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct Moments {
  Tensor mean;
  Tensor variance;  ///< biased
};
/// Over the batch and the image of each plane.
WICK_EXPORT Moments planeMoments(const Tensor& input);

/// (input - mean) / √(variance + eps) * weight + bias, and with `rectify` the ReLU of that.
WICK_EXPORT Tensor batchNorm(const Tensor& input, const Moments& moments, const Tensor& weight, const Tensor& bias,
                             double eps, bool rectify = false);

struct BatchNormGradients {
  Tensor gradInput;
  Tensor gradWeight;
  Tensor gradBias;
};
/// `ownMoments` says that the moments are those of `input`, so that the gradient flows through them too.
WICK_EXPORT BatchNormGradients batchNormBackward(const Tensor& gradOutput, const Tensor& input, const Moments& moments,
                                                 const Tensor& weight, const Tensor& bias, double eps, bool rectify,
                                                 bool ownMoments);

}  // namespace wick::kernels
