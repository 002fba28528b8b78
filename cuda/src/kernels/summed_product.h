#pragma once

#include "kernels/gpu_backend.h"

namespace wick::gpu {

/// A product that is summed over a batch, as a broadcast operand's gradient is, without storing the terms. It leaves
/// out any bias, and returns false if the work is left to the caller.
bool multiplySummed(GpuBackend& gpu, const MatrixProduct& p);

}  // namespace wick::gpu
