// The plain recurrent network, with PyTorch's parameters, all drawn from ±1/√S for S = stateSize:
//
//   h' = f(x · weight_ihᵀ + bias_ih + h · weight_hhᵀ + bias_hh), where the nonlinearity f is "tanh" or "relu"
#pragma once

#include <wick/nn/recurrent.h>

namespace wick::nn {

/// One step: Table{x, h} gives h'.
class WICK_EXPORT RNN : public Layer<RNN, GatedWeights> {
 public:
  RNN(int64_t inputSize, int64_t stateSize, const std::string& nonlinearity = "tanh", bool bias = true);

  void declare(Fields& f) { declareCell(f); }
  Value updateOutput(const Value& input) override { return forwardCell(input); }

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override { return backwardCell(x, dy, pass); }
};

/// The same on a whole sequence, as SeqLSTM is for the LSTM.
class WICK_EXPORT SeqRNN : public SequenceLayer<SeqRNN, GatedWeights> {
 public:
  using Options = detail::RecurrentOptions;

  SeqRNN(int64_t inputSize, int64_t stateSize, const std::string& nonlinearity, const Options& options);
  SeqRNN(int64_t inputSize, int64_t stateSize, const std::string& nonlinearity = "tanh", int64_t nLayers = 1,
         bool bidirectional = false, bool bias = true, double dropout = 0, bool returnState = false)
      : SeqRNN(inputSize, stateSize, nonlinearity, Options{nLayers, bidirectional, bias, dropout, returnState}) {}

  void declare(Fields& f) { declareSequence(f, memory_); }
  Value updateOutput(const Value& input) override { return forwardSequence(input, memory_); }
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override {
    return backwardSequence(x, dy, pass);
  }
};

}  // namespace wick::nn
