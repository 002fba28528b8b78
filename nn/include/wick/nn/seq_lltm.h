#pragma once

#include <wick/kernels/recurrence.h>
#include <wick/nn/lltm.h>
#include <wick/nn/sequence.h>

namespace wick::nn {

/// The LLTM on a whole sequence: (time, batch, inputSize) gives each step's h', (time, batch, S).
class WICK_EXPORT SeqLLTM : public SequenceLayer<SeqLLTM, LLTMWeights> {
 public:
  SeqLLTM(int64_t inputSize, int64_t stateSize) : SequenceLayer(inputSize, stateSize) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  kernels::RecurrentSteps saved_;
};

}  // namespace wick::nn
