// For a whole network that goes on from call to call, as when it generates text.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Sets the option "remember" of every module in `net` that has one: attention, positions and the recurrent layers.
/// With false they also forget.
WICK_EXPORT void rememberAll(Module& net, bool on = true);
/// Makes every module in `net` start its next call afresh. Unlike `clearState`, it leaves a pending backward pass
/// alone.
WICK_EXPORT void forgetAll(Module& net);

}  // namespace wick::nn
