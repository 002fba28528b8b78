// LSTM and GRU, with PyTorch's parameters, all drawn from ±1/√S for S = stateSize. With the projections
// a = x · weight_ihᵀ + bias_ih and b = h · weight_hhᵀ + bias_hh, cut into parts of size S:
//
//   LSTM   [zi zf zg zo] = a + b     c' = sigmoid(zf) * c + sigmoid(zi) * tanh(zg)     h' = sigmoid(zo) * tanh(c')
//   GRU    r = sigmoid(a0 + b0)      z = sigmoid(a1 + b1)      h' = (1 - z) * tanh(a2 + r * b2) + z * h
#pragma once

#include <wick/nn/recurrent_stack.h>

namespace wick::nn {

/// The parameters that the cells and the sequence layers have in common.
class WICK_EXPORT GatedWeights : public JointBackward {
 public:
  void reset() override;
  std::string label() const override;
  Shape stateSizes() const override;
  kernels::Recurrence recurrence() const { return kind_; }
  const detail::RecurrentOptions& options() const { return stack_.options(); }

  int64_t inputSize, stateSize;
  Tensor weight_ih, weight_hh, bias_ih, bias_hh;  ///< of the first layer and direction
  Tensor gradWeight_ih, gradWeight_hh, gradBias_ih, gradBias_hh;

 protected:
  GatedWeights(kernels::Recurrence kind, int64_t inputSize, int64_t stateSize,
               const detail::RecurrentOptions& options = {});

  int64_t stackedCount() const { return stack_.count(); }
  void declareCell(Fields& f);
  Value forwardCell(const Value& input);
  Value backwardCell(const Value& input, const Value& gradOutput, const Pass& pass);

  void declareSequence(Fields& f, detail::Memory& memory);
  Value forwardSequence(const Value& input, detail::Memory& memory);
  Value backwardSequence(const Value& input, const Value& gradOutput, const Pass& pass);

 private:
  void declareAs(Fields& f, const std::array<const char*, 4>& names);

  kernels::Recurrence kind_;
  kernels::RecurrentSteps saved_;  ///< of a cell
  detail::RecurrentStack stack_;
};

/// One step: Table{x, h, c} gives Table{h', c'}. x is (batch, inputSize), and the others are (batch, S).
class WICK_EXPORT LSTM : public Layer<LSTM, GatedWeights> {
 public:
  LSTM(int64_t inputSize, int64_t stateSize, bool bias = true)
      : Layer(kernels::Recurrence::LSTM, inputSize, stateSize, {.bias = bias}) {}
  void declare(Fields& f) { declareCell(f); }
  Value updateOutput(const Value& input) override { return forwardCell(input); }

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override { return backwardCell(x, dy, pass); }
};

/// One step: Table{x, h} gives h'.
class WICK_EXPORT GRU : public Layer<GRU, GatedWeights> {
 public:
  GRU(int64_t inputSize, int64_t stateSize, bool bias = true)
      : Layer(kernels::Recurrence::GRU, inputSize, stateSize, {.bias = bias}) {}
  void declare(Fields& f) { declareCell(f); }
  Value updateOutput(const Value& input) override { return forwardCell(input); }

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override { return backwardCell(x, dy, pass); }
};

/// (time, batch, inputSize) gives each step's h', (time, batch, S). In a state dict its parameters end as PyTorch's do:
/// in "_l0", "_l0_reverse", "_l1" and so on.
class WICK_EXPORT SeqLSTM : public SequenceLayer<SeqLSTM, GatedWeights> {
 public:
  using Options = detail::RecurrentOptions;

  SeqLSTM(int64_t inputSize, int64_t stateSize, const Options& options);
  SeqLSTM(int64_t inputSize, int64_t stateSize, int64_t nLayers = 1, bool bidirectional = false, bool bias = true,
          double dropout = 0, bool returnState = false)
      : SeqLSTM(inputSize, stateSize, Options{nLayers, bidirectional, bias, dropout, returnState}) {}

  void declare(Fields& f) { declareSequence(f, memory_); }
  Value updateOutput(const Value& input) override { return forwardSequence(input, memory_); }
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override {
    return backwardSequence(x, dy, pass);
  }
};

/// Likewise.
class WICK_EXPORT SeqGRU : public SequenceLayer<SeqGRU, GatedWeights> {
 public:
  using Options = detail::RecurrentOptions;

  SeqGRU(int64_t inputSize, int64_t stateSize, const Options& options);
  SeqGRU(int64_t inputSize, int64_t stateSize, int64_t nLayers = 1, bool bidirectional = false, bool bias = true,
         double dropout = 0, bool returnState = false)
      : SeqGRU(inputSize, stateSize, Options{nLayers, bidirectional, bias, dropout, returnState}) {}

  void declare(Fields& f) { declareSequence(f, memory_); }
  Value updateOutput(const Value& input) override { return forwardSequence(input, memory_); }
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override {
    return backwardSequence(x, dy, pass);
  }
};

}  // namespace wick::nn
