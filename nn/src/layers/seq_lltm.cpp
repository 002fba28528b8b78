#include "layers/steps.h"

#include <wick/nn/seq_lltm.h>

namespace wick::nn {
namespace {

/// The weight's columns are those for h, then those for x.
kernels::RecurrentWeights splitWeights(const Tensor& weight, const Tensor& bias) {
  const int64_t state = weight.size(0) / 3;
  return {weight.narrow(1, state, weight.size(1) - state), weight.narrow(1, 0, state), bias};
}

}  // namespace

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

InputForm SeqLLTM::inputForm() const { return sequenceForm(inputSize); }

}  // namespace wick::nn
