#include "core/layout.h"
#include "ops/operands.h"
#include "ops/widening.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <cmath>

namespace wick {
namespace {

/// Keeps an integer dtype, unless a constant is fractional.
Tensor unary(const char* operation, Formula formula, const Tensor& x, const Constants& k = {}) {
  return mapAs(operation, isWhole(k[0]) && isWhole(k[1]) ? x.dtype() : floatingOf(x.dtype()), formula, {&x}, k);
}

Tensor function(const char* operation, Formula formula, const Tensor& x, const Constants& k = {}) {
  return mapAs(operation, floatingOf(x.dtype()), formula, {&x}, k);
}

Tensor binary(const char* operation, Formula formula, const Tensor& a, const Tensor& b, const Constants& k = {}) {
  return mapAs(operation, promote(operation, a, b), formula, {&a, &b}, k);
}

/// x * scale + shift for floating arguments, which must not wrap an integer tensor.
Tensor affine(const char* operation, const Tensor& x, double scale, double shift) {
  requireComputable(operation, x);
  const bool whole = !isFloating(x.dtype()) && fitsIn(DType::Int64, x, scale, shift);
  return mapAs(operation, whole ? DType::Int64 : floatingOf(x.dtype()), Formula::Affine, {&x}, {scale, shift});
}

/// An integer tensor gets the dtype `preferred` if that holds the result.
Tensor clip(const char* operation, const Tensor& x, double low, double high, DType preferred) {
  if (isFloating(x.dtype())) return function(operation, Formula::Clamp, x, {low, high});
  // A bound that no integer reaches is no reason to leave the integers.
  if (!(isWhole(low) || low <= -0x1p63) || !(isWhole(high) || high >= 0x1p63))
    return function(operation, Formula::Clamp, x, {low, high});
  const IntegerRange range = rangeOf(preferred);
  const bool holds = low <= static_cast<double>(range.highest) && high >= static_cast<double>(range.lowest);
  return mapAs(operation, holds ? preferred : DType::Int64, Formula::Clamp, {&x}, {low, high});
}

/// A number as a partner for `x`, in a dtype that loses neither.
Tensor scalarFor(const Tensor& x, double value) {
  const DType dtype = isFloating(x.dtype()) ? parameterType(x.dtype()) : isWhole(value) ? DType::Int64 : DType::Float64;
  return full({}, value, dtype, x.device());
}

Tensor floatingScalarFor(const char* operation, const Tensor& x, double value) {
  requireComputable(operation, x);
  return full({}, value, parameterType(floatingOf(x.dtype())), x.device());
}

Tensor compare(const char* operation, Formula formula, const Tensor& a, const Tensor& b) {
  return mapAs(operation, wideOf(promote(operation, a, b)), DType::UInt8, formula, {&a, &b});
}

const Tensor& inPlace(const char* operation, Formula formula, const Tensor& x, const Tensor& other,
                      const Constants& k = {}) {
  requireWritable(operation, x);
  requireWhole(operation, x, !isFloating(promote(operation, x, other)) && formula != Formula::Divide && isWhole(k[0]));
  require(broadcastsTo(other.sizes(), x.sizes()), operation, ": the shape ", other.sizes(),
          " does not broadcast to the destination's ", x.sizes());
  requireComputable(operation, x);
  if (isBFloat16(other)) requireComputable(operation, other);
  const bool usable = !mayOverlap(other, x) || other.isSetTo(x);
  const Tensor copy = usable ? Tensor() : apartFrom(other, x);
  mapInPieces(wideOf(x.dtype()), formula, x, {&x, usable ? &other : &copy}, k);
  return x;
}

const Tensor& affineInPlace(const char* operation, const Tensor& x, double scale, double shift) {
  if (!isFloating(x.dtype()) && isWhole(scale) && isWhole(shift))
    requireFit(operation, x, fitsIn(x.dtype(), x, scale, shift));
  return detail::wrappingAffineInPlace(operation, x, scale, shift);
}

// Adding this changes no number, not even the sign of a zero.
constexpr double kNothing = -0.0;

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) { return binary("a + b", Formula::AddScaled, a, b, {1}); }
Tensor operator-(const Tensor& a, const Tensor& b) { return binary("a - b", Formula::AddScaled, a, b, {-1}); }
Tensor operator*(const Tensor& a, const Tensor& b) { return binary("a * b", Formula::Multiply, a, b); }
Tensor operator/(const Tensor& a, const Tensor& b) {
  return mapAs("a / b", floatingOf(promote("a / b", a, b)), Formula::Divide, {&a, &b});
}

Tensor operator+(const Tensor& a, double b) { return affine("a + b", a, 1, b); }
Tensor operator*(const Tensor& a, double b) { return affine("a * b", a, b, kNothing); }
Tensor operator-(double a, const Tensor& b) { return affine("a - b", b, -1, a); }
Tensor operator/(const Tensor& a, double b) { return a / floatingScalarFor("a / b", a, b); }
Tensor operator/(double a, const Tensor& b) { return floatingScalarFor("a / b", b, a) / b; }

Tensor detail::wrappingAffine(const char* operation, const Tensor& x, double scale, double shift) {
  return unary(operation, Formula::Affine, x, {scale, shift});
}

const Tensor& detail::wrappingAffineInPlace(const char* operation, const Tensor& x, double scale, double shift) {
  requireWritable(operation, x);
  requireComputable(operation, x);
  requireWhole(operation, x, isWhole(scale) && isWhole(shift));
  mapInPieces(wideOf(x.dtype()), Formula::Affine, x, {&x}, {scale, shift});
  return x;
}

const Tensor& Tensor::add(const Tensor& other, double scale) const {
  // A plain sum or difference of integer tensors wraps around, but a factor must not make it.
  if (!isFloating(dtype_) && !isFloating(other.dtype()) && isWhole(scale) && std::abs(scale) != 1 &&
      broadcastsTo(other.sizes(), sizes_)) {
    requireSameDevice("a += b", *this, other);
    for (Piece piece(*this); piece.exists(); piece.advance()) {
      const Tensor sums = piece.of(*this) + piece.of(other) * scale;
      requireFit("a += b", *this, !isFloating(sums.dtype()) && fitsIn(dtype_, sums));
    }
  }
  return inPlace("a += b", Formula::AddScaled, *this, other, {scale});
}
const Tensor& Tensor::operator*=(const Tensor& other) const {
  return inPlace("a *= b", Formula::Multiply, *this, other);
}
const Tensor& Tensor::operator/=(const Tensor& other) const { return inPlace("a /= b", Formula::Divide, *this, other); }
const Tensor& Tensor::operator+=(double value) const { return affineInPlace("a += b", *this, 1, value); }
const Tensor& Tensor::operator*=(double value) const { return affineInPlace("a *= b", *this, value, kNothing); }
const Tensor& Tensor::operator/=(double value) const { return *this /= scalarFor(*this, value); }

Tensor operator==(const Tensor& a, const Tensor& b) { return compare("a == b", Formula::Equal, a, b); }
Tensor operator!=(const Tensor& a, const Tensor& b) { return compare("a != b", Formula::NotEqual, a, b); }
Tensor operator<(const Tensor& a, const Tensor& b) { return compare("a < b", Formula::Less, a, b); }
Tensor operator<=(const Tensor& a, const Tensor& b) { return compare("a <= b", Formula::LessEqual, a, b); }
Tensor operator==(const Tensor& a, double b) { return a == scalarFor(a, b); }
Tensor operator!=(const Tensor& a, double b) { return a != scalarFor(a, b); }
Tensor operator<(const Tensor& a, double b) { return a < scalarFor(a, b); }
Tensor operator<=(const Tensor& a, double b) { return a <= scalarFor(a, b); }
Tensor operator>(const Tensor& a, double b) { return a > scalarFor(a, b); }
Tensor operator>=(const Tensor& a, double b) { return a >= scalarFor(a, b); }

Tensor maximum(const Tensor& a, const Tensor& b) { return binary("maximum", Formula::Maximum, a, b); }
Tensor minimum(const Tensor& a, const Tensor& b) { return binary("minimum", Formula::Minimum, a, b); }

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b) {
  requireSameDevice("where", condition, a);
  const DType dtype = promote("where", a, b);
  // As a Float32, a tiny Float64 would be 0; as an integer, any fraction would.
  const bool usable = !isFloating(condition.dtype()) || condition.dtype() == dtype;
  const Tensor holds = usable ? condition : condition != 0;
  return mapAs("where", dtype, Formula::Where, {&holds, &a, &b});
}

