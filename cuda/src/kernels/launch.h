// A plain kernel is a functor that does the work of one index, in any order and at the same time as any other. It uses
// no shared memory and no warp operation, so the same source runs on Thrust's host system, which is how it is tested
// without a GPU. One that needs a barrier is cut into phases, or else written in blocks, as blocks.h describes.
#pragma once

#include "kernels/gpu_backend.h"

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system_error.h>
#else
#include <functional>
#endif

namespace wick::gpu {

#ifndef __CUDACC__
/// Defined by the tests' fake GPU, which chooses the order of the indices and the threads that `run` them, once for
/// each phase. A recorded graph keeps `run`, so it must hold its arguments by value.
void runOnHost(cudaStream_t stream, int64_t count, int64_t phases,
               std::function<void(int64_t phase, std::span<const int64_t> indices)> run);
#endif

template <class Functor>
void GpuBackend::launch(int64_t count, int64_t /*cost*/, const Functor& functor) const {
  cudaStream_t queue = stream().activate();
#ifdef __CUDACC__
  try {
    thrust::for_each_n(thrust::cuda::par_nosync.on(queue), thrust::counting_iterator<int64_t>(0), count, functor);
  } catch (const thrust::system_error& error) {
    fail("CUDA: a kernel could not be launched: ", error.what());
  }
#else
  runOnHost(queue, count, 1, [functor](int64_t /*phase*/, std::span<const int64_t> indices) {
    thrust::for_each_n(thrust::device, indices.data(), indices.size(), functor);
  });
#endif
}

#ifdef __CUDACC__
template <class Functor>
__global__ void __launch_bounds__(GpuBackend::kMostLanes) runPhases(int64_t phases, const Functor functor) {
  for (int64_t phase = 0; phase < phases; ++phase) {
    functor(blockIdx.x, phase, static_cast<int>(threadIdx.x));
    __syncthreads();
  }
}
#endif

template <class Functor>
void GpuBackend::launchInPhases(int64_t groups, int64_t phases, const Functor& functor) const {
#ifdef __CUDACC__
  runPhases<<<static_cast<unsigned>(groups), functor.lanes, 0, stream().activate()>>>(phases, functor);
  check(cudaGetLastError(), "a kernel's launch");
#else
  runOnHost(stream().activate(), groups * functor.lanes, phases,
            [functor](int64_t phase, std::span<const int64_t> indices) {
              for (const int64_t i : indices) functor(i / functor.lanes, phase, static_cast<int>(i % functor.lanes));
            });
#endif
}

template <class T>
WICK_PORTABLE void addAtomically(T* to, T value) {
#ifndef __CUDA_ARCH__
  std::atomic_ref(*to).fetch_add(value, std::memory_order_relaxed);
#else
  if constexpr (std::is_integral_v<T>) {
    atomicAdd(reinterpret_cast<unsigned long long*>(to), static_cast<unsigned long long>(value));
  } else {
    atomicAdd(to, value);
  }
#endif
}

/// Sets a flag, and returns whether this thread was the first to.
WICK_PORTABLE bool claim(int* flag) {
#ifndef __CUDA_ARCH__
  return std::atomic_ref(*flag).exchange(1, std::memory_order_relaxed) == 0;
#else
  return atomicExch(flag, 1) == 0;
#endif
}

}  // namespace wick::gpu
