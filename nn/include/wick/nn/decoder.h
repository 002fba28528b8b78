#pragma once

#include <wick/nn/attention.h>

namespace wick::nn {

/// Self-attention, attention to `memory`, which is an encoder's output, and then linear layers, each as in
/// TransformerEncoderLayer. The input is Table{x, memory}, Table{x, memory, memoryMask} or Table{x, memory, memoryMask,
/// mask}, where an empty table is no mask. Unlike PyTorch's, it is causal unless it is told otherwise.
class WICK_EXPORT TransformerDecoderLayer : public Layer<TransformerDecoderLayer, detail::TransformerParts> {
 public:
  TransformerDecoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize, const Options& options);
  TransformerDecoderLayer(int64_t size, int64_t nHeads, int64_t hiddenSize = 2048, double dropout = 0.1,
                          std::string activation = "relu", bool normFirst = false, bool causal = true, bool bias = true,
                          double eps = 1e-5, bool rmsNorm = false, bool gated = false, int64_t nKeyHeads = 0,
                          double rotaryBase = 0, bool separate = false);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

  MultiheadAttention multihead_attn;
  LayerNorm norm3;
  std::optional<RMSNorm> rmsNorm3;
  Dropout dropout3;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

}  // namespace wick::nn
