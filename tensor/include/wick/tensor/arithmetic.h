// Element-wise operations. Operands broadcast as in NumPy, and NaN passes through.
//
// An integer tensor takes the dtype of a floating partner, or of a wider integer one. With a fractional number, in a
// division and in a function such as `exp` it becomes Float32. With a whole floating number, such as 2.0, it becomes
// Int64, or Float32 if Int64 cannot hold the result. Mixing Float32 with Float64, or two devices, throws.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// Each throws if the shapes do not broadcast.
WICK_EXPORT Tensor operator+(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator-(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator*(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator/(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator+(const Tensor& a, double b);
WICK_EXPORT Tensor operator*(const Tensor& a, double b);
WICK_EXPORT Tensor operator/(const Tensor& a, double b);
WICK_EXPORT Tensor operator-(double a, const Tensor& b);
WICK_EXPORT Tensor operator/(double a, const Tensor& b);
inline Tensor operator-(const Tensor& a, double b) { return a + -b; }
inline Tensor operator+(double a, const Tensor& b) { return b + a; }
inline Tensor operator*(double a, const Tensor& b) { return b * a; }

/// With an integer, an integer tensor keeps its dtype and wraps around on overflow.
template <detail::Integer N>
Tensor operator+(const Tensor& a, N b) {
  return detail::wrappingAffine("a + b", a, 1, static_cast<double>(b));
}
template <detail::Integer N>
Tensor operator-(const Tensor& a, N b) {
  return detail::wrappingAffine("a - b", a, 1, -static_cast<double>(b));
}
template <detail::Integer N>
Tensor operator*(const Tensor& a, N b) {
  return detail::wrappingAffine("a * b", a, static_cast<double>(b));
}
template <detail::Integer N>
Tensor operator-(N a, const Tensor& b) {
  return detail::wrappingAffine("a - b", b, -1, static_cast<double>(a));
}
template <detail::Integer N>
Tensor operator+(N a, const Tensor& b) {
  return b + a;
}
template <detail::Integer N>
Tensor operator*(N a, const Tensor& b) {
  return b * a;
}
inline Tensor operator-(const Tensor& a) { return a * -1; }

// Comparisons give UInt8: 1 where they hold and 0 elsewhere.
WICK_EXPORT Tensor operator==(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator!=(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator<(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor operator<=(const Tensor& a, const Tensor& b);
inline Tensor operator>(const Tensor& a, const Tensor& b) { return b < a; }
inline Tensor operator>=(const Tensor& a, const Tensor& b) { return b <= a; }
WICK_EXPORT Tensor operator==(const Tensor& a, double b);
WICK_EXPORT Tensor operator!=(const Tensor& a, double b);
WICK_EXPORT Tensor operator<(const Tensor& a, double b);
WICK_EXPORT Tensor operator<=(const Tensor& a, double b);
WICK_EXPORT Tensor operator>(const Tensor& a, double b);
WICK_EXPORT Tensor operator>=(const Tensor& a, double b);
inline Tensor operator==(double a, const Tensor& b) { return b == a; }
inline Tensor operator!=(double a, const Tensor& b) { return b != a; }
inline Tensor operator<(double a, const Tensor& b) { return b > a; }
inline Tensor operator<=(double a, const Tensor& b) { return b >= a; }
inline Tensor operator>(double a, const Tensor& b) { return b < a; }
inline Tensor operator>=(double a, const Tensor& b) { return b <= a; }

/// The larger and the smaller of each pair.
WICK_EXPORT Tensor maximum(const Tensor& a, const Tensor& b);
WICK_EXPORT Tensor minimum(const Tensor& a, const Tensor& b);
/// `a` where `condition` is not 0, and `b` elsewhere.
WICK_EXPORT Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b);
/// `low` where x is below it, `high` where x is above it, and x elsewhere. An integer tensor keeps its dtype if that
/// can hold the result.
WICK_EXPORT Tensor clamp(const Tensor& x, double low, double high);

/// The results of these have the shape of `x`.
WICK_EXPORT Tensor abs(const Tensor& x);
/// -1, 0 or 1.
WICK_EXPORT Tensor sign(const Tensor& x);
/// Outside its domain, a function gives NaN.
WICK_EXPORT Tensor sqrt(const Tensor& x);
WICK_EXPORT Tensor exp(const Tensor& x);
WICK_EXPORT Tensor log(const Tensor& x);
WICK_EXPORT Tensor pow(const Tensor& x, double exponent);
WICK_EXPORT Tensor sin(const Tensor& x);
WICK_EXPORT Tensor cos(const Tensor& x);
WICK_EXPORT Tensor tanh(const Tensor& x);
/// 1 / (1 + exp(-x)).
WICK_EXPORT Tensor sigmoid(const Tensor& x);
/// max(x, 0).
WICK_EXPORT Tensor relu(const Tensor& x);
/// x where it is positive, and alpha * (exp(x) - 1) elsewhere.
WICK_EXPORT Tensor elu(const Tensor& x, double alpha = 1);

}  // namespace wick
