// The normalisations as the layers use them: with the work that follows, and adding to the parameters' gradients.
// Activations may be BFloat16, and everything else is then Float32.
#pragma once

#include <wick/detail/normalization_problem.h>
#include <wick/kernels/row_norm.h>

namespace wick::kernels {

WICK_EXPORT Tensor normalizePlanes(PlaneNormalization& planes);
/// `clampedSum` is the output if there was an addend, which `planes` need not hold. Otherwise it is undefined.
WICK_EXPORT PlaneGradients normalizePlanesBackward(const Tensor& gradOutput, const PlaneNormalization& planes,
                                                   const Tensor& clampedSum, const AffineGradients& parameters);

/// `rowNormBackward`, which returns the input's gradient alone. The parameters' need a weight.
WICK_EXPORT Tensor rowNormBackwardInto(const AffineGradients& parameters, const Tensor& gradOutput, const Tensor& x,
                                       const Moments& moments, const Tensor& weight, double eps);

}  // namespace wick::kernels
