// Convolution with a group for each plane of the input, on checked operands that have elements.
#pragma once

#include "core/backend.h"

namespace wick::kernels {

/// The pass writes `images` or `results`, which are channels-last, or adds `scale` times its gradient to `weight`.
void convolveDepthwise(WindowPass pass, const Tensor& images, const Tensor& weight, const Tensor& results,
                       const Window& window, double scale = 1);

}  // namespace wick::kernels
