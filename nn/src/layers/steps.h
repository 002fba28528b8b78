// What the layers on sequences have in common.
#pragma once

#include <wick/kernels/recurrence.h>
#include <wick/nn/sequence.h>

namespace wick::nn {

/// The input of a sequence layer: a tensor, or Table{x, lengths}.
class Steps {
 public:
  /// Throws if it is neither, or if `size` is given and a step has another.
  explicit Steps(const Value& input, int64_t size = 0);

  const Tensor& x() const { return x_; }
  /// Each sample's length, expanded to (1, batch, size).
  Tensor lengthsFor(int64_t size) const;
  /// With zeros past each length.
  Tensor masked(const Tensor& sequence) const;
  /// With the steps up to each length in reverse order.
  Tensor reversed(const Tensor& sequence) const;
  /// From (time + 1, batch, size), a copy of each sample's state after its last step.
  Tensor lastOf(const Tensor& states) const;
  /// An input with the same lengths.
  Value with(const Tensor& sequence) const;
  /// The input's gradient, from that of x.
  Value gradientOf(const Tensor& gradX) const;

  /// Throws unless what `memory` holds suits this batch.
  void checkMemory(const detail::Memory& memory) const;

 private:
  Tensor x_;
  Tensor lengths_;
};

/// That of a layer whose input is read by Steps.
inline InputForm sequenceForm(int64_t size = InputForm::kAny) {
  return {.sizes = {InputForm::kTime, InputForm::kBatch, size}, .side = InputForm::Side::Lengths};
}

/// The two passes of a layer on `kernels::recur`.
Value forwardGated(kernels::Recurrence kind, const Value& input, const kernels::RecurrentWeights& weights,
                   detail::Memory& memory, kernels::RecurrentSteps& saved);
Value backwardGated(kernels::Recurrence kind, const Value& input, const Value& gradOutput,
                    const kernels::RecurrentWeights& weights, const kernels::RecurrentWeights& gradients,
                    const kernels::RecurrentSteps& saved, const Pass& pass);

/// Adds the parameters' gradients for the steps of `x`.
void addRecurrentGradients(const kernels::RecurrentWeights& to, const kernels::RecurrentGradients& from,
                           const Tensor& x, const kernels::RecurrentSteps& saved, double scale);
void declareSteps(Fields& f, kernels::RecurrentSteps& saved);

}  // namespace wick::nn
