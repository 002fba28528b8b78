#include "layers/steps.h"
#include "module/checks.h"

#include <wick/nn/lltm.h>
#include <wick/tensor/matmul.h>
#include <wick/tensor/reductions.h>

namespace wick::nn {
namespace {

/// The weight's columns are those for h, then those for x.
kernels::RecurrentWeights splitWeights(const Tensor& weight, const Tensor& bias) {
  const int64_t state = weight.size(0) / 3;
  return {weight.narrow(1, state, weight.size(1) - state), weight.narrow(1, 0, state), bias};
}

}  // namespace

LLTMWeights::LLTMWeights(int64_t inputSize, int64_t stateSize) : inputSize(inputSize), stateSize(stateSize) {
  requirePositive("LLTM", "inputSize", inputSize);
  requirePositive("LLTM", "stateSize", stateSize);
  require(inputSize <= INT64_MAX - stateSize, "LLTM: stateSize + inputSize overflows 64 bits");
  const int64_t gates = Shape{3, stateSize}.nElement();
  makeParameters({gates, stateSize + inputSize}, {gates}, stateSize);
}

void LLTMWeights::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("stateSize", stateSize);
  Weighted::declare(f);
}

std::string LLTMWeights::label() const { return message(typeName(), "(", inputSize, " -> ", stateSize, ")"); }

Value LLTMWeights::updateGradInput(const Value& input, const Value& gradOutput) {
  return backpropagate(input, gradOutput, {.gradParameters = false});
}

void LLTMWeights::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  backpropagate(input, gradOutput, {.gradInput = false, .scale = scale});
}

void LLTM::declare(Fields& f) {
  LLTMWeights::declare(f);
  f.scratch("newCell", saved_.newCell);
  f.scratch("inputGate", saved_.inputGate);
  f.scratch("outputGate", saved_.outputGate);
  f.scratch("candidate", saved_.candidate);
  f.scratch("joined", saved_.joined);
}

Value LLTM::updateOutput(const Value& input) {
  requireTableOf(input, 3, "Table{x, h, c}");
  requireLike(input[0], weight);
  saved_ = lltmForward(input[0], weight, bias, input[1], input[2]);
  saved_.gateInputs = {};
  return Table{std::exchange(saved_.newH, {}), saved_.newCell};
}

Value LLTM::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  requireSaved(saved_.joined.defined());
  const LLTMGradients gradients = lltmBackward(gradOutput[0], gradOutput[1], saved_, weight);
  if (pass.gradParameters) {
    gradWeight.add(gradients.gradWeights, pass.scale);
    gradBias.add(gradients.gradBias, pass.scale);
  }
  return Table{gradients.gradInput, gradients.gradOldH, gradients.gradOldCell};
}

void SeqLLTM::declare(Fields& f) {
  LLTMWeights::declare(f);
  memory_.declare(f, 2);
  declareSteps(f, saved_);
}

Value SeqLLTM::updateOutput(const Value& input) {
  return forwardGated(kernels::Recurrence::LLTM, input, splitWeights(weight, bias), memory_, saved_);
}

Value SeqLLTM::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardGated(kernels::Recurrence::LLTM, input, gradOutput, splitWeights(weight, bias),
                       splitWeights(gradWeight, gradBias), saved_, pass);
}

}  // namespace wick::nn
