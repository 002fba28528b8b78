// Long long-term memory: an LSTM with no forget gate and an ELU for its candidate.
//
//   [zi zo zg] = [h x] · weightᵀ + bias      i = sigmoid(zi)   o = sigmoid(zo)   g = elu(zg)
//   c' = c + g * i                           h' = tanh(c') * o
//
// With S = stateSize, `weight` is (3S, S + inputSize) and `bias` is (3S), both drawn from ±1/√S.
#pragma once

#include <wick/kernels/lltm.h>
#include <wick/nn/weighted.h>

namespace wick::nn {

/// The parameters that the cell and the sequence layer have in common.
class WICK_EXPORT LLTMWeights : public Weighted {
 public:
  void declare(Fields& f);
  std::string label() const override;
  /// Of h and c.
  Shape stateSizes() const override { return {stateSize, stateSize}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) final;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) final;

  int64_t inputSize, stateSize;

 protected:
  LLTMWeights(int64_t inputSize, int64_t stateSize);

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override = 0;
};

/// One step: Table{x, h, c} gives Table{h', c'}. x is (batch, inputSize), and the others are (batch, S).
class WICK_EXPORT LLTM : public Layer<LLTM, LLTMWeights> {
 public:
  LLTM(int64_t inputSize, int64_t stateSize) : Layer(inputSize, stateSize) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  LLTMStep saved_;
};

}  // namespace wick::nn

#include <wick/nn/seq_lltm.h>  // which builds on the above
