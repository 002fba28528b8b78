#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// Connectionist temporal classification. The tensors are row-major, and lengths and labels are Int64.
struct CtcProblem {
  Tensor logProbabilities;  ///< (time, batch, classes)
  Tensor lengths;           ///< (batch)
  Tensor labels;            ///< (batch, longest), where `longest` is at least 1
  Tensor labelCounts;       ///< (batch)
  int64_t blank;
  Tensor losses;  ///< (batch): it gets each sample's negative log-likelihood
  /// Shaped like the log-probabilities, and zero. It gets the probability that an alignment has that class at that
  /// step. It is undefined if only the losses are wanted.
  Tensor posteriors = {};
};

}  // namespace wick
