// Normalisation of each row of (count, length). `weight` and `bias` are (length), or undefined.
#pragma once

#include <wick/kernels/batch_norm.h>

namespace wick::kernels {

struct NormalizedRows {
  Tensor output;
  Moments moments;  ///< each (count)
};

/// (x - mean) / √(variance + eps) * weight + bias. Without `centred` the mean is taken to be 0, and left undefined.
WICK_EXPORT NormalizedRows rowNorm(const Tensor& x, const Tensor& weight, const Tensor& bias, double eps, bool centred);

/// Without a weight, the gradients of the weight and the bias may be undefined.
WICK_EXPORT BatchNormGradients rowNormBackward(const Tensor& gradOutput, const Tensor& x, const Moments& moments,
                                               const Tensor& weight, double eps);

}  // namespace wick::kernels
