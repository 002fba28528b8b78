// Mixed precision: activations and products in BFloat16, and everything that is learned or saved in Float32.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

struct MixedPrecisionOptions {
  /// `forward` returns its result as the last layer made it, which may be BFloat16. Every criterion takes that, and
  /// large scores need a third of the memory. `predict` and the tape still give Float32.
  bool bfloat16Output = false;
};

/// Turns mixed precision on for this module and those now inside it. The network still takes and gives Float32, and
/// its parameters, gradients and buffers stay Float32. Copies inherit the setting, and files do not hold it. Throws if
/// a parameter is not Float32.
WICK_EXPORT void enableMixedPrecision(Module& module, const MixedPrecisionOptions& options = {});
/// Turns it off again: for a whole network, or for a part that must compute in Float32.
WICK_EXPORT void disableMixedPrecision(Module& module);
WICK_EXPORT bool usesMixedPrecision(const Module& module);

}  // namespace wick::nn
