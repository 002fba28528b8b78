// Two-dimensional convolution by 3 x 3 and 5 x 5 filters with 4 and 2.8 times fewer multiplications, by Winograd's
// method. The arguments are those of the back end's kernels.
//
// Each returns false, and leaves the work to the direct kernel, where that is as fast or an operand is not finite.
#pragma once

#include "core/window_geometry.h"

#include <wick/tensor/tensor.h>

namespace wick {

enum class WinogradWay { None, ByTiles, ByFilters };

/// How these kernels take such a convolution, with the present number of threads. It lets a sweep aim at them.
WICK_EXPORT WinogradWay winogradWay(const Shape& inputSizes, int64_t outPlanes, const kernels::Window& window,
                                    DType dtype);

bool winogradForward(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                     const WindowGeometry& geometry);
bool winogradBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                          const WindowGeometry& geometry);
bool winogradBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                            const WindowGeometry& geometry, double scale);

}  // namespace wick
