// Scaled dot-product attention. Queries are (batch, heads, time, size); keys and values are (batch, heads, keys, size).
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct AttentionOperands {
  Tensor query;
  Tensor key;
  Tensor value;
};

struct Attended {
  Tensor output;         ///< shaped like the queries, with a step's heads side by side in memory
  Tensor probabilities;  ///< (batch, heads, time, keys)
};

/// (softmax(query · keyᵀ / √size + bias) * factor) · value. `bias` and `factor` broadcast to the probabilities, or are
/// undefined.
WICK_EXPORT Attended attention(const AttentionOperands& operands, const Tensor& bias, const Tensor& factor);

/// Writes to `gradients`, which have the operands' shapes and overlap nothing.
WICK_EXPORT void attentionBackward(const AttentionOperands& gradients, const Tensor& gradOutput,
                                   const AttentionOperands& operands, const Tensor& probabilities,
                                   const Tensor& factor);

}  // namespace wick::kernels
