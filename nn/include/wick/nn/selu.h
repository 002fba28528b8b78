#pragma once

#include <wick/nn/activations.h>

namespace wick::nn {

/// 1.0507 times ELU with an alpha of 1.6733: the constants that keep a mean of 0 and a variance of 1.
class WICK_EXPORT SELU : public Layer<SELU, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::SELU}; }
};

}  // namespace wick::nn
