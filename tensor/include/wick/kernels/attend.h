// Scaled dot-product attention that keeps no (time, keys) matrix: dropout(softmax(query · keyᵀ / √size + mask)) ·
// value. Queries are (batch, heads, time, size). Keys and values are (batch, keyHeads, keys, size), where keyHeads
// divides heads, and neighbouring heads share a key head. A query that sees no key gives zeros.
// With BFloat16 operands the scores, the log-sum-exp and attentionWeights are Float32, and a mask may be either.
#pragma once

#include <wick/kernels/attention.h>
#include <wick/tensor/random.h>

namespace wick::kernels {

struct AttentionOptions {
  bool causal = false;  ///< query t sees the keys from 0 to t + offset
  int64_t offset = 0;   ///< the number of keys that come before the first query
  Tensor padding = {};  ///< integers (batch, keys), which are not 0 for the keys to hide
  /// It broadcasts to (batch, heads, time, keys). Integers hide where they are not 0, and floats are added to the
  /// scores.
  Tensor mask = {};
  double dropout = 0;  ///< the probability that a weight is dropped
};

/// The result, with what the backward pass needs.
struct AttentionPass {
  Tensor output;     ///< shaped like the queries, with a step's heads side by side in memory
  Tensor logSumExp;  ///< of each query's scores; undefined where the backward pass computes it again
  Tensor draw;       ///< the generator's seed and position, from which dropout is drawn again
};

WICK_EXPORT AttentionPass attend(const AttentionOperands& operands, const AttentionOptions& options = {},
                                 Generator& generator = defaultGenerator());

/// Writes to `gradients`, which have the operands' shapes and overlap nothing. With `ofMask` it returns the gradient
/// of a floating mask.
WICK_EXPORT Tensor attendBackward(const AttentionOperands& gradients, const Tensor& gradOutput,
                                  const AttentionOperands& operands, const AttentionOptions& options,
                                  const AttentionPass& pass, bool ofMask = false);

/// The weights before dropout, (batch, heads, time, keys).
WICK_EXPORT Tensor attentionWeights(const AttentionOperands& operands, const AttentionOptions& options = {});

/// Turns each pair (x[..., i], x[..., i + size / 2]) of (..., size) in place, or with `back` undoes that. The cosines
/// and the sines of the angles broadcast to (..., size / 2).
WICK_EXPORT void rotateHalves(const Tensor& x, const Tensor& cosines, const Tensor& sines, bool back = false);

}  // namespace wick::kernels
