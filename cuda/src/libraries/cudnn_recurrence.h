#pragma once

#include "core/recurrence_problem.h"
#include "runtime/stream.h"

#include <memory>

namespace wick::gpu {

/// One layer and direction of an LSTM or a GRU in Float32, through cuDNN's RNN calls. Every tensor that it is given is
/// row-major and aligned.
class CudnnRecurrence {
 public:
  CudnnRecurrence(Stream& stream, const RecurrenceProblem& problem);

  /// Whether there is a cuDNN, and it takes these sizes.
  explicit operator bool() const { return described_ != nullptr; }

  /// Room for the weights or their gradients, which cuDNN wants in one block.
  Tensor weightSpace() const;
  /// The places in such a block.
  RecurrenceProblem::Weights partsOf(const Tensor& weightSpace) const;

  /// From the first of `h` and of `cell`, it writes the others, and makes the reserve.
  void forward(RecurrenceProblem& problem, const Tensor& weightSpace) const;
  /// It spoils the reserve. It adds to `gradSpace`, if that is defined.
  void backward(const RecurrenceProblem& problem, const Tensor& weightSpace, const Tensor& gradSpace) const;

 private:
  struct Described;

  Stream* stream_;
  std::shared_ptr<const Described> described_;
};

}  // namespace wick::gpu
