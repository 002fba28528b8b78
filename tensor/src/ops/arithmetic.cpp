#include "core/layout.h"
#include "ops/operands.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>

#include <cmath>

namespace wick {
namespace {

bool isWhole(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p63; }
bool computesAsItIs(DType dtype) { return dtype == DType::Float32 || dtype == DType::Float64 || dtype == DType::Int64; }

/// The dtype of a result.
DType promote(const char* operation, const Tensor& a, const Tensor& b) {
  requireSameDevice(operation, a, b);
  if (isFloating(a.dtype()) != isFloating(b.dtype())) return isFloating(a.dtype()) ? a.dtype() : b.dtype();
  if (isFloating(a.dtype())) requireSameDType(operation, a, b);
  return elementSize(a.dtype()) >= elementSize(b.dtype()) ? a.dtype() : b.dtype();
}

Tensor binary(const char* operation, Formula formula, const Tensor& a, const Tensor& b, const Constants& k = {}) {
  const DType dtype = promote(operation, a, b);
  if (a.sizes() != b.sizes()) {
    try {
      broadcastShapes(a.sizes(), b.sizes());
    } catch (const Error& error) {
      fail(operation, ": ", error.what());
    }
  }
  if (a.dtype() == b.dtype() && computesAsItIs(dtype)) return map(formula, {&a, &b}, k);
  const Tensor left = widened(operation, a.to(dtype));
  const Tensor right = widened(operation, b.to(dtype));
  return map(formula, {&left, &right}, k).to(dtype);
}

/// Keeps an integer dtype, unless a constant is fractional.
Tensor unary(const char* operation, Formula formula, const Tensor& x, const Constants& k = {}) {
  const bool keep = isWhole(k[0]) && isWhole(k[1]);
  const Tensor input = keep ? widened(operation, x) : floating(operation, x);
  Tensor result = map(formula, {&input}, k);
  return keep && result.dtype() != x.dtype() ? result.to(x.dtype()) : result;
}

Tensor function(const char* operation, Formula formula, const Tensor& x, const Constants& k = {}) {
  if (x.defined() && (x.dtype() == DType::Float32 || x.dtype() == DType::Float64)) return map(formula, {&x}, k);
  const Tensor input = floating(operation, x);
  return map(formula, {&input}, k);
}

/// A number as a partner for `x`, in a dtype that loses neither.
Tensor scalarFor(const Tensor& x, double value) {
  const DType dtype = isFloating(x.dtype()) ? x.dtype() : isWhole(value) ? DType::Int64 : DType::Float64;
  return full({}, value, dtype, x.device());
}

Tensor compare(const char* operation, Formula formula, const Tensor& a, const Tensor& b) {
  return binary(operation, formula, a, b).to(DType::UInt8);
}

void requireStaysInteger(const char* operation, const Tensor& x, bool staysInteger) {
  require(isFloating(x.dtype()) || staysInteger, operation, ": the result is not a whole number, so a tensor of ",
          x.dtype(), " cannot hold it. Convert the tensor with to(DType::Float32).");
}

const Tensor& inPlace(const char* operation, Formula formula, const Tensor& x, const Tensor& other,
                      const Constants& k = {}) {
  requireWritable(operation, x);
  requireStaysInteger(operation, x,
                      !isFloating(promote(operation, x, other)) && formula != Formula::Divide && isWhole(k[0]));
  require(broadcastsTo(other.sizes(), x.sizes()), operation, ": the shape ", other.sizes(),
          " does not broadcast to the destination's ", x.sizes());
  if (!computesAsItIs(x.dtype())) return x.copy(binary(operation, formula, x, other, k));
  const bool usable = other.dtype() == x.dtype() && (!mayOverlap(other, x) || other.isSetTo(x));
  const Tensor copy = usable ? Tensor() : apartFrom(other.to(x.dtype()), x);
  mapInto(formula, {&x, &x, usable ? &other : &copy}, k);
  return x;
}

const Tensor& affineInPlace(const char* operation, const Tensor& x, const Constants& k) {
  requireWritable(operation, x);
  requireStaysInteger(operation, x, isWhole(k[0]) && isWhole(k[1]));
  if (!computesAsItIs(x.dtype())) return x.copy(unary(operation, Formula::Affine, x, k));
  mapInto(Formula::Affine, {&x, &x}, k);
  return x;
}

// Adding this changes no number, not even the sign of a zero.
constexpr double kNothing = -0.0;

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) { return binary("a + b", Formula::AddScaled, a, b, {1}); }
Tensor operator-(const Tensor& a, const Tensor& b) { return binary("a - b", Formula::AddScaled, a, b, {-1}); }
Tensor operator*(const Tensor& a, const Tensor& b) { return binary("a * b", Formula::Multiply, a, b); }
Tensor operator/(const Tensor& a, const Tensor& b) {
  return binary("a / b", Formula::Divide, isFloating(b.dtype()) ? a : floating("a / b", a), b);
}

Tensor operator+(const Tensor& a, double b) { return unary("a + b", Formula::Affine, a, {1, b}); }
Tensor operator*(const Tensor& a, double b) { return unary("a * b", Formula::Affine, a, {b, kNothing}); }
Tensor operator-(double a, const Tensor& b) { return unary("a - b", Formula::Affine, b, {-1, a}); }
Tensor operator/(const Tensor& a, double b) {
  const Tensor x = floating("a / b", a);
  return x / scalarFor(x, b);
}
Tensor operator/(double a, const Tensor& b) {
  const Tensor x = floating("a / b", b);
  return scalarFor(x, a) / x;
}

const Tensor& Tensor::add(const Tensor& other, double scale) const {
  return inPlace("a += b", Formula::AddScaled, *this, other, {scale});
}
const Tensor& Tensor::operator*=(const Tensor& other) const {
  return inPlace("a *= b", Formula::Multiply, *this, other);
}
const Tensor& Tensor::operator/=(const Tensor& other) const { return inPlace("a /= b", Formula::Divide, *this, other); }
const Tensor& Tensor::operator+=(double value) const { return affineInPlace("a += b", *this, {1, value}); }
const Tensor& Tensor::operator*=(double value) const { return affineInPlace("a *= b", *this, {value, kNothing}); }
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
  const Tensor left = widened("where", a.to(dtype));
  const Tensor right = widened("where", b.to(dtype));
  const Tensor holds = (isFloating(condition.dtype()) ? condition != 0 : condition).to(left.dtype());
  return map(Formula::Where, {&holds, &left, &right}).to(dtype);
}

Tensor clamp(const Tensor& x, double low, double high) {
  require(low <= high, "clamp: the low bound ", low, " must not be above the high bound ", high);
  // An infinite bound is no reason to leave the integers.
  const double largest = isFloating(x.dtype()) ? HUGE_VAL : std::nextafter(0x1p63, 0);
  return unary("clamp", Formula::Clamp, x, {std::max(low, -largest), std::min(high, largest)});
}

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
  const Tensor base = floating("pow", x);
  return exponent == 2 ? base * base : function("pow", Formula::Power, base, {exponent});
}

}  // namespace wick
