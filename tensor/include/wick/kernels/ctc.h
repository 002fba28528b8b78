// The loss of connectionist temporal classification: the negative logarithm of the summed probability of all
// alignments that give a sample's labels once repeats are merged and blanks are dropped.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

/// Lengths and labels are integers. What lies past a sample's length is not read.
struct CtcOperands {
  Tensor scores;       ///< (time, batch, classes): logits or log-probabilities
  Tensor lengths;      ///< (batch), or undefined if every sample has all steps
  Tensor labels;       ///< (batch, longest)
  Tensor labelCounts;  ///< (batch)
  int64_t blank = 0;
};

/// Each sample's loss, (batch). It is infinite where there are too few steps for the labels.
WICK_EXPORT Tensor ctcLoss(const CtcOperands& operands);
/// The gradient of the sum of those losses. That of an infinite one is zero.
WICK_EXPORT Tensor ctcLossBackward(const CtcOperands& operands);

}  // namespace wick::kernels
