#include "module/checks.h"

#include <wick/nn/lltm.h>

namespace wick::nn {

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
  const Tensor &x = input[0].tensor(), &oldH = input[1].tensor(), &oldCell = input[2].tensor();
  requireLike(x, weight);
  saved_ = lltmForward(x, weight, bias, oldH, oldCell);
  saved_.gateInputs = {};
  return Table{std::exchange(saved_.newH, {}), saved_.newCell};
}

Value LLTM::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  requireSaved(saved_.joined.defined());
  const Tensor &gradH = gradOutput[0].tensor(), &gradCell = gradOutput[1].tensor();
  const LLTMGradients gradients = lltmBackward(gradH, gradCell, saved_, weight);
  if (pass.gradParameters) {
    gradWeight.add(gradients.gradWeights, pass.scale);
    gradBias.add(gradients.gradBias, pass.scale);
  }
  return Table{gradients.gradInput, gradients.gradOldH, gradients.gradOldCell};
}

}  // namespace wick::nn
