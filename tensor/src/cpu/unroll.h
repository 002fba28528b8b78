// The sizes at which the CPU's recurrences change their way of working.
#pragma once

#include <cstdint>

namespace wick {

/// Packing costs about as much as it saves in this many steps.
constexpr int64_t kFewestStepsToPack = 3;
/// Weights up to this size stay in every core's L2, so each thread can take samples of its own through all steps.
constexpr int64_t kMostBytesForEachCore = 512 << 10;
constexpr int64_t kFewestSamplesInPart = 4;

}  // namespace wick
