#include "layers/recurrent_stack.h"

#include <wick/detail/message.h>
#include <wick/nn/seq_lltm.h>

#include <cmath>

namespace wick::nn {

SeqLLTM::SeqLLTM(int64_t inputSize, int64_t stateSize, const Options& options)
    : SequenceLayer(inputSize, stateSize),
      stack_("SeqLLTM", kernels::Recurrence::LLTM, splitLLTMWeights(weight, bias), options) {
  if (!options.bias) removeBias();
  memory_.stacked = stack_.count();
}

void SeqLLTM::declare(Fields& f) {
  LLTMWeights::declare(f);
  stack_.declare(f, typeid(*this) != typeid(SeqLLTM));
  memory_.declare(f, 2);
}

void SeqLLTM::reset() {
  LLTMWeights::reset();
  stack_.reset(1 / std::sqrt(stateSize));
}

void SeqLLTM::reset(double stdv) {
  LLTMWeights::reset(stdv);
  stack_.reset(stdv * std::sqrt(3.0));
}

std::string SeqLLTM::label() const {
  return message(typeName(), "(", inputSize, " -> ", stateSize, stack_.labelEnding(), ")");
}

Value SeqLLTM::updateOutput(const Value& input) {
  return stack_.forward(input, splitLLTMWeights(weight, bias), memory_, isTraining() ? &generator() : nullptr);
}

Value SeqLLTM::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return stack_.backward(input, gradOutput, splitLLTMWeights(weight, bias), splitLLTMWeights(gradWeight, gradBias),
                         pass);
}

InputForm SeqLLTM::inputForm() const { return sequenceForm(inputSize); }

}  // namespace wick::nn
