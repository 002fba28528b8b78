// What the criteria have in common.
#pragma once

#include "module/checks.h"
#include "module/registry.h"
#include "module/values.h"

namespace wick::nn {

/// Whether a stock `updateLoss` applies. On the CPU nothing waits, and `updateOutput` finishes the loss in Float64.
inline bool givesStockLoss(const Criterion& criterion, const Value& input) {
  bool onHost = true;
  forEachTensor(input, [&](const Tensor& x) { onHost = onHost && (!x.defined() || x.device().isCpu()); });
  return !onHost && registry<Criterion>().isBuiltIn(typeid(criterion));
}

inline void requireTargetFor(const Tensor& input, const Shape& sizes, const Tensor& target) {
  require(target.defined() && target.sizes() == sizes, "for an input of shape ", input.sizes(),
          " the target must have the shape ", sizes, ", but it has ", target.sizes());
  require(isFloating(input.dtype()) && input.dtype() == target.dtype(),
          "the input and the target must have one floating dtype, but they are ", input.dtype(), " and ",
          target.dtype());
}

/// `sizes` are those of the terms, which have the dtype of `like`.
inline void requireGradLosses(const Tensor& gradLosses, const Shape& sizes, const Tensor& like) {
  require(gradLosses.defined(), "gradLosses is undefined");
  require(gradLosses.sizes() == sizes && gradLosses.dtype() == like.dtype(), "gradLosses must be ", like.dtype(), " ",
          sizes, " like the losses, but it is ", gradLosses.dtype(), " ", gradLosses.sizes());
}

/// Weights move to the input's device for good, to spare a transfer at each step, but keep their own precision.
inline Tensor weightsLike(Tensor& weights, const Tensor& input) {
  if (!weights.defined()) return weights;
  weights = weights.to(input.device());
  return weights.to(parameterType(input.dtype()));
}

}  // namespace wick::nn
