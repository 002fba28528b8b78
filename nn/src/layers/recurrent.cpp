#include "layers/later_options.h"
#include "layers/recurrent_stack.h"
#include "module/checks.h"

#include <wick/nn/rnn.h>

#include <cmath>

namespace wick::nn {
namespace {

using kernels::Recurrence;

kernels::RecurrentWeights weightsOf(const GatedWeights& w) { return {w.weight_ih, w.weight_hh, w.bias_ih, w.bias_hh}; }

kernels::RecurrentWeights gradientsOf(const GatedWeights& w) {
  return {w.gradWeight_ih, w.gradWeight_hh, w.gradBias_ih, w.gradBias_hh};
}

const char* familyOf(Recurrence kind) {
  return kind == Recurrence::GRU ? "GRU" : kind == Recurrence::LSTM ? "LSTM" : "RNN";
}

/// Zeros with a row for each gate, and `columns` if that is given.
Tensor forGates(Recurrence kind, int64_t stateSize, const Shape& columns = {}) {
  requirePositive(familyOf(kind), "stateSize", stateSize);
  Shape sizes = columns;
  sizes.insert(0, Shape{kind == Recurrence::GRU ? 3 : kind == Recurrence::LSTM ? 4 : 1, stateSize}.nElement());
  return zeros(sizes);
}

Recurrence plainRecurrence(const std::string& nonlinearity) {
  require(nonlinearity == "tanh" || nonlinearity == "relu", R"(RNN: nonlinearity must be "tanh" or "relu", not ")",
          nonlinearity, "\"");
  return nonlinearity == "tanh" ? Recurrence::TanhRNN : Recurrence::ReLURNN;
}

bool isUsersSubclass(const GatedWeights& layer) {
  const std::array own{&typeid(LSTM), &typeid(GRU), &typeid(RNN), &typeid(SeqLSTM), &typeid(SeqGRU), &typeid(SeqRNN)};
  return std::none_of(own.begin(), own.end(), [&](const std::type_info* type) { return *type == typeid(layer); });
}

}  // namespace

GatedWeights::GatedWeights(Recurrence kind, int64_t inputSize, int64_t stateSize,
                           const detail::RecurrentOptions& options)
    : inputSize((requirePositive(familyOf(kind), "inputSize", inputSize), inputSize)),
      stateSize(stateSize),
      weight_ih(forGates(kind, stateSize, {inputSize})),
      weight_hh(forGates(kind, stateSize, {stateSize})),
      gradWeight_ih(zerosLike(weight_ih)),
      gradWeight_hh(zerosLike(weight_hh)),
      kind_(kind),
      stack_(familyOf(kind), kind, weightsOf(*this), options) {
  for (Tensor* x : {&bias_ih, &gradBias_ih, &bias_hh, &gradBias_hh})
    *x = options.bias ? forGates(kind, stateSize) : Tensor();
  GatedWeights::reset();
}

void GatedWeights::reset() {
  const double bound = 1 / std::sqrt(stateSize);
  for (const Tensor* x : {&weight_ih, &weight_hh, &bias_ih, &bias_hh}) {
    if (x->defined()) fillUniform(*x, -bound, bound);
  }
  stack_.reset(bound);
}

std::string GatedWeights::label() const {
  return message(typeName(), "(", inputSize, " -> ", stateSize, kind_ == Recurrence::ReLURNN ? ", relu" : "",
                 stack_.labelEnding(), ")");
}

Shape GatedWeights::stateSizes() const { return hasCellState(kind_) ? Shape{stateSize, stateSize} : Shape{stateSize}; }

void GatedWeights::declareAs(Fields& f, const std::array<const char*, 4>& names) {
  f.option("inputSize", inputSize);
  f.option("stateSize", stateSize);
  if (kind_ == Recurrence::TanhRNN || kind_ == Recurrence::ReLURNN) {
    std::string nonlinearity = kind_ == Recurrence::TanhRNN ? "tanh" : "relu";
    f.option("nonlinearity", nonlinearity);
  }
  f.parameter(names[0], weight_ih, gradWeight_ih);
  f.parameter(names[1], weight_hh, gradWeight_hh);
  f.parameter(names[2], bias_ih, gradBias_ih);
  f.parameter(names[3], bias_hh, gradBias_hh);
}

