// Pooling of (batch, planes, image...), giving (batch, planes, places...).
#pragma once

#include <wick/kernels/window.h>
#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct MaxPooled {
  Tensor output;
  Tensor choices;  ///< which element of each window won; only for `maxPoolBackward`
};

/// Padding never wins, NaN always does, and the first of equals does. Padding is at most half the window.
WICK_EXPORT MaxPooled maxPool(const Tensor& input, const Window& window);
/// The input's gradient, with the shape `inputSizes`.
WICK_EXPORT Tensor maxPoolBackward(const Tensor& gradOutput, const Tensor& choices, const Shape& inputSizes,
                                   const Window& window);

}  // namespace wick::kernels
