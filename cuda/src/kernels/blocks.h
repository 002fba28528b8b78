// Kernels that are written in blocks of threads, with shared memory, barriers and warp shuffles. Such a kernel is a
// functor of a `Thread`, and names its largest block in `kMostThreads`. Without nvcc the same source runs on the fake
// GPU of the tests.
#pragma once

#include "kernels/gpu_backend.h"
#include "kernels/thread.h"

#include <wick/tensor/runtime.h>

namespace wick::gpu {

static_assert(kBlocksToFill <= Stream::kTickets);

#ifdef __CUDACC__

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMostThreads) runBlocks(const __grid_constant__ Kernel kernel) {
  kernel(Thread{static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), blockIdx.x, gridDim.x});
}

/// The most shared memory that a block can have.
inline size_t mostSharedBytes(const GpuBackend& gpu) {
  gpu.stream().activate();
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), "cudaDeviceGetAttribute");
  return static_cast<size_t>(bytes);
}

#else

// Defined by the fake GPU.
size_t mostSharedBytes(const GpuBackend& gpu);
void runBlocksOnHost(const GpuBackend& gpu, const Grid& grid, int mostThreads,
                     std::function<void(const Thread&)> kernel);

#endif

template <class Kernel>
void launchBlocks(const GpuBackend& gpu, const Grid& grid, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096,
                "CUDA's limits on a kernel's arguments");
  require(grid.blocks <= INT32_MAX, "CUDA: a kernel would need ", grid.blocks,
          " blocks, which is more than a grid has");
#ifdef __CUDACC__
  constexpr size_t kSharedBytesUnasked = 48 << 10;
  cudaStream_t queue = gpu.stream().activate();
  if (grid.sharedBytes > kSharedBytesUnasked) {
    check(cudaFuncSetAttribute(runBlocks<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(mostSharedBytes(gpu))),
          "cudaFuncSetAttribute");
  }
  runBlocks<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.sharedBytes, queue>>>(kernel);
  check(cudaGetLastError(), "a kernel's launch");
#else
  runBlocksOnHost(gpu, grid, Kernel::kMostThreads, kernel);
#endif
}

/// Uninitialised memory for one launch's partial results.
template <class T>
class Workspace {
 public:
  Workspace(const GpuBackend& gpu, Device device, int64_t count)
      : memory_(count > 0 ? empty({count * static_cast<int64_t>(sizeof(T))}, DType::UInt8, device) : Tensor()),
        data_(gpu.pointer<T>(memory_)) {}

  T* data() const { return data_; }

 private:
  Tensor memory_;
  T* data_;
};

WICK_PORTABLE int64_t partsOfSize(int64_t count, int64_t size) { return quotient(count + size - 1, size); }

/// The least power of two that is at least `count`, or `most` if that is smaller.
inline int powerOfTwoFor(int64_t count, int most) {
  int power = 1;
  while (power < count && power < most) power *= 2;
  return power;
}

}  // namespace wick::gpu
