// A sequence that the back end runs whole, products included, without showing its gates.
#pragma once

#include <wick/kernels/recurrence.h>

#include <optional>

namespace wick::kernels {

/// As `recur`, or nothing if the back end declines. `cell` has only the first and the last cell state, and `gates` is
/// the back end's own bytes.
WICK_EXPORT std::optional<RecurrentSteps> recurWhole(Recurrence kind, const Tensor& input,
                                                     const RecurrentWeights& weights, const Tensor& firstH,
                                                     const Tensor& firstCell);

inline bool ranWhole(const RecurrentSteps& steps) { return steps.gates.dtype() == DType::UInt8; }

struct WholeGradients {
  Tensor ofInput;
  Tensor ofFirstH;
  Tensor ofFirstCell;
};

/// It adds `scale` times the weights' gradients to `gradWeights`, unless those are undefined.
WICK_EXPORT WholeGradients recurWholeBackward(Recurrence kind, const Tensor& gradH, const Tensor& gradLastCell,
                                              const Tensor& input, const RecurrentWeights& weights,
                                              const RecurrentSteps& steps, const RecurrentWeights& gradWeights,
                                              double scale);

}  // namespace wick::kernels
