// Each slice of the result is a weighted sum of slices of the input: the core of average pooling, padding and
// upsampling.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct ResampleTerm {
  int64_t to;
  int64_t from;
  double weight;
};

/// The result has `size` slices along `dim`, and one without a term is 0. The gradient is the same with `to` and `from`
/// swapped. Throws if a term is out of range.
WICK_EXPORT Tensor resample(const Tensor& input, int64_t dim, int64_t size, std::span<const ResampleTerm> terms);

}  // namespace wick::kernels
