// Settings of the whole process: threads, cached memory and GPUs.
#pragma once

#include <wick/tensor/device.h>

#include <cstddef>

namespace wick {

/// From 1 to 1024. The default is WICK_NUM_THREADS, or else the cores that this process may use.
WICK_EXPORT void setNumThreads(int count);
WICK_EXPORT int numThreads();

/// How many freed bytes each device keeps for reuse. The default is 2 GiB on the CPU and no limit on a GPU.
WICK_EXPORT void setCacheLimit(size_t bytes);
/// Returns the freed memory of every device to the system.
WICK_EXPORT void emptyCache();

struct MemoryUse {
  size_t liveBytes;    ///< held by tensors and tables
  size_t cachedBytes;  ///< freed, and kept for reuse
};
/// In blocks, which are somewhat larger than the tensors in them.
WICK_EXPORT MemoryUse memoryUse(Device device = {});

/// 0 without GPU support or without a driver.
WICK_EXPORT int cudaDeviceCount();
/// Waits for the work that this thread has given to `device`, and throws any error that it found.
WICK_EXPORT void synchronize(Device device);
/// Lets Float32 products on a GPU round their operands to TF32, which is faster. Off by default.
WICK_EXPORT void setAllowTF32(bool allow);
/// Turns on the GPU paths that have not yet passed on a real GPU; docs/gpu.md lists them. Off by default, unless the
/// environment has WICK_EXPERIMENTAL_GPU=1. Set it between steps, not between a forward and its backward pass.
WICK_EXPORT void setExperimentalGpuPaths(bool on);
WICK_EXPORT bool experimentalGpuPaths();

}  // namespace wick
