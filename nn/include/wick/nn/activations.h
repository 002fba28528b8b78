// Functions of each element, for an input of any shape. Torch7's `inplace` is accepted and ignored: an input is never
// written to.
#pragma once

#include <wick/kernels/activation.h>
#include <wick/nn/module.h>

namespace wick::nn {

/// A function whose gradient follows from its result.
class WICK_EXPORT Activation : public Module {
 public:
  void declare(Fields& f) { f.scratch("result", result_); }
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 protected:
  using Function = Tensor (*)(const Tensor& input);
  using Gradient = Tensor (*)(const Tensor& gradOutput, const Tensor& result);
  Activation(Function function, Gradient gradient) : function_(function), gradient_(gradient) {}

 private:
  Function function_;
  Gradient gradient_;
  Tensor result_;
};

/// max(x, 0).
class WICK_EXPORT ReLU : public Layer<ReLU, Activation> {
 public:
  explicit ReLU(bool inplace = false);
  bool isPlainReLU() const override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
};

/// tanh(x).
class WICK_EXPORT Tanh : public Layer<Tanh, Activation> {
 public:
  Tanh();
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// 1 / (1 + exp(-x)).
class WICK_EXPORT Sigmoid : public Layer<Sigmoid, Activation> {
 public:
  Sigmoid();
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
};

/// A function whose gradient follows from its input.
class WICK_EXPORT CurveActivation : public Module {
 public:
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.onlyTensor = true}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 protected:
  using Kind = kernels::Curve::Kind;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  void expressOnTape(detail::Expression& e) const override;
  virtual kernels::Curve curve() const = 0;
};

/// x where it is positive, and alpha * (exp(x) - 1) elsewhere.
class WICK_EXPORT ELU : public Layer<ELU, CurveActivation> {
 public:
  explicit ELU(double alpha = 1, bool /*inplace*/ = false) : alpha(alpha) {}
  void declare(Fields& f) { f.option("alpha", alpha); }

  double alpha;

 private:
  kernels::Curve curve() const override { return {Kind::ELU, alpha}; }
};

/// x where it is positive, and negval * x elsewhere.
class WICK_EXPORT LeakyReLU : public Layer<LeakyReLU, CurveActivation> {
 public:
  explicit LeakyReLU(double negval = 0.01, bool /*inplace*/ = false) : negval(negval) {}
  void declare(Fields& f) { f.option("negval", negval); }

  double negval;

 private:
  kernels::Curve curve() const override { return {Kind::LeakyReLU, negval}; }
};

/// x where it is above `threshold`, and `val` elsewhere.
class WICK_EXPORT Threshold : public Layer<Threshold, CurveActivation> {
 public:
  explicit Threshold(double threshold = 1e-6, double val = 0, bool /*inplace*/ = false)
      : threshold(threshold), val(val) {}
  void declare(Fields& f);

  double threshold, val;

 private:
  kernels::Curve curve() const override { return {Kind::Threshold, threshold, val}; }
};

/// x, clamped to a range.
class WICK_EXPORT HardTanh : public Layer<HardTanh, CurveActivation> {
 public:
  explicit HardTanh(double min_value = -1, double max_value = 1, bool inplace = false);
  void declare(Fields& f);
  std::optional<ClampedRange> plainClamp() const override;

  double min_value, max_value;

 private:
  kernels::Curve curve() const override { return {Kind::HardTanh, min_value, max_value}; }
};

/// x, clamped to [0, 6].
class WICK_EXPORT ReLU6 : public Layer<ReLU6, CurveActivation> {
 public:
  explicit ReLU6(bool /*inplace*/ = false) {}
  std::optional<ClampedRange> plainClamp() const override;

 private:
  kernels::Curve curve() const override { return {Kind::HardTanh, 0, 6}; }
};

/// x where |x| > lambda, and 0 elsewhere.
class WICK_EXPORT HardShrink : public Layer<HardShrink, CurveActivation> {
 public:
  explicit HardShrink(double lambda = 0.5);
  void declare(Fields& f) { f.option("lambda", lambda); }

  double lambda;

 private:
  kernels::Curve curve() const override { return {Kind::HardShrink, lambda}; }
};

/// x, moved towards 0 by at most lambda.
class WICK_EXPORT SoftShrink : public Layer<SoftShrink, CurveActivation> {
 public:
  explicit SoftShrink(double lambda = 0.5);
  void declare(Fields& f) { f.option("lambda", lambda); }

  double lambda;

 private:
  kernels::Curve curve() const override { return {Kind::SoftShrink, lambda}; }
};

/// x - tanh(x).
class WICK_EXPORT TanhShrink : public Layer<TanhShrink, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::TanhShrink}; }
};

/// log(1 + exp(beta * x)) / beta.
class WICK_EXPORT SoftPlus : public Layer<SoftPlus, CurveActivation> {
 public:
  explicit SoftPlus(double beta = 1);
  void declare(Fields& f) { f.option("beta", beta); }

  double beta;

 private:
  kernels::Curve curve() const override { return {Kind::SoftPlus, beta}; }
};

/// log(sigmoid(x)).
class WICK_EXPORT LogSigmoid : public Layer<LogSigmoid, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::SoftPlus, -1}; }
};

/// x / (1 + |x|).
class WICK_EXPORT SoftSign : public Layer<SoftSign, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::SoftSign}; }
};

/// x * sigmoid(x).
class WICK_EXPORT SiLU : public Layer<SiLU, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::SiLU}; }
};

/// x times the standard normal distribution function of x. `approximate` is "none" or "tanh", as in PyTorch.
class WICK_EXPORT GELU : public Layer<GELU, CurveActivation> {
 public:
  explicit GELU(std::string approximate = "none");
  void declare(Fields& f) { f.option("approximate", approximate); }

  std::string approximate;

 private:
  kernels::Curve curve() const override { return {approximate == "tanh" ? Kind::TanhGELU : Kind::GELU}; }
};

}  // namespace wick::nn
