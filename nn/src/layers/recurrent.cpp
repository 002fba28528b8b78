#include "layers/steps.h"
#include "module/checks.h"

#include <wick/nn/recurrent.h>

#include <cmath>

namespace wick::nn {
namespace {

kernels::RecurrentWeights weightsOf(const GatedWeights& w) { return {w.weight_ih, w.weight_hh, w.bias_ih, w.bias_hh}; }

kernels::RecurrentWeights gradientsOf(const GatedWeights& w) {
  return {w.gradWeight_ih, w.gradWeight_hh, w.gradBias_ih, w.gradBias_hh};
}

}  // namespace

GatedWeights::GatedWeights(kernels::Recurrence kind, int64_t inputSize, int64_t stateSize)
    : inputSize(inputSize), stateSize(stateSize), kind_(kind) {
  const bool gru = kind == kernels::Recurrence::GRU;
  requirePositive(gru ? "GRU" : "LSTM", "inputSize", inputSize);
  requirePositive(gru ? "GRU" : "LSTM", "stateSize", stateSize);
  const int64_t gates = Shape{gru ? 3 : 4, stateSize}.nElement();
  for (Tensor* x : {&weight_ih, &gradWeight_ih}) *x = zeros({gates, inputSize});
  for (Tensor* x : {&weight_hh, &gradWeight_hh}) *x = zeros({gates, stateSize});
  for (Tensor* x : {&bias_ih, &gradBias_ih, &bias_hh, &gradBias_hh}) *x = zeros({gates});
  GatedWeights::reset();
}

void GatedWeights::reset() {
  const double bound = 1 / std::sqrt(stateSize);
  for (const Tensor* x : {&weight_ih, &weight_hh, &bias_ih, &bias_hh}) fillUniform(*x, -bound, bound);
}

std::string GatedWeights::label() const { return message(typeName(), "(", inputSize, " -> ", stateSize, ")"); }

Shape GatedWeights::stateSizes() const {
  return kind_ == kernels::Recurrence::GRU ? Shape{stateSize} : Shape{stateSize, stateSize};
}

void GatedWeights::declareAs(Fields& f, const std::array<const char*, 4>& names) {
  f.option("inputSize", inputSize);
  f.option("stateSize", stateSize);
  f.parameter(names[0], weight_ih, gradWeight_ih);
  f.parameter(names[1], weight_hh, gradWeight_hh);
  f.parameter(names[2], bias_ih, gradBias_ih);
  f.parameter(names[3], bias_hh, gradBias_hh);
  declareSteps(f, saved_);
}

void GatedWeights::declareCell(Fields& f) { declareAs(f, {"weight_ih", "weight_hh", "bias_ih", "bias_hh"}); }

Value GatedWeights::forwardCell(const Value& input) {
  const bool gru = kind_ == kernels::Recurrence::GRU;
  requireTableOf(input, gru ? 2 : 3, gru ? "Table{x, h}" : "Table{x, h, c}");
  const Tensor& x = input[0].tensor();
  bool fits = x.dim() == 2 && x.size(1) == inputSize;
  for (size_t i = 1; fits && i < input.size(); ++i) fits = input[i].sizes() == Shape{x.size(0), stateSize};
  if (!fits)
    fail("x must be (batch, ", inputSize, ") and the state (batch, ", stateSize, "), but the input is ",
         shapeOf(input));
  requireLike(x, weight_ih);
  saved_ = kernels::recur(kind_, x.unsqueeze(0), weightsOf(*this), input[1], gru ? Tensor() : input[2].tensor());
  return gru ? Value(saved_.h[1]) : Table{saved_.h[1], saved_.cell[1]};
}

Value GatedWeights::backwardCell(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(saved_.gates.defined());
  const bool gru = kind_ == kernels::Recurrence::GRU;
  const Tensor gradH = gru ? gradOutput : gradOutput[0];
  const kernels::RecurrentGradients g =
      kernels::recurBackward(kind_, gradH.unsqueeze(0), gru ? Tensor() : gradOutput[1].tensor(), saved_, weight_hh);
  if (pass.gradParameters)
    addRecurrentGradients(gradientsOf(*this), g, input[0].tensor().unsqueeze(0), saved_, pass.scale);
  Table gradInput{matmul(g.ofInputProjections[0], weight_ih), g.ofFirstH};
  if (!gru) gradInput.push_back(g.ofFirstCell);
  return gradInput;
}

void GatedWeights::declareSequence(Fields& f, detail::Memory& memory) {
  declareAs(f, {"weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"});
  memory.declare(f, stateSizes().size());
}

Value GatedWeights::forwardSequence(const Value& input, detail::Memory& memory) {
  return forwardGated(kind_, input, weightsOf(*this), memory, saved_);
}

Value GatedWeights::backwardSequence(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardGated(kind_, input, gradOutput, weightsOf(*this), gradientsOf(*this), saved_, pass);
}

InputForm SeqLSTM::inputForm() const { return sequenceForm(inputSize); }

InputForm SeqGRU::inputForm() const { return sequenceForm(inputSize); }

}  // namespace wick::nn
