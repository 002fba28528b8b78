// Other ways to draw a weight. It is (outputs, inputs, ...): fanIn is inputs times the rest, and fanOut is outputs
// times the rest. `fillOrthogonal` comes from <wick/armadillo.h>.
#pragma once

#include <wick/armadillo.h>
#include <wick/tensor/random.h>

namespace wick {

/// With a deviation of gain · √(2 / (fanIn + fanOut)) (Glorot and Bengio, 2010).
WICK_EXPORT void fillXavierUniform(const Tensor& weight, double gain = 1, Generator& generator = defaultGenerator());
WICK_EXPORT void fillXavierNormal(const Tensor& weight, double gain = 1, Generator& generator = defaultGenerator());

struct KaimingOptions {
  double negativeSlope = 0;  ///< of the rectifier that follows
  bool fanOut = false;       ///< keep the variance of the backward pass, not of the forward pass
};

/// With a deviation of √(2 / ((1 + negativeSlope²) · fan)) (He and others, 2015).
WICK_EXPORT void fillKaimingUniform(const Tensor& weight, const KaimingOptions& options = {},
                                    Generator& generator = defaultGenerator());
WICK_EXPORT void fillKaimingNormal(const Tensor& weight, const KaimingOptions& options = {},
                                   Generator& generator = defaultGenerator());

}  // namespace wick
