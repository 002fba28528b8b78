#include "module/checks.h"

#include <wick/nn/elementwise.h>
#include <wick/tensor.h>

namespace wick::nn {

Exp::Exp() : Layer(exp, [](const Tensor& dy, const Tensor& y) { return dy * y; }) {}
Sqrt::Sqrt() : Layer(sqrt, [](const Tensor& dy, const Tensor& y) { return where(y, dy / (2 * y), y); }) {}

Value Log::updateOutput(const Value& input) { return log(floats(input)); }
Value Log::updateGradInput(const Value& input, const Value& gradOutput) { return gradOutput.tensor() / input.tensor(); }

Value Abs::updateOutput(const Value& input) { return abs(floats(input)); }
Value Abs::updateGradInput(const Value& input, const Value& gradOutput) { return sign(input) *= gradOutput.tensor(); }

Value Power::updateOutput(const Value& input) { return pow(floats(input), p); }

Value Power::updateGradInput(const Value& input, const Value& gradOutput) {
  if (p == 0) return zerosLike(input);
  return (p * (p == 2 ? input.tensor() : pow(input, p - 1))) *= gradOutput.tensor();
}

Value AddConstant::updateOutput(const Value& input) { return floats(input) + constant_scalar; }

Value MulConstant::updateOutput(const Value& input) { return floats(input) * constant_scalar; }
Value MulConstant::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  return gradOutput.tensor() * constant_scalar;
}

}  // namespace wick::nn
