// The operations of <wick/tensor.h> and <wick/tensor/math.h>, on Vars. They give the same values, and have derivatives
// of every order. Where a function has a kink, its gradient is PyTorch's. A Tensor may stand for any Var, as a
// constant.
#pragma once

#include <wick/tape/var.h>
#include <wick/tensor/math.h>

namespace wick {

WICK_EXPORT Var operator+(const Var& a, const Var& b);
WICK_EXPORT Var operator-(const Var& a, const Var& b);
WICK_EXPORT Var operator*(const Var& a, const Var& b);
WICK_EXPORT Var operator/(const Var& a, const Var& b);
WICK_EXPORT Var operator+(const Var& a, double b);
WICK_EXPORT Var operator-(const Var& a, double b);
WICK_EXPORT Var operator*(const Var& a, double b);
WICK_EXPORT Var operator/(const Var& a, double b);
WICK_EXPORT Var operator-(double a, const Var& b);
WICK_EXPORT Var operator/(double a, const Var& b);
inline Var operator+(double a, const Var& b) { return b + a; }
inline Var operator*(double a, const Var& b) { return b * a; }
WICK_EXPORT Var operator-(const Var& a);

// What has no gradient is a Tensor.
inline Tensor operator==(const Var& a, const Var& b) { return a.value() == b.value(); }
inline Tensor operator!=(const Var& a, const Var& b) { return a.value() != b.value(); }
inline Tensor operator<(const Var& a, const Var& b) { return a.value() < b.value(); }
inline Tensor operator<=(const Var& a, const Var& b) { return a.value() <= b.value(); }
inline Tensor operator>(const Var& a, const Var& b) { return a.value() > b.value(); }
inline Tensor operator>=(const Var& a, const Var& b) { return a.value() >= b.value(); }
inline Tensor operator==(const Var& a, double b) { return a.value() == b; }
inline Tensor operator!=(const Var& a, double b) { return a.value() != b; }
inline Tensor operator<(const Var& a, double b) { return a.value() < b; }
inline Tensor operator<=(const Var& a, double b) { return a.value() <= b; }
inline Tensor operator>(const Var& a, double b) { return a.value() > b; }
inline Tensor operator>=(const Var& a, double b) { return a.value() >= b; }
inline Tensor operator==(double a, const Var& b) { return a == b.value(); }
inline Tensor operator!=(double a, const Var& b) { return a != b.value(); }
inline Tensor operator<(double a, const Var& b) { return a < b.value(); }
inline Tensor operator<=(double a, const Var& b) { return a <= b.value(); }
inline Tensor operator>(double a, const Var& b) { return a > b.value(); }
inline Tensor operator>=(double a, const Var& b) { return a >= b.value(); }
inline Tensor argmax(const Var& x) { return argmax(x.value()); }
inline Tensor argmax(const Var& x, int64_t dim, bool keepDim = false) { return argmax(x.value(), dim, keepDim); }
inline Tensor argmin(const Var& x) { return argmin(x.value()); }
inline Tensor argmin(const Var& x, int64_t dim, bool keepDim = false) { return argmin(x.value(), dim, keepDim); }

/// Where the two are equal, each gets half of the gradient.
WICK_EXPORT Var maximum(const Var& a, const Var& b);
WICK_EXPORT Var minimum(const Var& a, const Var& b);
WICK_EXPORT Var maximum(const Var& a, double b);
WICK_EXPORT Var minimum(const Var& a, double b);
inline Var maximum(double a, const Var& b) { return maximum(b, a); }
inline Var minimum(double a, const Var& b) { return minimum(b, a); }
WICK_EXPORT Var where(const Var& condition, const Var& a, const Var& b);
/// At the bounds the gradient passes.
WICK_EXPORT Var clamp(const Var& x, double low, double high);

/// At 0, the gradients of `abs` and `relu` are 0.
WICK_EXPORT Var abs(const Var& x);
WICK_EXPORT Var relu(const Var& x);
/// A constant.
WICK_EXPORT Var sign(const Var& x);
WICK_EXPORT Var sqrt(const Var& x);
WICK_EXPORT Var exp(const Var& x);
WICK_EXPORT Var expm1(const Var& x);
WICK_EXPORT Var log(const Var& x);
WICK_EXPORT Var log1p(const Var& x);
WICK_EXPORT Var pow(const Var& x, double exponent);
WICK_EXPORT Var sin(const Var& x);
WICK_EXPORT Var cos(const Var& x);
WICK_EXPORT Var atan2(const Var& y, const Var& x);
WICK_EXPORT Var erf(const Var& x);
WICK_EXPORT Var tanh(const Var& x);
WICK_EXPORT Var sigmoid(const Var& x);
WICK_EXPORT Var elu(const Var& x, double alpha = 1);
WICK_EXPORT Var softPlus(const Var& x, double beta = 1);

WICK_EXPORT Var matmul(const Var& a, const Var& b);
WICK_EXPORT Var linear(const Var& x, const Var& weight, const Var& bias = {});

WICK_EXPORT Var sum(const Var& x);
WICK_EXPORT Var sum(const Var& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Var sum(const Var& x, const Shape& dims, bool keepDim = false);
WICK_EXPORT Var sumTo(const Var& x, const Shape& sizes);
WICK_EXPORT Var sumProductTo(const Var& x, const Var& y, const Shape& sizes);
WICK_EXPORT Var mean(const Var& x);
WICK_EXPORT Var mean(const Var& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Var mean(const Var& x, const Shape& dims, bool keepDim = false);
WICK_EXPORT Var var(const Var& x);
WICK_EXPORT Var var(const Var& x, int64_t dim, bool keepDim = false);
/// Its gradient at 0 is 0.
WICK_EXPORT Var norm(const Var& x);
WICK_EXPORT Var logSumExp(const Var& x);
WICK_EXPORT Var logSumExp(const Var& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Var logSumExp(const Var& x, const Shape& dims, bool keepDim = false);
WICK_EXPORT Var cumsum(const Var& x, int64_t dim);
WICK_EXPORT Var softmax(const Var& x, int64_t dim = -1);
WICK_EXPORT Var logSoftmax(const Var& x, int64_t dim = -1);

/// Equal winners share the gradient.
WICK_EXPORT Var max(const Var& x);
WICK_EXPORT Var min(const Var& x);
/// The first of equal winners gets the gradient.
WICK_EXPORT Var max(const Var& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Var min(const Var& x, int64_t dim, bool keepDim = false);
/// A floating number is a bound, not a dimension.
template <class Floating, class = std::enable_if_t<std::is_floating_point_v<Floating>>>
Var max(const Var& x, Floating bound) {
  return maximum(x, static_cast<double>(bound));
}
template <class Floating, class = std::enable_if_t<std::is_floating_point_v<Floating>>>
Var min(const Var& x, Floating bound) {
  return minimum(x, static_cast<double>(bound));
}

struct VarTopK {
  Var values;
  Tensor indices;
};
WICK_EXPORT VarTopK topk(const Var& x, int64_t k, int64_t dim = -1, bool largest = true);

WICK_EXPORT Var cat(std::span<const Var> parts, int64_t dim = 0);
inline Var cat(std::initializer_list<Var> parts, int64_t dim = 0) {
  return cat(std::span(parts.begin(), parts.size()), dim);
}
WICK_EXPORT Var stack(std::span<const Var> parts, int64_t dim = 0);
inline Var stack(std::initializer_list<Var> parts, int64_t dim = 0) {
  return stack(std::span(parts.begin(), parts.size()), dim);
}

/// A vector that takes its memory from the tensors' cache, so that a warm step does not call `malloc`.
struct VarList : std::vector<Var, detail::CachedAllocator<Var>> {
  template <class Allocator>
  operator std::vector<Var, Allocator>() const {
    return {begin(), end()};
  }
};
WICK_EXPORT VarList split(const Var& x, int64_t length, int64_t dim = 0);
WICK_EXPORT VarList split(const Var& x, std::span<const int64_t> lengths, int64_t dim = 0);
inline VarList split(const Var& x, std::initializer_list<int64_t> lengths, int64_t dim = 0) {
  return split(x, std::span(lengths.begin(), lengths.size()), dim);
}

WICK_EXPORT Var flip(const Var& x, int64_t dim);
WICK_EXPORT Var flip(const Var& x, const Shape& dims);
WICK_EXPORT Var tril(const Var& x, int64_t diagonal = 0);
WICK_EXPORT Var triu(const Var& x, int64_t diagonal = 0);

WICK_EXPORT Var indexSelect(const Var& x, int64_t dim, const Var& index);
WICK_EXPORT Var gather(const Var& x, int64_t dim, const Var& index);
/// A Var cannot be written to, so these two return the sum and leave `base` as it is.
[[nodiscard]] WICK_EXPORT Var indexAdd(const Var& base, int64_t dim, const Var& index, const Var& source,
                                       double scale = 1);
[[nodiscard]] WICK_EXPORT Var scatterAdd(const Var& base, int64_t dim, const Var& index, const Var& source);

}  // namespace wick
