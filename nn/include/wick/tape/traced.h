// Layers and criteria that write only their forward pass.
#pragma once

#include <wick/tape/tape.h>

namespace wick::nn {

/// `Layer<Mine, Traced>` declares its members like any layer, and implements `trace` alone. It has higher derivatives
/// if the modules inside it have.
class WICK_EXPORT Traced : public JointBackward {
 public:
  /// The forward pass. It reads a parameter with `tape.parameter(member)`, and runs a child with `tape(child, x)`.
  /// The tape is this pass's own, so keep no Var in a member.
  virtual Var trace(Tape& tape, const Var& input) = 0;

  Value updateOutput(const Value& input) final;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) final;
  void expressOnTape(detail::Expression& e) const final;
};

/// A criterion that implements `trace` alone.
class WICK_EXPORT TracedCriterion : public Criterion {
 public:
  /// The loss, which is one number. `forward` and `backward` each call it, so it must draw no random numbers.
  virtual Var trace(Tape& tape, const Var& input, const Var& target) = 0;

  double updateOutput(const Value& input, const Value& target) final;
  Tensor updateLoss(const Value& input, const Value& target) final;
  Value updateGradInput(const Value& input, const Value& target) final;
};

}  // namespace wick::nn
