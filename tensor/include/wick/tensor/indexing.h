// Joining tensors, and picking from them by index. Indices are integer tensors on the same device. One that is out of
// range is an Error: at once on the CPU, and on a GPU when this thread next reads a value or synchronises.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// Joins along an existing dimension. The other sizes, the dtype and the device must agree.
WICK_EXPORT Tensor cat(std::span<const Tensor> tensors, int64_t dim = 0);
inline Tensor cat(std::initializer_list<Tensor> tensors, int64_t dim = 0) {
  return cat(std::span(tensors.begin(), tensors.size()), dim);
}
/// Joins tensors of one shape along a new dimension.
WICK_EXPORT Tensor stack(std::span<const Tensor> tensors, int64_t dim = 0);
inline Tensor stack(std::initializer_list<Tensor> tensors, int64_t dim = 0) {
  return stack(std::span(tensors.begin(), tensors.size()), dim);
}

/// The slices of `x` along `dim` that the vector `index` names, in its order.
WICK_EXPORT Tensor indexSelect(const Tensor& x, int64_t dim, const Tensor& index);
/// Adds `scale` times slice i of `source` to slice `index[i]` of `destination`. Repeated indices add up.
WICK_EXPORT void indexAdd(const Tensor& destination, int64_t dim, const Tensor& index, const Tensor& source,
                          double scale = 1);

/// For dim = 1, `result[i][j] = x[i][index[i][j]]`. The result has the shape of `index`.
WICK_EXPORT Tensor gather(const Tensor& x, int64_t dim, const Tensor& index);
/// For dim = 1, `destination[i][index[i][j]] += source[i][j]`: the gradient of `gather`.
WICK_EXPORT void scatterAdd(const Tensor& destination, int64_t dim, const Tensor& index, const Tensor& source);

}  // namespace wick
