// The activations of `kernels::Curve`, on Vars. Their values and slopes come from the layers' kernels.
#include "tape/operation.h"

#include <wick/tensor.h>

#include <cmath>
#include <numbers>

namespace wick {
namespace {

using CurveKind = kernels::Curve::Kind;

/// The second derivative, or an undefined Var if the curve is made of straight pieces.
Var curvature(const Var& x, const kernels::Curve& curve) {
  const auto bell = [](const Var& z) { return sigmoid(z) * sigmoid(-z); };  // the sigmoid's slope
  const auto leftExp = [&] { return onlyWhere(x <= 0, exp(clamp(x, -HUGE_VAL, 0))); };
  switch (curve.kind) {
    case CurveKind::ELU: return leftExp() * curve.a;
    case CurveKind::SELU: return leftExp() * (1.0507009873554805 * 1.6732632423543772);
    case CurveKind::TanhShrink: return 8 * tanh(x) * bell(2 * x);
    case CurveKind::SoftPlus: return curve.a * bell(curve.a * x);
    case CurveKind::SoftSign: return -2 * sign(x) * pow(abs(x) + 1, -3);
    case CurveKind::SiLU: return bell(x) * (2 - x * tanh(x / 2));
    case CurveKind::Hardswish: return (abs(x.value()) < 3).to(x.dtype()) / 3.0;
    case CurveKind::GELU: {
      const Var z = clamp(x, -100, 100);  // flat beyond, where the square could overflow
      return exp(z * z / -2) * (2 - z * z) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    }
    case CurveKind::TanhGELU: {  // x * sigmoid(u)
      constexpr double kLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
      constexpr double kCubic = kLinear * 0.044715;
      const Var z = clamp(x, -100, 100);
      const Var u = z * (kLinear + kCubic * z * z);
      const Var slope = kLinear + 3 * kCubic * z * z;
      return bell(u) * (2 * slope + z * (6 * kCubic * z - slope * slope * tanh(u / 2)));
    }
    case CurveKind::Mish: {
      const Var t = tanh(softPlus(x));
      const Var s = sigmoid(x);
      return (1 - t * t) * s * (2 + x * (1 - s - 2 * t * s));
    }
    case CurveKind::LeakyReLU:
    case CurveKind::Threshold:
    case CurveKind::HardTanh:
    case CurveKind::HardShrink:
    case CurveKind::SoftShrink:
    case CurveKind::Hardsigmoid: break;
  }
  return {};
}

kernels::Curve curveOf(const Step& s) { return {s.k.curve, s.k.a, s.k.b}; }

Var timesCurveSlope(const Var& dy, const Var& x, const kernels::Curve& curve) {
  const auto rule = [](const Step& s) {
    if (s.i == 0) return timesCurveSlope(s.dy, s.x(1), curveOf(s));
    const Var bend = curvature(s.x(1), curveOf(s));
    return bend.defined() ? s.dy * s.x(0) * bend : bend;
  };
  return record(kernels::activateBackward(dy.value(), x.value(), curve), {&dy, &x}, Keep::Operands, rule,
                {.a = curve.a, .b = curve.b, .curve = curve.kind});
}

Var recordCurve(Tensor result, const Var& x, const kernels::Curve& curve) {
  const auto rule = [](const Step& s) { return timesCurveSlope(s.dy, s.x(), curveOf(s)); };
  return record(std::move(result), {&x}, Keep::Operands, rule, {.a = curve.a, .b = curve.b, .curve = curve.kind});
}

}  // namespace

Var nn::detail::activate(const Var& x, const kernels::Curve& curve) {
  return recordCurve(kernels::activate(x.value(), curve), x, curve);
}

Var elu(const Var& x, double alpha) { return recordCurve(elu(x.value(), alpha), x, {CurveKind::ELU, alpha}); }

Var softPlus(const Var& x, double beta) {
  return recordCurve(softPlus(x.value(), beta), x, {CurveKind::SoftPlus, beta});
}

}  // namespace wick
