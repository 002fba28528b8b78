#pragma once

#include <wick/nn/lltm.h>
#include <wick/nn/recurrent_stack.h>

namespace wick::nn {

/// The LLTM on a whole sequence: (time, batch, inputSize) gives each step's h', (time, batch, S). After `weight` and
/// `bias`, the parameters of further layers and directions are named like "weight_l0_reverse" and "bias_l1".
class WICK_EXPORT SeqLLTM : public SequenceLayer<SeqLLTM, LLTMWeights> {
 public:
  using Options = detail::RecurrentOptions;

  SeqLLTM(int64_t inputSize, int64_t stateSize, const Options& options);
  SeqLLTM(int64_t inputSize, int64_t stateSize, int64_t nLayers = 1, bool bidirectional = false, bool bias = true,
          double dropout = 0, bool returnState = false)
      : SeqLLTM(inputSize, stateSize, Options{nLayers, bidirectional, bias, dropout, returnState}) {}

  const Options& options() const { return stack_.options(); }
  void declare(Fields& f);
  void reset() override;
  /// Draws uniformly with this standard deviation.
  void reset(double stdv);
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  detail::RecurrentStack stack_;
};

}  // namespace wick::nn
