// The negative log-likelihood of integer labels (...) under scores (..., classes).
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct ClassLossOptions {
  bool logits = false;     ///< the scores have yet to go through a log-softmax
  Tensor weights = {};     ///< (classes), or undefined
  bool average = true;     ///< divide by the sum of the labels' weights; if that is 0, the loss is 0
  int64_t ignored = -100;  ///< a label whose rows count for nothing
  double smoothing = 0;    ///< the share of each target that is spread evenly over all classes
};

/// Throws if a label is out of range.
WICK_EXPORT double classLoss(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options);
/// Has the shape of `scores`.
WICK_EXPORT Tensor classLossBackward(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options);

}  // namespace wick::kernels
