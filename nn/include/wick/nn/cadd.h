#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// y = x + bias, where they pair by the rules of CMul. `bias` is drawn as its weight is.
class WICK_EXPORT CAdd : public Layer<CAdd> {
 public:
  explicit CAdd(const Shape& size);
  template <std::integral... Sizes>
  explicit CAdd(int64_t first, Sizes... rest) : CAdd(Shape{first, static_cast<int64_t>(rest)...}) {}
  explicit CAdd(std::initializer_list<int64_t> size) : CAdd(Shape(size)) {}

  void declare(Fields& f);
  void reset() override;
  std::string label() const override;
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = true}; }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& /*input*/, const Value& gradOutput) override { return gradOutput; }
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  Shape size;
  /// As in Torch7, a bias of the input's rank is broadcast if it can be, before rule 1. Imported layers set it.
  bool expandFirst = false;
  Tensor bias, gradBias;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// CAdd of a vector of `inputSize`, or with `scalar` of one number.
class WICK_EXPORT Add : public Layer<Add, CAdd> {
 public:
  explicit Add(int64_t inputSize, bool scalar = false)
      : Layer(scalar ? 1 : inputSize), inputSize(inputSize), scalar(scalar) {}
  void declare(Fields& f);

  int64_t inputSize;
  bool scalar;
};

}  // namespace wick::nn
