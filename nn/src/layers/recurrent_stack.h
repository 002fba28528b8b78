// The layers and directions of a sequence layer on `kernels::recur`.
#pragma once

#include "layers/steps.h"

#include <wick/nn/recurrent_stack.h>

namespace wick::nn {

/// An LLTM's weight has the columns for h, then those for x.
kernels::RecurrentWeights splitLLTMWeights(const Tensor& weight, const Tensor& bias);

/// Adds the parameters' gradients for the steps of `x`.
void addRecurrentGradients(const kernels::RecurrentWeights& to, const kernels::RecurrentGradients& from,
                           const Tensor& x, const kernels::RecurrentSteps& saved, double scale);

inline bool hasCellState(kernels::Recurrence kind) {
  return kind == kernels::Recurrence::LLTM || kind == kernels::Recurrence::LSTM;
}

}  // namespace wick::nn
