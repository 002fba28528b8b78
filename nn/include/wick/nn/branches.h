// Containers that send their input along several paths, or several inputs along one.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Gives the same input to every module, and joins their outputs along `dimension`.
class WICK_EXPORT Concat : public Layer<Concat, ContainerOf<Concat>> {
 public:
  explicit Concat(int64_t dimension) : dimension(dimension) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t dimension;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Value outputs_;
};

/// Concat of outputs that differ in their other sizes too: the smaller are centred among zeros.
class WICK_EXPORT DepthConcat : public Layer<DepthConcat, ContainerOf<DepthConcat>> {
 public:
  explicit DepthConcat(int64_t dimension) : dimension(dimension) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;

  int64_t dimension;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Value outputs_;
};

/// Gives module i slice i of `inputDimension`, and joins the outputs along `outputDimension`.
class WICK_EXPORT Parallel : public Layer<Parallel, ContainerOf<Parallel>> {
 public:
  Parallel(int64_t inputDimension, int64_t outputDimension)
      : inputDimension(inputDimension), outputDimension(outputDimension) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t inputDimension, outputDimension;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  Value outputs_;
};

/// x + f(x), where f is its modules in sequence and keeps the shape.
class WICK_EXPORT Residual : public Layer<Residual, ContainerOf<Residual>>, private FusesReLU {
 public:
  using Layer::Layer;

  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  FusesReLU* reluFusion() override;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  // The sum, and a ReLU after it, go to its last module.
  bool fusesNext(FusedEpilogue::Kind kind) const override;
  Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) override;
  Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                         const ClampedRange& range) override;
  Value unfusedOutput(const Value& input) const override;
};

}  // namespace wick::nn
