// When a recurrence goes to cuDNN.
#pragma once

#include <cstdint>

namespace wick::gpu {

/// Each call packs the weights for cuDNN, which a short sequence does not repay.
constexpr int64_t kFewestStepsForCudnn = 4;
/// Up to this many recurrent weights, unroll.cu runs all steps in one kernel. Tests make it smaller.
inline int64_t fewestWeightsForCudnn = 1 << 18;
/// That kernel reads the weights for each sample, so above this batch it takes fewer in proportion.
constexpr int64_t kBatchThatCountsOnce = 128;

}  // namespace wick::gpu
