#pragma once

#include <wick/nn/cadd.h>
#include <wick/nn/weighted.h>

namespace wick::nn {

/// Scales its input by a learned weight: y = x * weight, with x's shape. The first rule that fits pairs them:
///
///  1. each sample along dimension 0 has as many elements as the weight, and they pair in order;
///  2. the weight broadcasts to x;
///  3. x as a whole has as many elements as the weight.
class WICK_EXPORT CMul : public Layer<CMul, Weighted> {
 public:
  explicit CMul(const Shape& size);
  template <std::integral... Sizes>
  explicit CMul(int64_t first, Sizes... rest) : CMul(Shape{first, static_cast<int64_t>(rest)...}) {}
  explicit CMul(std::initializer_list<int64_t> size) : CMul(Shape(size)) {}

  void declare(Fields& f);
  std::string label() const override;
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = true}; }
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  Shape size;
  /// As in Torch7, a weight of the input's rank is broadcast if it can be, before rule 1. Imported layers set it.
  bool expandFirst = false;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
};

/// Scales its input by one learned number.
class WICK_EXPORT Mul : public Layer<Mul, CMul> {
 public:
  Mul() : Layer(1) {}
  void declare(Fields& f) { f.parameter("weight", weight, gradWeight); }
};

}  // namespace wick::nn
