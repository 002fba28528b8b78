#pragma once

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
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  Shape size;
};

/// y = x + bias, where they pair by the rules of CMul. `bias` is drawn as its weight is.
class WICK_EXPORT CAdd : public Layer<CAdd> {
 public:
  explicit CAdd(const Shape& size);
  template <std::integral... Sizes>
  explicit CAdd(int64_t first, Sizes... rest) : CAdd(Shape{first, static_cast<int64_t>(rest)...}) {}
  explicit CAdd(std::initializer_list<int64_t> size) : CAdd(Shape(size)) {}

  void declare(Fields& f);
  void reset() override;
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& /*input*/, const Value& gradOutput) override { return gradOutput; }
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  Shape size;
  Tensor bias, gradBias;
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

/// Scales its input by one learned number.
class WICK_EXPORT Mul : public Layer<Mul, CMul> {
 public:
  Mul() : Layer(1) {}
  void declare(Fields& f) { f.parameter("weight", weight, gradWeight); }
};

}  // namespace wick::nn
