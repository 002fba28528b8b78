#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// A table of each layer's output shape and parameter count for this input, with totals. The module is not changed.
WICK_EXPORT std::string summary(const Module& module, const Value& input);
/// For an input of zeros, with the dtype and device of the parameters. If a LookupTable or a OneHot has the first of
/// those, the zeros are Int64.
WICK_EXPORT std::string summary(const Module& module, const Shape& inputSizes);

}  // namespace wick::nn
