// Work on all of a network's tensors at once: one launch on a GPU, and one parallel region on the CPU.
#pragma once

#include <wick/tensor/tensor.h>

#include <functional>

namespace wick::detail {

/// Calls `updates`, and puts off the work of its calls to <wick/kernels/updates.h> until it returns. So it must not
/// read what those write. A recording keeps it, and calls it before each replay for their current constants.
WICK_EXPORT void updateTogether(const std::function<void()>& updates);

/// They may overlap.
WICK_EXPORT void zeroTogether(std::span<const Tensor* const> tensors);
/// Each pair has one shape, dtype and device, and nothing overlaps a destination.
WICK_EXPORT void copyTogether(std::span<const Tensor> to, std::span<const Tensor> from);
/// Scales them so that their joint norm is at most `maxNorm`, unless it is not finite, and returns the norm from before
/// in the dtype of the first. If their back end has no such kernel, it does nothing and the result is undefined.
WICK_EXPORT Tensor clipTogether(std::span<const Tensor* const> tensors, double maxNorm);

}  // namespace wick::detail
