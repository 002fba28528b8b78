#pragma once

#include "core/backend.h"

namespace wick {

/// output = dropout(softmax(scale * query · keyᵀ + bias)) · value, or the gradients of that. No tensor has gaps
/// along its last dimension. All have the operands' dtype, except that with BFloat16 operands
/// the masks, their gradient and the log-sum-exp are Float32. A query that sees no key gives zeros.
struct AttentionProblem {
  struct Operands {
    Tensor query, key, value;
  };

  /// Queries are (batch, heads, time, size), and keys and values (batch, keyHeads, keys, size). Neighbouring heads
  /// share a key head.
  Operands operands;
  double scale;
  bool causal;  ///< query t sees the keys up to t + offset
  int64_t offset;
  Tensor padding;  ///< (batch, keys), and not 0 for a key that is hidden; or undefined
  Tensor bias;     ///< expanded to (batch, heads, time, keys), or undefined
  /// The factors of a row-major (batch, heads, time, keys), as `random` draws them. With a = 1 there is no dropout.
  RandomDraw dropout;

  // The forward pass writes these, and the backward pass reads them.
  Tensor output = {};
  /// Row-major (batch, heads, 2, time): each row's largest score, and the log-sum-exp of its scores less that. They are
  /// kept apart because a mask of -1e9 on a whole row would round the second away.
  Tensor logSumExp = {};

  // The pass is backward if `gradOutput` is defined.
  Tensor gradOutput = {};
  Operands gradients = {};
  Tensor gradBias = {};  ///< zeros of rank 4 that broadcast as the bias does, with all keys; or undefined
};

}  // namespace wick
