// Passes through the modules of a container.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Feeds each module's output to the next. `inputs` gets what each was given.
Value forwardInSequence(const Container& container, const Value& input, Value& inputs);
Value backwardInSequence(const Container& container, const Value& inputs, const Value& gradOutput, const Pass& pass);

/// Gives every module the same input, and returns a table.
Value forwardToAll(const Container& container, const Value& input);
Value backwardFromAll(const Container& container, const Value& input, const Value& gradOutputs, const Pass& pass);

/// Gives each module its own entry of a table, and returns a table.
Value forwardToEach(const Container& container, const Value& inputs);
Value backwardFromEach(const Container& container, const Value& inputs, const Value& gradOutputs, const Pass& pass);

/// The backward pass that belongs to the module's latest forward.
Value backwardThrough(Module& module, const Value& gradOutput, const Pass& pass);

/// Takes away what the latest forward left in a module and in those inside it, so that it can run again. With that
/// restored, it can go backward through that pass.
Value takePass(const Module& module);
void restorePass(const Module& module, const Value& pass);

/// An undefined gradient counts as zero.
Value addGradients(const Value& a, const Value& b);

/// Frees a child's input gradient once it has been handed on, so that the next layer's reuses its memory.
/// A user's layer may read its own `gradInput()` later, so only wick's are released.
void releaseGradInput(const Module& container, const Module& child);

}  // namespace wick::nn
