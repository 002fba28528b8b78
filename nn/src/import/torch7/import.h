#pragma once

#include "import/stored_model.h"

#include <wick/detail/torch7.h>

namespace wick::nn::torch7 {

/// A description takes two levels of JSON for each.
constexpr int kDeepestModule = 100;

/// The network in a Torch7 file, in wick's terms. It reads from `file`, which must outlive it.
StoredModel importModel(const wick::detail::torch7::File& file);

}  // namespace wick::nn::torch7
