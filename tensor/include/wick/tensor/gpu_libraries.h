// NVIDIA's libraries, which wick uses after setExperimentalGpuPaths(true). See docs/gpu-libraries.md.
#pragma once

#include <wick/export.h>

#include <string>

namespace wick {

/// Lets cuDNN use algorithms whose rounding varies from run to run, and Winograd's and FFT convolution. Off by default.
WICK_EXPORT void setAllowFastestAlgorithms(bool allow);

/// The version of cuDNN that this process can use, such as "9.19.0", or else "none: " and the reason.
WICK_EXPORT std::string cudnnDescription();

}  // namespace wick
