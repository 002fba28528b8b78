// Views between tensors and Armadillo's matrices, and the decompositions. This header does not include <armadillo>:
// include that yourself to use the views.
#pragma once

#include <wick/tensor/factories.h>

namespace arma {
template <class>
class Mat;
}

namespace wick {

/// A (rows, columns) view of `matrix`, which must outlive it and keep its size.
template <class T>
Tensor fromArmadillo(arma::Mat<T>& matrix) {
  const auto rows = static_cast<int64_t>(matrix.n_rows);
  return fromBlob(matrix.memptr(), {rows, static_cast<int64_t>(matrix.n_cols)}, {1, rows});
}

/// A view of a column-major matrix, or of a vector as one column. The tensor's storage must outlive it.
/// Armadillo has no strides, so a row-major matrix `m` is an Error: view its transpose with `asArmadillo<T>(m.t())`, or
/// copy it with `toArmadillo`.
template <class T>
arma::Mat<T> asArmadillo(const Tensor& x) {
  const Tensor matrix = x.dim() == 1 ? x.unsqueeze(1) : x;
  if (matrix.dim() != 2 || !matrix.t().isContiguous()) {
    throw Error("asArmadillo: the tensor must be a vector or a column-major matrix, but its shape is " +
                toText(x.sizes()) + " with strides " + toText(x.strides()) +
                ". View a row-major matrix's transpose, or copy it with toArmadillo.");
  }
  return arma::Mat<T>(matrix.stridedData<T>(), matrix.size(0), matrix.size(1), false, true);
}

/// A copy of any matrix or vector.
template <class T>
arma::Mat<T> toArmadillo(const Tensor& x) {
  const Tensor matrix = x.dim() == 1 ? x.unsqueeze(1) : x;
  arma::Mat<T> result(matrix.t().size(1), matrix.size(1));
  fromArmadillo(result).copy(matrix);
  return result;
}

// The decompositions take finite Float32 or Float64 matrices on the CPU, and work in Float64.

/// x with a · x = b; for an `a` that is not square, the least-squares solution. Throws if `a` is singular.
WICK_EXPORT Tensor solve(const Tensor& a, const Tensor& b);

struct QR {
  Tensor q;  ///< (m, k) with orthonormal columns, for k = min(m, n)
  Tensor r;  ///< (k, n), upper triangular
};
/// a = q · r, for an `a` of (m, n).
WICK_EXPORT QR qr(const Tensor& a);

struct SVD {
  Tensor u;  ///< (m, k)
  Tensor s;  ///< (k), descending
  Tensor v;  ///< (n, k); a = u · diag(s) · vᵀ
};
/// The thin singular value decomposition of an `a` of (m, n).
WICK_EXPORT SVD svd(const Tensor& a);

/// Overwrites `x`, seen as (size(0), the rest), with `gain` times a random matrix whose rows or columns are
/// orthonormal.
/// It is computed on the CPU and copied to the tensor's device.
WICK_EXPORT void fillOrthogonal(const Tensor& x, double gain = 1);

}  // namespace wick
