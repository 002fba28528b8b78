// Element-wise operations on Vars.
#include "tape/operation.h"

#include <wick/tensor.h>

#include <numbers>

namespace wick {
namespace {

Var numberLike(const Var& x, double value) { return full({}, value, x.dtype(), x.device()); }

/// The gradient of the larger of two, or of the smaller. `loses` is where this operand is not the result.
Var toWinner(const Step& s, const Tensor& loses) {
  return where(loses, numberLike(s.dy, 0), where(s.x(0) == s.x(1), s.dy * 0.5, s.dy));
}

// These three are dy times a function's slope, from the function's result y. Each is one kernel.

Var timesTanhSlope(const Var& dy, const Var& y) {
  return record(kernels::tanhBackward(dy.value(), y.value()), {&dy, &y}, Keep::Operands,
                [](const Step& s) { return s.i == 0 ? timesTanhSlope(s.dy, s.x(1)) : s.dy * s.x(0) * s.x(1) * -2; });
}

Var timesSigmoidSlope(const Var& dy, const Var& y) {
  return record(kernels::sigmoidBackward(dy.value(), y.value()), {&dy, &y}, Keep::Operands, [](const Step& s) {
    return s.i == 0 ? timesSigmoidSlope(s.dy, s.x(1)) : s.dy * s.x(0) * (1 - 2 * s.x(1));
  });
}

Var timesReLUSlope(const Var& dy, const Var& y) {
  const Var constant = y.detach();
  return record(kernels::reluBackward(dy.value(), y.value()), {&dy, &constant}, Keep::Operands,
                [](const Step& s) { return timesReLUSlope(s.dy, s.x(1)); });
}

}  // namespace

Var nn::detail::onlyWhere(const Tensor& condition, const Var& x) { return where(condition, x, numberLike(x, 0)); }

Var operator+(const Var& a, const Var& b) {
  return record(a.value() + b.value(), {&a, &b}, Keep::Nothing, [](const Step& s) { return s.dy; });
}

Var operator-(const Var& a, const Var& b) {
  return record(a.value() - b.value(), {&a, &b}, Keep::Nothing, [](const Step& s) { return s.i == 0 ? s.dy : -s.dy; });
}

Var operator*(const Var& a, const Var& b) {
  return record(a.value() * b.value(), {&a, &b}, Keep::Operands, [](const Step& s) { return s.dy * s.x(1 - s.i); });
}

Var operator/(const Var& a, const Var& b) {
  return record(a.value() / b.value(), {&a, &b}, Keep::Both,
                [](const Step& s) { return s.i == 0 ? s.dy / s.x(1) : -s.dy * (s.y() / s.x(1)); });
}

Var operator+(const Var& a, double b) {
  return record(a.value() + b, {&a}, Keep::Nothing, [](const Step& s) { return s.dy; });
}

Var operator-(const Var& a, double b) { return a + -b; }

Var operator*(const Var& a, double b) {
  return record(a.value() * b, {&a}, Keep::Nothing, [](const Step& s) { return s.dy * s.k.a; }, {.a = b});
}

Var operator/(const Var& a, double b) {
  return record(a.value() / b, {&a}, Keep::Nothing, [](const Step& s) { return s.dy / s.k.a; }, {.a = b});
}

Var operator-(double a, const Var& b) {
  return record(a - b.value(), {&b}, Keep::Nothing, [](const Step& s) { return -s.dy; });
}

Var operator/(double a, const Var& b) {
  return record(a / b.value(), {&b}, Keep::Both, [](const Step& s) { return -s.dy * (s.y() / s.x()); });
}

Var operator-(const Var& a) {
  return record(-a.value(), {&a}, Keep::Nothing, [](const Step& s) { return -s.dy; });
}

Var maximum(const Var& a, const Var& b) {
  return record(maximum(a.value(), b.value()), {&a, &b}, Keep::Operands,
                [](const Step& s) { return toWinner(s, s.x(s.i) < s.x(1 - s.i)); });
}

Var minimum(const Var& a, const Var& b) {
  return record(minimum(a.value(), b.value()), {&a, &b}, Keep::Operands,
                [](const Step& s) { return toWinner(s, s.x(s.i) > s.x(1 - s.i)); });
}

Var maximum(const Var& a, double b) { return a.isConstant() ? maximum(a.value(), b) : maximum(a, numberLike(a, b)); }
Var minimum(const Var& a, double b) { return a.isConstant() ? minimum(a.value(), b) : minimum(a, numberLike(a, b)); }

Var where(const Var& condition, const Var& a, const Var& b) {
  const Var constant = condition.detach();
  return record(where(condition.value(), a.value(), b.value()), {&a, &b, &constant}, Keep::Operands, [](const Step& s) {
    const Var zero = numberLike(s.dy, 0);
    return s.i == 0 ? where(s.x(2), s.dy, zero) : where(s.x(2), zero, s.dy);
  });
}

// An element is between the bounds, or on one, exactly where it is its own result.
Var clamp(const Var& x, double low, double high) {
  return record(clamp(x.value(), low, high), {&x}, Keep::Both,
                [](const Step& s) { return onlyWhere(s.x() == s.y(), s.dy); });
}

Var abs(const Var& x) {
  return record(abs(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy * sign(s.x()); });
}

Var relu(const Var& x) {
  return record(relu(x.value()), {&x}, Keep::Result, [](const Step& s) { return timesReLUSlope(s.dy, s.y()); });
}

Var sign(const Var& x) { return sign(x.value()); }

Var sqrt(const Var& x) {
  return record(sqrt(x.value()), {&x}, Keep::Result, [](const Step& s) { return s.dy / (2 * s.y()); });
}

Var exp(const Var& x) {
  return record(exp(x.value()), {&x}, Keep::Result, [](const Step& s) { return s.dy * s.y(); });
}

Var expm1(const Var& x) {
  return record(expm1(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy * exp(s.x()); });
}

Var log(const Var& x) {
  return record(log(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy / s.x(); });
}

Var log1p(const Var& x) {
  return record(log1p(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy / (s.x() + 1); });
}

Var pow(const Var& x, double exponent) {
  const auto rule = [](const Step& s) {
    return s.k.a == 0 ? Var() : s.dy * (s.k.a * (s.k.a == 2 ? s.x() : pow(s.x(), s.k.a - 1)));
  };
  return record(pow(x.value(), exponent), {&x}, Keep::Operands, rule, {.a = exponent});
}

Var sin(const Var& x) {
  return record(sin(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy * cos(s.x()); });
}

Var cos(const Var& x) {
  return record(cos(x.value()), {&x}, Keep::Operands, [](const Step& s) { return s.dy * -sin(s.x()); });
}

Var atan2(const Var& y, const Var& x) {
  return record(atan2(y.value(), x.value()), {&y, &x}, Keep::Operands, [](const Step& s) {
    const Var square = s.x(0) * s.x(0) + s.x(1) * s.x(1);
    return s.dy * (s.i == 0 ? s.x(1) : -s.x(0)) / (square + (square == 0));
  });
}

Var erf(const Var& x) {
  return record(erf(x.value()), {&x}, Keep::Operands,
                [](const Step& s) { return s.dy * exp(-(s.x() * s.x())) * (2 * std::numbers::inv_sqrtpi); });
}

Var tanh(const Var& x) {
  return record(tanh(x.value()), {&x}, Keep::Result, [](const Step& s) { return timesTanhSlope(s.dy, s.y()); });
}

Var sigmoid(const Var& x) {
  return record(sigmoid(x.value()), {&x}, Keep::Result, [](const Step& s) { return timesSigmoidSlope(s.dy, s.y()); });
}

}  // namespace wick
