// Operations along a dimension. A reduction without one covers every element and gives a tensor of rank 0.
// `keepDim` leaves a reduced dimension in place, with size 1. A dimension that `x` lacks is an Error.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// Integers are summed as Int64.
WICK_EXPORT Tensor sum(const Tensor& x);
WICK_EXPORT Tensor sum(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor sum(const Tensor& x, const Shape& dims, bool keepDim = false);
/// Undoes broadcasting: sums `x` over the dimensions along which `sizes` would be repeated to reach its shape.
WICK_EXPORT Tensor sumTo(const Tensor& x, const Shape& sizes);
/// `sumTo(x * y, sizes)` in one pass, for floating `x` and `y` of one shape.
WICK_EXPORT Tensor sumProductTo(const Tensor& x, const Tensor& y, const Shape& sizes);

/// The mean of integers is Float32, and that of no elements NaN.
WICK_EXPORT Tensor mean(const Tensor& x);
WICK_EXPORT Tensor mean(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor mean(const Tensor& x, const Shape& dims, bool keepDim = false);
/// The unbiased variance.
WICK_EXPORT Tensor var(const Tensor& x);
WICK_EXPORT Tensor var(const Tensor& x, int64_t dim, bool keepDim = false);
/// The Euclidean norm of all elements.
WICK_EXPORT Tensor norm(const Tensor& x);

/// NaN wins, the first of equals wins, and no elements is an Error. Indices are Int64.
WICK_EXPORT Tensor max(const Tensor& x);
WICK_EXPORT Tensor max(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor min(const Tensor& x);
WICK_EXPORT Tensor min(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor argmax(const Tensor& x);
WICK_EXPORT Tensor argmax(const Tensor& x, int64_t dim, bool keepDim = false);
WICK_EXPORT Tensor argmin(const Tensor& x);
WICK_EXPORT Tensor argmin(const Tensor& x, int64_t dim, bool keepDim = false);

namespace detail {
WICK_EXPORT Tensor atLeast(const Tensor& x, double bound);
WICK_EXPORT Tensor atMost(const Tensor& x, double bound);
}  // namespace detail

/// A floating number is a bound, not a dimension: `min(x, 1.2)` is the smaller of each element and 1.2.
template <class Floating, class = std::enable_if_t<std::is_floating_point_v<Floating>>>
Tensor max(const Tensor& x, Floating bound) {
  return detail::atLeast(x, static_cast<double>(bound));
}
template <class Floating, class = std::enable_if_t<std::is_floating_point_v<Floating>>>
Tensor min(const Tensor& x, Floating bound) {
  return detail::atMost(x, static_cast<double>(bound));
}

/// Both have the shape of `x`, with `k` along `dim`.
struct TopK {
  Tensor values;
  Tensor indices;
};
/// The `k` largest or smallest along `dim`, best first. NaN counts as the largest.
WICK_EXPORT TopK topk(const Tensor& x, int64_t k, int64_t dim = -1, bool largest = true);

/// Running sums. Integers give Int64.
WICK_EXPORT Tensor cumsum(const Tensor& x, int64_t dim);

/// exp(x) / Σ exp(x) along `dim`, without overflow, and its logarithm. They have the shape of `x`.
WICK_EXPORT Tensor softmax(const Tensor& x, int64_t dim = -1);
WICK_EXPORT Tensor logSoftmax(const Tensor& x, int64_t dim = -1);

}  // namespace wick
