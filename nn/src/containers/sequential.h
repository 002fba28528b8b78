// Running a container's modules one after another, as Sequential and Residual do.
#pragma once

#include <wick/nn/container.h>

namespace wick::nn {

/// With `epilogue`, of a kind that `sequenceFusesNext`, the last module applies that too.
Value forwardInSequence(const Container& container, const Value& input, FusedEpilogue* epilogue = nullptr);
Value backwardInSequence(const Container& container, const Value& gradOutput, const Pass& pass);
/// The sizes and the kind of elements that the first modules ask for.
InputForm inputFormOfSequence(const Container& container);

/// Whether `module` may be asked to do such work.
bool mayFuseNext(Module& module, FusedEpilogue::Kind kind);
bool sequenceFusesNext(const Container& container, FusedEpilogue::Kind kind);
/// In the backward pass of `container`, once it has gone back through `adder`, the child that it gave an addend.
Tensor gradAddendOf(const Module& container, Module& adder, const Tensor& gradOutput, const ClampedRange& range);

}  // namespace wick::nn
