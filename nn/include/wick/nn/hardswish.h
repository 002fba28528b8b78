#pragma once

#include <wick/nn/activations.h>

namespace wick::nn {

/// x / 6 + 1/2, clamped to [0, 1].
class WICK_EXPORT Hardsigmoid : public Layer<Hardsigmoid, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::Hardsigmoid}; }
};

/// x * Hardsigmoid(x).
class WICK_EXPORT Hardswish : public Layer<Hardswish, CurveActivation> {
  kernels::Curve curve() const override { return {Kind::Hardswish}; }
};

}  // namespace wick::nn
