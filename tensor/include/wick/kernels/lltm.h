// The LLTM recurrence. With a state of size S, the weights are (3S, S + inputSize) and the bias is (3S):
//
//   [zi zo zg] = [h x] · weightsᵀ + bias      i = sigmoid(zi)   o = sigmoid(zo)   g = elu(zg)
//   c' = c + g * i                            h' = tanh(c') * o
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

/// A step's results, and what its backward pass needs.
struct LLTMStep {
  Tensor newH;        ///< h', (batch, S)
  Tensor newCell;     ///< c'
  Tensor inputGate;   ///< i
  Tensor outputGate;  ///< o
  Tensor candidate;   ///< g
  Tensor joined;      ///< [h x], (batch, S + inputSize)
  Tensor gateInputs;  ///< [zi zo zg], (batch, 3S)
};

/// Each has the shape of the argument that it is named after.
struct LLTMGradients {
  Tensor gradOldH;
  Tensor gradInput;
  Tensor gradWeights;
  Tensor gradBias;
  Tensor gradOldCell;
};

/// One step: `input` is (batch, inputSize), and the old state (batch, S).
WICK_EXPORT LLTMStep lltmForward(const Tensor& input, const Tensor& weights, const Tensor& bias, const Tensor& oldH,
                                 const Tensor& oldCell);
/// From the gradients of h' and c', both (batch, S).
WICK_EXPORT LLTMGradients lltmBackward(const Tensor& gradH, const Tensor& gradCell, const LLTMStep& saved,
                                       const Tensor& weights);

}  // namespace wick::kernels

namespace wick {
using kernels::lltmBackward;
using kernels::lltmForward;
using kernels::LLTMGradients;
using kernels::LLTMStep;
}  // namespace wick
