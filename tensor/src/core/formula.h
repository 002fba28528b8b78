// The list of element-wise kernels. formulas-inl.h defines each once, for every back end.
#pragma once

#include "core/update_formulas.h"

#include <array>
#include <utility>

// clang-format off
#define WICK_FORMULAS(X) \
  X(AddScaled) X(Multiply) X(Divide) X(Affine) X(Maximum) X(Minimum) X(Clamp) X(Where) \
  X(Equal) X(NotEqual) X(Less) X(LessEqual) X(Abs) X(Sign) X(Sqrt) X(Exp) X(Log) X(Power) X(Sin) X(Cos) \
  X(Tanh) X(TanhBackward) X(Sigmoid) X(SigmoidBackward) X(ReLU) X(ReLUBackward) X(ELU) X(ELUBackward) \
  X(LeakyReLU) X(LeakyReLUBackward) X(Rectify) X(RectifyBackward) X(Threshold) X(ThresholdBackward) X(ClampBackward) \
  X(HardShrink) X(SoftShrink) X(ShrinkBackward) X(TanhShrink) X(TanhShrinkBackward) X(SoftPlus) X(SoftPlusBackward) \
  X(SoftSign) X(SoftSignBackward) X(GELU) X(GELUBackward) X(TanhGELU) X(TanhGELUBackward) X(SiLU) X(SiLUBackward) \
  X(Hardswish) X(HardswishBackward) X(Hardsigmoid) X(HardsigmoidBackward) X(Mish) X(MishBackward) \
  X(SELU) X(SELUBackward) X(Log1p) X(Expm1) X(Erf) X(Atan2) X(FiniteOrZero) \
  X(ExpOfDifference) X(LogSoftmax) X(SoftmaxBackward) X(LogSoftmaxBackward) \
  X(NormalizationScale) X(Normalize) X(NormalizationSlopes) X(NormalizeBackward) \
  X(NormalizeClamped) X(NormalizeClampedBackward) X(NormalizeSumClamped) X(MultiplyAdd) X(Rotate) \
  X(LLTMForward) X(LLTMBackward) X(LSTMForward) X(LSTMBackward) X(GRUForward) X(GRUBackward) \
  WICK_UPDATE_FORMULAS(X)
// clang-format on

namespace wick {

enum class Formula {
#define WICK_ENUMERATE(Name) Name,
  WICK_FORMULAS(WICK_ENUMERATE)
#undef WICK_ENUMERATE
};

/// The most inputs and outputs, together, of one formula.
constexpr int kMostOperands = 14;

/// A formula's scalar arguments.
constexpr int kMostConstants = 8;
using Constants = std::array<double, kMostConstants>;

template <int Inputs, int Outputs = 1>
struct OnFloats {
  static_assert(Inputs + Outputs <= kMostOperands);
  static constexpr int kInputs = Inputs;
  static constexpr int kOutputs = Outputs;
  static constexpr bool kTakesIntegers = false;
};

template <int Inputs>
struct OnNumbers : OnFloats<Inputs> {
  static constexpr bool kTakesIntegers = true;
};

/// The positions of a function's parameters.
template <class Result, class... Parameters>
std::index_sequence_for<Parameters...> positionsOf(Result (*function)(Parameters...));

}  // namespace wick
