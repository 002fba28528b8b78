// What one thread of a block can do: in CUDA's terms under nvcc, and otherwise in those of the fake GPU.
#pragma once

#include "kernels/tuning.h"

#include <cstddef>

#ifdef __CUDACC__
#define WICK_DEVICE __device__ __forceinline__
#define WICK_PRAGMA(text) _Pragma(#text)
#else
#include <atomic>
#include <functional>
#define WICK_DEVICE inline
#define WICK_PRAGMA(text)
#endif

/// A loop over an array must be unrolled whole for the array to stay in registers.
#define WICK_UNROLLED WICK_PRAGMA(unroll)
#define WICK_UNROLLED_BY(count) WICK_PRAGMA(unroll count)

namespace wick::gpu {

struct Grid {
  int64_t blocks;
  int threads;
  size_t sharedBytes = 0;
};

#ifndef __CUDACC__
class HostBlock;
// Defined by the fake GPU.
bool waitOnHost(HostBlock& block, int thread, bool vote);
void exchangeOnHost(HostBlock& block, int thread, void* value, size_t bytes, int laneMask);
/// Makes the running kernel's launch throw.
void faultOnHost(const char* reason);
#endif

struct Thread {
  /// The block's shared memory, which is aligned for any pack and starts uninitialised.
  template <class T>
  WICK_DEVICE T* shared() const {
#ifdef __CUDACC__
    extern __shared__ __align__(32) char sharedMemory[];
#endif
    return reinterpret_cast<T*>(sharedMemory);
  }

  /// Every thread of the block must come to it.
  WICK_DEVICE void barrier() const {
#ifdef __CUDACC__
    __syncthreads();
#else
    waitOnHost(*host, index, false);
#endif
  }

  /// The `value` of the lane whose number differs from this one's by `laneMask`. All 32 lanes must come to it.
  template <class Number>
  WICK_DEVICE Number exchange(Number value, int laneMask) const {
#ifdef __CUDACC__
    return __shfl_xor_sync(0xFFFFFFFFU, value, laneMask);
#else
    exchangeOnHost(*host, index, &value, sizeof(value), laneMask);
    return value;
#endif
  }

  /// A barrier, which is true in the last of the `sharers` blocks that come to it with this ticket. That block can
  /// read, with `loadFresh`, what the others wrote before it. A ticket is 0 before the first and after the last.
  WICK_DEVICE bool isLastToArrive(unsigned* ticket, unsigned sharers) const {
#ifdef __CUDACC__
    __threadfence();
    __syncthreads();
    bool last = false;
    if (index == 0) {
      last = atomicInc(ticket, sharers - 1) == sharers - 1;
      __threadfence();
    }
    return __syncthreads_or(last) != 0;
#else
    barrier();
    const bool last = index == 0 && std::atomic_ref(*ticket).fetch_add(1, std::memory_order_acq_rel) == sharers - 1;
    if (last) std::atomic_ref(*ticket).store(0, std::memory_order_relaxed);
    return waitOnHost(*host, index, last);
#endif
  }

  int index;  ///< in its block
  int count;
  unsigned block;
  unsigned blocks;
#ifndef __CUDACC__
  HostBlock* host;
  char* sharedMemory;
#endif
};

/// Reads past this multiprocessor's own cache, which another block's writes do not reach.
template <class Number>
WICK_DEVICE Number loadFresh(const Number* from) {
#ifdef __CUDACC__
  return __ldcg(from);
#else
  return *from;
#endif
}

}  // namespace wick::gpu
