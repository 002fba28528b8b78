#pragma once

#include "import/torch7/source.h"

namespace wick::nn::torch7 {

/// What a Torch7 module is in wick. `weight` stands in for its own. Throws if wick has no such module.
Draft translate(const Source& module, const std::optional<Piece>& weight);

}  // namespace wick::nn::torch7
