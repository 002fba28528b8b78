// Further operations, of the kind that losses are written with. <wick/tensor.h> does not include this header, so a
// program that has its own functions of these names goes on compiling.
#pragma once

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

#include <limits>

namespace wick {

/// log(1 + x) and exp(x) - 1, both accurate near 0. Here and in the next four, integers become Float32.
WICK_EXPORT Tensor log1p(const Tensor& x);
WICK_EXPORT Tensor expm1(const Tensor& x);
/// log(1 + exp(beta * x)) / beta, without overflow.
WICK_EXPORT Tensor softPlus(const Tensor& x, double beta = 1);
/// The error function.
WICK_EXPORT Tensor erf(const Tensor& x);
/// The angle of the point (x, y), from -π to π. The two broadcast; zeros and infinities give what `std::atan2` gives.
WICK_EXPORT Tensor atan2(const Tensor& y, const Tensor& x);

/// log Σ exp(x), without overflow. It is -∞ for no elements, and for elements that are all -∞.
WICK_EXPORT Tensor logSumExp(const Tensor& x);
WICK_EXPORT Tensor logSumExp(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor logSumExp(const Tensor& x, const Shape& dims, bool keepDim = false);

/// The larger and the smaller of each element and a number. NaN in either gives NaN.
inline Tensor maximum(const Tensor& a, double b) { return max(a, b); }
inline Tensor minimum(const Tensor& a, double b) { return min(a, b); }
inline Tensor maximum(double a, const Tensor& b) { return max(b, a); }
inline Tensor minimum(double a, const Tensor& b) { return min(b, a); }
/// With an integer, an integer tensor keeps its dtype if that can hold the result.
template <detail::Integer N>
Tensor maximum(const Tensor& a, N b) {
  return clamp(a, static_cast<double>(b), std::numeric_limits<double>::infinity());
}
template <detail::Integer N>
Tensor minimum(const Tensor& a, N b) {
  return clamp(a, -std::numeric_limits<double>::infinity(), static_cast<double>(b));
}
template <detail::Integer N>
Tensor maximum(N a, const Tensor& b) {
  return maximum(b, a);
}
template <detail::Integer N>
Tensor minimum(N a, const Tensor& b) {
  return minimum(b, a);
}

/// Views of `length` slices of `dim` each. The last is shorter if `length` does not divide the size.
WICK_EXPORT std::vector<Tensor> split(const Tensor& x, int64_t length, int64_t dim = 0);
/// Views of these lengths, which must add up to the size of `dim`.
WICK_EXPORT std::vector<Tensor> split(const Tensor& x, std::span<const int64_t> lengths, int64_t dim = 0);
inline std::vector<Tensor> split(const Tensor& x, std::initializer_list<int64_t> lengths, int64_t dim = 0) {
  return split(x, std::span(lengths.begin(), lengths.size()), dim);
}

/// A copy in which these dimensions run backwards.
WICK_EXPORT Tensor flip(const Tensor& x, int64_t dim);
WICK_EXPORT Tensor flip(const Tensor& x, const Shape& dims);

/// The lower and the upper triangle of each matrix in the last two dimensions, with zeros elsewhere. The triangle
/// includes the diagonal `diagonal`: 0 is the main one, 1 is above it, and -1 is below it.
WICK_EXPORT Tensor tril(const Tensor& x, int64_t diagonal = 0);
WICK_EXPORT Tensor triu(const Tensor& x, int64_t diagonal = 0);

}  // namespace wick
