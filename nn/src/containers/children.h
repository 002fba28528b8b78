// Passes through the modules of a container.
#pragma once

#include <wick/nn/containers.h>

namespace wick::nn {

/// Gives every module the same input, and returns a table.
Value forwardToAll(const Container& container, const Value& input);
Value backwardFromAll(const Container& container, const Value& input, const Value& gradOutputs, const Pass& pass);

/// Gives each module its own entry of a table, and returns a table.
Value forwardToEach(const Container& container, const Value& inputs);
Value backwardFromEach(const Container& container, const Value& inputs, const Value& gradOutputs, const Pass& pass);

/// Frees a child's input gradient once it has been handed on, so that the next layer's reuses its memory.
/// A user's layer may read its own `gradInput()` later, so only wick's are released.
void releaseGradInput(const Module& container, const Module& child);

}  // namespace wick::nn
