#pragma once

#include <wick/nn/container.h>

namespace wick::nn {

/// Feeds each module's output to the next: y = h(g(f(x))). Lengths or a mask that come with a sequence go on to each
/// later layer that takes them.
class WICK_EXPORT Sequential : public Layer<Sequential, ContainerOf<Sequential>>, private FusesReLU {
 public:
  using Layer::Layer;

  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  FusesReLU* reluFusion() override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  // A ReLU after it goes to its last module.
  bool fusesNext(FusedEpilogue::Kind kind) const override;
  Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) override;
  Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                         const ClampedRange& range) override;
  Tensor takeGradAddend() override;
  Value unfusedOutput(const Value& input) const override;
};

}  // namespace wick::nn
