// Modules and criteria as nodes of a tape.
#pragma once

#include "tape/recording.h"

#include <wick/tape/traced.h>

namespace wick::nn::detail {

Var recordModule(const RecordingPtr& recording, Module& module, const Var& input,
                 std::span<const Tape::Substitute> substitutes);
/// Null unless the node is that of a module which still exists.
const Module* moduleOf(const Node& node);
/// If the node is a module's, tries to put the module's expression in its place. Returns whether it did.
bool expandModule(const RecordingPtr& recording, int32_t number);

Var recordCriterion(const RecordingPtr& recording, Criterion& criterion, const Var& input, const Var& target);
/// Its `trace`, with the result checked and of rank 0.
Var traceLoss(TracedCriterion& criterion, Tape& tape, const Var& input, const Var& target);

/// A first derivative that a module or a criterion computed by its own backward pass. It is on the tape only to throw
/// if something differentiates it again.
struct FinalDerivative {
  /// `value` as a Var that depends on `sources`.
  Var record(const RecordingPtr& recording, const Tensor& value, std::span<const Edge> sources) const;

  std::shared_ptr<Core> root = {};     ///< the module that the tape ran
  std::shared_ptr<Core> lacking = {};  ///< the one in it that has no expression
  const std::type_info* criterion = nullptr;
};

}  // namespace wick::nn::detail
