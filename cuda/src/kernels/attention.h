// Attention on a GPU: on cuDNN where it can, and otherwise in our own tiles. Either takes the other's log-sum-exp.
#pragma once

#include "core/attention_problem.h"
#include "kernels/gpu_backend.h"

namespace wick::gpu {

/// A block works on this many queries by keys, and takes as many of a head's elements at a time. Two such tiles take 34
/// KiB of shared memory, which every GPU has.
constexpr int kAttentionTile = 64;
/// A thread has a square of this side in registers, so two loads from shared memory feed 16 multiply-adds.
constexpr int kAttentionPatch = 4;
/// With fewer queries a block is nearly idle and walks the keys alone, so beyond that many keys cuBLAS is faster.
constexpr int kFewestQueriesForTiles = 4;
constexpr int kMostKeysForFewQueries = 4 * kAttentionTile;
/// cuDNN compiles a kernel for each shape, and when text is generated each step has another.
constexpr int kFewestQueriesForCudnn = 32;

/// The log-sum-exp of a query that sees no key, which makes all its weights 0.
constexpr float kSeesNothing = 1e30F;

/// Each returns false if it declines.
bool attendOnCudnn(GpuBackend& gpu, const AttentionProblem& problem);
bool attendInTiles(GpuBackend& gpu, const AttentionProblem& problem);

/// A tensor (batch, heads, rows, columns) without gaps along its last dimension, or none.
template <class T>
struct HeadRows {
  HeadRows(const GpuBackend& gpu, const Tensor& x) : data(gpu.pointer<T>(x)) {
    if (!x.defined()) return;
    sampleStride = x.stride(0);
    headStride = x.stride(1);
    rowStride = x.stride(2);
  }

  WICK_PORTABLE T* at(int64_t sample, int64_t head, int64_t row) const {
    return data + sample * sampleStride + head * headStride + row * rowStride;
  }

  T* data;
  int64_t sampleStride = 0;
  int64_t headStride = 0;
  int64_t rowStride = 0;
};

/// All that hides a key from a query, or is added to their score.
struct ScoreMasks {
  ScoreMasks(const GpuBackend& gpu, const AttentionProblem& p)
      : bias(gpu, p.bias),
        padding(gpu, p.padding.defined() ? p.padding.unsqueeze(1).unsqueeze(1) : p.padding),
        reach(p.causal ? p.offset : p.operands.key.size(2)) {}

  WICK_PORTABLE bool hides(int64_t sample, int64_t query, int64_t key) const {
    return key > query + reach || (padding.data != nullptr && padding.at(sample, 0, 0)[key] != 0);
  }
  WICK_PORTABLE float biasAt(int64_t sample, int64_t head, int64_t query, int64_t key) const {
    return bias.data != nullptr ? bias.at(sample, head, query)[key] : 0.0F;
  }

  HeadRows<float> bias;
  HeadRows<float> padding;
  int64_t reach;  ///< how far past its own step a query sees
};

}  // namespace wick::gpu
