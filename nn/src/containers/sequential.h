// Running a container's modules one after another, as Sequential and Residual do.
#pragma once

#include <wick/nn/container.h>

namespace wick::nn {

/// With `lastFusion`, which is the last module's, that module applies a ReLU too.
Value forwardInSequence(const Container& container, const Value& input, FusesReLU* lastFusion = nullptr);
Value backwardInSequence(const Container& container, const Value& gradOutput, const Pass& pass);
/// The sizes and the kind of elements that the first modules ask for.
InputForm inputFormOfSequence(const Container& container);

}  // namespace wick::nn
