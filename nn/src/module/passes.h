// What wick's containers ask of the runtime, beyond the public passes.
#pragma once

#include "module/core.h"

namespace wick::nn {

/// The side inputs that came with the input of the container that is running.
SideInputsPtr sideInputsOf(const Module& container);
/// Says which apply to its output. Without this call they are those of its input.
void setSideInputs(const Module& container, SideInputsPtr side);
/// The child's `forward`, with the side inputs of `input`. `side` becomes those of the output.
/// With `fusion`, which the child has said that it takes, it applies a ReLU too.
Value forwardBeside(Module& child, const Value& input, SideInputsPtr& side, FusedEpilogue* fusion = nullptr,
                    std::span<const ParameterSubstitute> substitutes = {});

/// Likewise `predict`, for a module that is run by itself as a part of `root`.
WICK_EXPORT Value predictBeside(Module& module, const Module& root, const Value& input, SideInputsPtr& side);

/// Records a pass of a ReLU that its neighbour has applied. Its backward pass hands the gradient on as it is.
/// `output` is undefined if it was never computed.
void notePassOfFusedReLU(Module& relu, const Value& output);
/// Likewise for the sum of the table that `producer` would have given.
void notePassOfFusedSum(Module& sum, const Module& producer);

/// The output of the pass that `child.backwardThrough` would go back through.
const Value& outputOfOwnPass(const Module& child);

/// Goes back through the pass that the module holds. `input` is null, or must be that pass's.
Value backwardLatest(Module& module, const Value* input, const Value& gradOutput, const Pass& asked,
                     std::span<const Tensor> gradSubstitutes = {});

}  // namespace wick::nn
