#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// NumPy's `matmul`: batch dimensions broadcast without a copy, a vector is promoted to a matrix, a scalar is refused
/// and an empty inner dimension gives zeros. Float32 and Float64; on a GPU, the 16-bit types too.
WICK_EXPORT Tensor matmul(const Tensor& a, const Tensor& b);

/// `destination += scale * matmul(a, b)`, for operands of rank 2 or more. The product is summed over the batch
/// dimensions that `destination` lacks or has with size 1.
WICK_EXPORT void addMatmul(const Tensor& destination, const Tensor& a, const Tensor& b, double scale = 1);

/// `x · weightᵀ + bias`: (..., in), (out, in) and optionally (out) give (..., out).
WICK_EXPORT Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// What to do with a gradient's destination. That of a skipped one may be undefined.
enum class GradMode { Write, Add, Skip };

/// The gradients of `matmul(a, b)`. Each destination has its operand's shape: a broadcast operand's gradient is summed.
WICK_EXPORT void matmulBackward(const Tensor& gradOutput, const Tensor& a, const Tensor& b, const Tensor& gradA,
                                GradMode modeA, const Tensor& gradB, GradMode modeB);

}  // namespace wick
