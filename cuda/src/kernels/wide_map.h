#pragma once

#include "kernels/gpu_backend.h"

namespace wick::gpu {

/// `map` and `copy` with wide loads and 32-bit indices, for any mix of Float32 and BFloat16 operands. They return false
/// for other dtypes, for offsets beyond 32 bits, and where the plain kernels would do as well.
bool mapWide(const GpuBackend& gpu, Formula formula, Operands operands, const Constants& constants);
bool copyWide(const GpuBackend& gpu, const Tensor& to, const Tensor& from);

}  // namespace wick::gpu
