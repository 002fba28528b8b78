// A convolution whose filters differ at each place: (batch, in, iH, iW) with a weight (oH, oW, out, in, kH, kW) gives
// (batch, out, oH, oW).
#pragma once

#include <wick/kernels/window.h>
#include <wick/tensor/tensor.h>

namespace wick::kernels {

/// Throws unless the window takes (oH, oW) places in the input.
WICK_EXPORT Tensor locallyConnected(const Tensor& input, const Tensor& weight, const Window& window);
/// The input's gradient, with the shape `inputSizes`.
WICK_EXPORT Tensor locallyConnectedBackwardData(const Tensor& gradOutput, const Tensor& weight, const Shape& inputSizes,
                                                const Window& window);
/// Adds `scale` times the weight's gradient to `gradWeight`.
WICK_EXPORT void locallyConnectedBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                                const Window& window, double scale = 1);

/// The most bytes that each kernel borrows from the allocator beside its result, for a row-major weight on this device.
WICK_EXPORT LocallyConnectedWorkspace locallyConnectedWorkspace(const Shape& inputSizes, const Tensor& weight,
                                                                const Window& window);

}  // namespace wick::kernels
