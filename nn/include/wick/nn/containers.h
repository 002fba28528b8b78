// Containers that give a table.
#pragma once

#include <wick/nn/container.h>
#include <wick/nn/sequential.h>

namespace wick::nn {

/// Gives the same input to every module: x becomes Table{f(x), g(x), ...}.
class WICK_EXPORT ConcatTable : public Layer<ConcatTable, ContainerOf<ConcatTable>>, private FusesReLU {
 public:
  using Layer::Layer;

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  FusesReLU* reluFusion() override;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  // Of two modules, one may add the other's output to its own, and apply a ReLU that follows.
  bool fusesNext(FusedEpilogue::Kind kind) const override;
  Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) override;
  Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                         const ClampedRange& range) override;
  Value unfusedOutput(const Value& input) const override;

  Tensor firstOutput_;  ///< defined if it was the addend
};

/// Gives each module its own entry: Table{x, y, ...} becomes Table{f(x), g(y), ...}.
class WICK_EXPORT ParallelTable : public Layer<ParallelTable, ContainerOf<ParallelTable>> {
 public:
  using Layer::Layer;

  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

}  // namespace wick::nn
