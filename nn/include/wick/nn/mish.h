#pragma once

#include <wick/nn/activations.h>

namespace wick::nn {

/// x * tanh(log(1 + exp(x))).
class WICK_EXPORT Mish : public Layer<Mish, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::Mish}; }
};

}  // namespace wick::nn