void GatedWeights::declareCell(Fields& f) {
  declareAs(f, {"weight_ih", "weight_hh", "bias_ih", "bias_hh"});
  LaterOptions(f, isUsersSubclass(*this))("bias", bias_ih.defined(), true);
  f.scratch("allH", saved_.h);
  f.scratch("allCellStates", saved_.cell);
  f.scratch("gates", saved_.gates);
}

Value GatedWeights::forwardCell(const Value& input) {
  const bool two = hasCellState(kind_);
  requireTableOf(input, two ? 3 : 2, two ? "Table{x, h, c}" : "Table{x, h}");
  const Tensor& x = input[0].tensor();
  bool fits = x.dim() == 2 && x.size(1) == inputSize;
  for (size_t i = 1; fits && i < input.size(); ++i) fits = input[i].sizes() == Shape{x.size(0), stateSize};
  if (!fits)
    fail("x must be (batch, ", inputSize, ") and the state (batch, ", stateSize, "), but the input is ",
         shapeOf(input));
  requireLike(x, weight_ih);
  saved_ = kernels::recur(kind_, x.unsqueeze(0), weightsOf(*this), input[1], two ? input[2].tensor() : Tensor());
  return two ? Table{saved_.h[1], saved_.cell[1]} : Value(saved_.h[1]);
}

Value GatedWeights::backwardCell(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(saved_.gates.defined());
  const bool two = hasCellState(kind_);
  const Tensor gradH = two ? gradOutput[0] : gradOutput;
  const kernels::RecurrentGradients g =
      kernels::recurBackward(kind_, gradH.unsqueeze(0), two ? gradOutput[1].tensor() : Tensor(), saved_, weight_hh);
  if (pass.gradParameters)
    addRecurrentGradients(gradientsOf(*this), g, input[0].tensor().unsqueeze(0), saved_, pass.scale);
  Table gradInput{matmul(g.ofInputProjections[0], weight_ih), g.ofFirstH};
  if (two) gradInput.push_back(g.ofFirstCell);
  return gradInput;
}

void GatedWeights::declareSequence(Fields& f, detail::Memory& memory) {
  declareAs(f, {"weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"});
  stack_.declare(f, isUsersSubclass(*this));
  memory.declare(f, stateSizes().size());
}

Value GatedWeights::forwardSequence(const Value& input, detail::Memory& memory) {
  return stack_.forward(input, weightsOf(*this), memory, isTraining() ? &generator() : nullptr);
}

Value GatedWeights::backwardSequence(const Value& input, const Value& gradOutput, const Pass& pass) {
  return stack_.backward(input, gradOutput, weightsOf(*this), gradientsOf(*this), pass);
}

SeqLSTM::SeqLSTM(int64_t inputSize, int64_t stateSize, const Options& options)
    : SequenceLayer(Recurrence::LSTM, inputSize, stateSize, options) {
  memory_.stacked = stackedCount();
}

InputForm SeqLSTM::inputForm() const { return sequenceForm(inputSize); }

SeqGRU::SeqGRU(int64_t inputSize, int64_t stateSize, const Options& options)
    : SequenceLayer(Recurrence::GRU, inputSize, stateSize, options) {
  memory_.stacked = stackedCount();
}

InputForm SeqGRU::inputForm() const { return sequenceForm(inputSize); }

RNN::RNN(int64_t inputSize, int64_t stateSize, const std::string& nonlinearity, bool bias)
    : Layer(plainRecurrence(nonlinearity), inputSize, stateSize, {.bias = bias}) {}

SeqRNN::SeqRNN(int64_t inputSize, int64_t stateSize, const std::string& nonlinearity, const Options& options)
    : SequenceLayer(plainRecurrence(nonlinearity), inputSize, stateSize, options) {
  memory_.stacked = stackedCount();
}

InputForm SeqRNN::inputForm() const { return sequenceForm(inputSize); }

}  // namespace wick::nn
