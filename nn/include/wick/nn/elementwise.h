// Arithmetic on each element of an input of any shape, as layers.
#pragma once

#include <wick/nn/activations.h>

namespace wick::nn {

/// exp(x).
class WICK_EXPORT Exp : public Layer<Exp, Activation> {
 public:
  Exp();

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// √x. Its gradient at 0 is 0, as in Torch7.
class WICK_EXPORT Sqrt : public Layer<Sqrt, Activation> {
 public:
  Sqrt();

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// The natural logarithm.
class WICK_EXPORT Log : public Layer<Log> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// |x|.
class WICK_EXPORT Abs : public Layer<Abs> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// x^p.
class WICK_EXPORT Power : public Layer<Power> {
 public:
  explicit Power(double p) : p(p) {}

  void declare(Fields& f) { f.option("p", p); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double p;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// x².
class WICK_EXPORT Square : public Layer<Square, Power> {
 public:
  Square() : Layer(2) {}
  void declare(Fields& /*f*/) {}
};

/// Torch7's other name for HardTanh.
class WICK_EXPORT Clamp : public Layer<Clamp, HardTanh> {
 public:
  explicit Clamp(double min_value = -1, double max_value = 1) : Layer(min_value, max_value) {}
};

/// x + constant_scalar.
class WICK_EXPORT AddConstant : public Layer<AddConstant> {
 public:
  explicit AddConstant(double constant_scalar, bool /*inplace*/ = false) : constant_scalar(constant_scalar) {}

  void declare(Fields& f) { f.option("constant_scalar", constant_scalar); }
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = true}; }
  Value updateGradInput(const Value& /*input*/, const Value& gradOutput) override { return gradOutput; }

  double constant_scalar;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// x * constant_scalar.
class WICK_EXPORT MulConstant : public Layer<MulConstant> {
 public:
  explicit MulConstant(double constant_scalar, bool /*inplace*/ = false) : constant_scalar(constant_scalar) {}

  void declare(Fields& f) { f.option("constant_scalar", constant_scalar); }
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  double constant_scalar;

 private:
  void expressOnTape(detail::Expression& e) const override;
};

}  // namespace wick::nn
