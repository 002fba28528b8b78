// Attention over (batch, time, size), with PyTorch's parameters and initialisation. A padding mask is integers
// (batch, keys), which are not 0 for the keys to hide. A query that sees no key attends to zeros.
#pragma once

#include <wick/nn/activations.h>
#include <wick/nn/dropout.h>
#include <wick/nn/linear.h>
#include <wick/nn/normalization.h>

namespace wick::nn {

/// The input is x, which attends to itself, or Table{query, key, value}. With a padding mask it is Table{x, mask} or
/// Table{query, key, value, mask}. With `causal`, a step sees no later one. `dropout` acts on the attention weights.
class WICK_EXPORT MultiheadAttention : public Layer<MultiheadAttention, JointBackward> {
 public:
  MultiheadAttention(int64_t size, int64_t nHeads, double dropout = 0, bool causal = false);

  void declare(Fields& f);
  void reset() override;
  Value updateOutput(const Value& input) override;
  /// The weights of the latest `forward`, before dropout: (batch, nHeads, time, keys).
  Tensor attentionWeights() const { return probabilities_; }

  int64_t size, nHeads;
  double dropout;
  bool causal;
  Tensor in_proj_weight, gradInProjWeight;  ///< (3 size, size)
  Tensor in_proj_bias, gradInProjBias;
  Linear out_proj;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Value projections_;
  Tensor probabilities_, factor_;
};

/// Self-attention, then two linear layers with an `activation`, "relu" or "gelu", between them. Each half is added to
/// its input, with a LayerNorm after that or, with `normFirst`, before it. The input is x or Table{x, mask}.
class WICK_EXPORT TransformerEncoderLayer : public Layer<TransformerEncoderLayer, JointBackward> {
 public:
  TransformerEncoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize = 2048, double dropout = 0.1,
                          std::string activation = "relu", bool normFirst = false, bool causal = false);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;

  std::string activation;
  bool normFirst;
  MultiheadAttention self_attn;
  Linear linear1, linear2;
  LayerNorm norm1, norm2;
  Dropout dropout, dropout1, dropout2;  ///< after the activation, the attention and `linear2`

 private:
  Module& activationLayer();
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  ReLU relu_;
  GELU gelu_;
};

}  // namespace wick::nn
