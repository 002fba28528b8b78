// Convolution of (batch, in, image...) with a weight (out, in, window...), giving (batch, out, places...).
// A weight with in / groups planes makes that many groups, each of which sees its own share of the input's planes.
// BFloat16 images give BFloat16 results. Their weight, bias and `gradWeight` are Float32.
#pragma once

#include <wick/kernels/window.h>
#include <wick/tensor/tensor.h>

namespace wick::kernels {

/// `bias` is (out), or undefined.
WICK_EXPORT Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias, const Window& window);
/// The input's gradient, with the shape `inputSizes`.
WICK_EXPORT Tensor convolutionBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                                           const Window& window);
/// Adds `scale` times the weight's gradient to `gradWeight`.
WICK_EXPORT void convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                           const Window& window, double scale = 1);

}  // namespace wick::kernels
