// The input of the layers on sequences.
#pragma once

#include "module/values.h"

#include <wick/nn/sequence.h>

namespace wick::nn {

/// A tensor, or a table of x, perhaps lengths, and perhaps more.
class Steps {
 public:
  /// What may follow the lengths.
  enum class Extras { None, State, StateAndSideInputs };

  /// Throws if the input has another form, or if `size` is given and a step has another.
  explicit Steps(const Value& input, int64_t size = 0, Extras extras = Extras::None);

  const Tensor& x() const { return x_; }
  bool hasLengths() const { return lengths_.defined(); }
  const Table& sideInputs() const { return sideInputs_; }
  /// Each part of the state that the steps start from, as (count, batch, size): the input's, or else what `memory`
  /// holds. It is empty for zero. Throws unless the parts have these sizes and suit the batch.
  Tensors firstState(const detail::Memory& memory, const Shape& sizes, int64_t count) const;

  /// Each sample's length, expanded to (1, batch, size).
  Tensor lengthsFor(int64_t size) const;
  /// With `filler`, or else zeros, past each length.
  Tensor masked(const Tensor& sequence, const Tensor& filler = {}) const;
  /// With the steps up to each length in reverse order.
  Tensor reversed(const Tensor& sequence) const;
  /// From (time + 1, batch, size), a copy of each sample's state after its last step.
  Tensor lastOf(const Tensor& states) const;
  /// The gradient of those states, from that of `lastOf`.
  Tensor lastOfBackward(const Tensor& gradient) const;
  /// An input with the same lengths.
  Value with(const Tensor& sequence) const;
  /// The input's gradient, from those of x, of the parts of `firstState` and of the side inputs.
  Value gradientOf(const Tensor& gradX, const Tensors& gradState = {}, const Table& gradSideInputs = {}) const;

  bool givesState() const { return state_.isTable() && state_.size() > 0; }

 private:
  Tensor x_;
  Tensor lengths_;
  Value state_;
  Table sideInputs_;
};

/// That of a layer whose input is read by Steps.
inline InputForm sequenceForm(int64_t size = InputForm::kAny) {
  return {.sizes = {InputForm::kTime, InputForm::kBatch, size}, .side = InputForm::Side::Lengths};
}

/// Keeps the parts of a last state, each (count, batch, size), if `memory` remembers. Returns the layer's output.
Value endSequence(const Tensor& y, const Tensors& lastState, detail::Memory& memory, bool returnState);

}  // namespace wick::nn
