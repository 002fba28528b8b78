#pragma once

#include <wick/tensor/files.h>

namespace wick::nn {

/// A line for each pair of paths whose tensors share elements, and are given different values for them.
/// `given` has a tensor of the right shape for each of `own`.
std::string conflictsOfTied(const TensorMap& own, const TensorMap& given);

}  // namespace wick::nn
