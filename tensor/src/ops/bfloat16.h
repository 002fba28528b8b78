// Operations on BFloat16 activations. Where a back end has no kernel for them, they run in Float32 between conversions.
#pragma once

#include "core/backend.h"

#include <wick/detail/bfloat16.h>

namespace wick {

inline bool needsWidening(const Tensor& x, Kernel kernel) {
  return isBFloat16(x) && !backendOf(x).takesBFloat16(kernel);
}

/// Whether `x` is BFloat16, and inside a scope in which the public operations take that.
inline bool computesInBFloat16(const Tensor& x) { return isBFloat16(x) && detail::BFloat16Scope::current() != nullptr; }

/// As requireFloats, but the activations may all be BFloat16, and then the parameters are Float32.
void requireActivations(const char* operation, std::initializer_list<const Tensor*> activations,
                        std::initializer_list<const Tensor*> parameters = {});
/// As requireFloats, but inside a BFloat16Scope each operand may be BFloat16 or Float32.
void requireFloatsOrMixed(const char* operation, std::initializer_list<const Tensor*> operands);

inline bool anyIsBFloat16(Operands operands) {
  for (const Tensor* operand : operands) {
    if (isBFloat16(*operand)) return true;
  }
  return false;
}

/// Runs a formula in Float32 arithmetic, on operands of which some are BFloat16.
void mapMixed(Formula formula, Operands operands, const Constants& constants);

}  // namespace wick
