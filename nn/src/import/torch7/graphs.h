// Torch7's networks that are Graphs in wick.
#pragma once

#include "import/torch7/source.h"

namespace wick::nn::torch7 {

/// nngraph's nn.gModule.
void wireGraph(const Source& module, Draft& draft);

/// Torch7's unpooling points at the module that pooled, and wick's takes that module's input beside its own. So a
/// Sequential with unpooling in it, or in a Sequential inside it, becomes one Graph. Any other is left as it is.
void wireUnpooling(const Source& module, Draft& draft);

}  // namespace wick::nn::torch7