Tensor clamp(const Tensor& x, double low, double high) {
  require(low <= high, "clamp: the low bound ", low, " must not be above the high bound ", high);
  return clip("clamp", x, low, high, x.dtype());
}

Tensor detail::atLeast(const Tensor& x, double bound) { return clip("max", x, bound, HUGE_VAL, DType::Int64); }
Tensor detail::atMost(const Tensor& x, double bound) { return clip("min", x, -HUGE_VAL, bound, DType::Int64); }

Tensor abs(const Tensor& x) { return unary("abs", Formula::Abs, x); }
Tensor sign(const Tensor& x) { return unary("sign", Formula::Sign, x); }
Tensor relu(const Tensor& x) { return unary("relu", Formula::ReLU, x); }
Tensor sqrt(const Tensor& x) { return function("sqrt", Formula::Sqrt, x); }
Tensor exp(const Tensor& x) { return function("exp", Formula::Exp, x); }
Tensor log(const Tensor& x) { return function("log", Formula::Log, x); }
Tensor sin(const Tensor& x) { return function("sin", Formula::Sin, x); }
Tensor cos(const Tensor& x) { return function("cos", Formula::Cos, x); }
Tensor tanh(const Tensor& x) { return function("tanh", Formula::Tanh, x); }
Tensor sigmoid(const Tensor& x) { return function("sigmoid", Formula::Sigmoid, x); }
Tensor elu(const Tensor& x, double alpha) { return function("elu", Formula::ELU, x, {alpha}); }

Tensor pow(const Tensor& x, double exponent) {
  return exponent == 2 ? mapAs("pow", floatingOf(x.dtype()), Formula::Multiply, {&x, &x})
                       : function("pow", Formula::Power, x, {exponent});
}

}  // namespace wick
