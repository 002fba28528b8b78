#pragma once

#include "module/checks.h"

#include <wick/detail/gradients.h>

namespace wick::nn {

/// Throws unless `x` is (..., size), with the dtype and the device of `weight`.
inline const Tensor& requireRows(const Tensor& x, int64_t size, const Tensor& weight) {
  if (x.dim() == 0 || x.size(-1) != size) {
    const bool flattenHelps = x.dim() > 2 && x.nElement() == x.size(0) * size;
    fail("the input's last dimension must be ", size, ", but its shape is ", x.sizes(), ".",
         flattenHelps ? " Add Flatten before it." : "");
  }
  requireLike(x, weight);
  return x;
}

/// For a layer that takes its inputs as they come: in mixed precision, `x` rounded to BFloat16.
inline Tensor forProducts(const Tensor& x) {
  return wick::detail::BFloat16Scope::current() != nullptr ? narrowed(x) : x;
}

/// Adds the gradients of the parameters of `linear(x, weight, bias)`. `gradBias` may be undefined.
inline void addLinearGradients(const Tensor& gradWeight, const Tensor& gradBias, const Tensor& x, const Tensor& dy,
                               double scale) {
  if (x.dim() == 1) return addLinearGradients(gradWeight, gradBias, x.unsqueeze(0), dy.unsqueeze(0), scale);
  addMatmul(gradWeight, dy.transpose(-2, -1), x, scale);
  if (gradBias.defined()) kernels::addSumTo(gradBias, dy, scale);
}

}  // namespace wick::nn
