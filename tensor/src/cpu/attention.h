// Attention on the CPU, a block of queries by a block of keys at a time.
#pragma once

#include "core/attention_problem.h"

namespace wick {

/// A block's scores are (keys, queries), so a vector's lanes are queries, and a softmax needs no sums across lanes.
/// The queries fill the widest register tile. With that many keys, a block takes 24 KiB of L1 in Float32.
constexpr int64_t kQueryBlock = 64;
constexpr int64_t kKeyBlock = 96;
/// Fewer queries would leave most lanes empty, and their scores are no larger than the keys.
constexpr int64_t kFewestQueries = 4;
/// Keys and values that this many queries read are worth copying together first.
constexpr int64_t kQueriesWorthCopying = 4 * kQueryBlock;
/// Dropout's choices for a query are bits, this many to a word.
constexpr int64_t kKeysInWord = 32;

/// Some queries of one head, and memory for the thread that works on them.
struct QueryBlock {
  int64_t sample, head, first, count;
  const Tensor& workspace;  ///< row-major (3 * size + 2 * kKeyBlock, kQueryBlock)
  // In a backward pass, what the block adds to.
  const Tensor& gradKeysAndValues;  ///< row-major (2, keys, size); undefined if the block is its key head's only one
  const Tensor& gradBias;           ///< expanded to (batch, heads, time, keys), or undefined
};

/// Either pass, on the calling thread.
void attendBlock(const AttentionProblem& problem, const QueryBlock& block);

}  // namespace wick
