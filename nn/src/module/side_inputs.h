// Lengths, masks and an encoder's output come with a sequence into one layer, and apply to the later layers too. They
// travel beside the sequence, from Call to Call, and are put back into a table for each layer that takes them.
#pragma once

#include "module/core.h"

namespace wick::nn {

struct SideInputs {
  /// Whether some tensor of `value` still has the steps and the samples of the sequence.
  bool applyTo(const Value& value) const;

  InputForm::Side kind;   ///< None until they have met a layer that takes them
  Table entries;          ///< those after the sequence
  int64_t rows, columns;  ///< the sequence's first two sizes

  /// What later layers have given in the backward pass of this number. The first layer returns it with its own.
  Value gradients = {};
  uint64_t backwardNumber = 0;
};

/// Decides how `module` uses `side`, which came with `input`, and leaves in it what applies to the output.
/// `root` is the outermost module that is running.
WICK_EXPORT SideUse meetSideInputs(const Module& module, const Module& root, const Value& input, SideInputsPtr& side);

/// Whether `input` is the table in which these came.
bool cameIn(const SideInputsPtr& side, const Value& input);

}  // namespace wick::nn
