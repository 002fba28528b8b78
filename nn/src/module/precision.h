// The conversions around a layer's passes in mixed precision.
#pragma once

#include "module/adapter.h"
#include "module/call.h"

namespace wick::nn {

/// A forward pass as the layer itself saw it.
struct MixedPass {
  BFloat16Use use;
  Value input;
  Value output;
};

inline bool callerTakesBFloat16(const Call& call) { return call.caller != nullptr && call.caller->takesBFloat16; }
inline bool meetsMixedPrecision(const Call& call) {
  return coreOf(call.module).mixedPrecision || callerTakesBFloat16(call);
}

/// Each tensor as BFloat16 or Float32, like its counterpart. What does not fit `model` is left for the caller to
/// report.
Value withDTypesOf(const Value& model, const Value& gradient);

/// Gives the layer the dtypes that it takes, and its caller those that the caller takes.
Value forwardMixed(Call& call, const Value& input, std::shared_ptr<MixedPass>& record,
                   Continuation<const Value&> forward);
/// Gives each gradient the dtype of the tensor that it belongs to.
Value backwardMixed(Call& call, const Value& input, const Value& gradOutput, const MixedPass& record,
                    Continuation<const Value&, const Value&> backward);

}  // namespace wick::nn
