#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// The class loss of logits (..., classes), with the options of <wick/kernels/class_loss.h>. No tensor has gaps.
struct SoftmaxLossProblem {
  Tensor loss;      ///< of rank 0
  Tensor gradient;  ///< undefined if it is not wanted
  Tensor scores;
  Tensor labels;  ///< Int64, and not yet checked
  Tensor weights;
  bool average;
  int64_t ignored;
  double smoothing;
};

}  // namespace wick
