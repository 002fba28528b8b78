// Element-wise kernels, written once for vectors on the CPU and for scalars on a GPU. A formula's parameters are its
// inputs and then its constants. It returns its output, or `outputs(...)` if it has several.
//
// This file has no guard. It is included inside a namespace that defines WICK_FORMULA, the functions' attributes, and
// for its number type V the operators and: select, isNaN, abs, sqrt, exp, log, erfc, pow, sin, cos, tanh, laneByLane,
// flushDenormal, expOfNegative and expm1 (both for x <= 0), and log1p (for x from 0 to 1).

/// Declares a formula. Back ends call `apply` with arrays of inputs, constants and outputs.
#define WICK_APPLY(...)                                                                                         \
  template <class V>                                                                                            \
  WICK_FORMULA static void apply(const V* in, const V* constants, V* out) {                                     \
    applyAt(in, constants, out, decltype(positionsOf(&compute<V>))());                                          \
  }                                                                                                             \
  template <class V, size_t... Position>                                                                        \
  WICK_FORMULA static void applyAt(const V* in, const V* constants, V* out, std::index_sequence<Position...>) { \
    assign<kOutputs>(out, compute(argumentAt<Position, kInputs>(in, constants)...));                            \
  }                                                                                                             \
  template <class V>                                                                                            \
  WICK_FORMULA static auto compute(__VA_ARGS__)

template <int Position, int Inputs, class V>
WICK_FORMULA V argumentAt(const V* in, const V* constants) {
  return (Position < Inputs ? in : constants)[Position < Inputs ? Position : Position - Inputs];
}

template <class V, int Count>
struct Outputs {
  V values[Count];
};

template <class V, class... Others>
WICK_FORMULA Outputs<V, 1 + sizeof...(Others)> outputs(V first, Others... others) {
  return {{first, others...}};
}

template <int Count, class V>
WICK_FORMULA void assign(V* out, V result) {
  static_assert(Count == 1);
  *out = result;
}

template <int Count, int Position = 0, class V>
WICK_FORMULA void assign(V* out, const Outputs<V, Count>& results) {
  out[Position] = results.values[Position];
  if constexpr (Position + 1 < Count) assign<Count, Position + 1>(out, results);
}

template <class V>
WICK_FORMULA V larger(V a, V b) {
  return select(isNaN(a), a, select(a > b, a, b));
}

template <class V>
WICK_FORMULA V smaller(V a, V b) {
  return select(isNaN(a), a, select(a < b, a, b));
}

template <class V>
WICK_FORMULA V sigmoid(V x) {
  return V(1) / (V(1) + exp(-x));
}

template <class V>
WICK_FORMULA V elu(V x, V alpha) {
  return select(x > V(0), x, alpha * expm1(x));
}

constexpr double kSqrtOfHalf = 0.7071067811865476;

/// The standard normal distribution function.
template <class V>
WICK_FORMULA V normalShare(V x) {
  return V(0.5) * erfc(x * V(-kSqrtOfHalf));
}

/// Its approximation (1 + tanh(u)) / 2, which is sigmoid(2u), takes 2u = x * (a + b x²).
constexpr double kGELULinear = 2 * 0.7978845608028654;
constexpr double kGELUCubic = kGELULinear * 0.044715;

constexpr double kSELUScale = 1.0507009873554805;
constexpr double kSELUAlpha = 1.6732632423543772;

template <class V>
WICK_FORMULA V softPlus(V x) {
  return larger(x, V(0)) + log1p(expOfNegative(-abs(x)));
}

template <class V>
WICK_FORMULA V hardsigmoid(V x) {
  return smaller(larger(x + V(3), V(0)), V(6)) / V(6);
}

/// Σ (-x²)ⁿ / (n! (2n + 1)), from term `N` on. For |x| < 1, eighteen terms are exact in Float64.
template <int N, class V>
WICK_FORMULA V erfSeries(V square) {
  if constexpr (N == 17) {
    return V(1.0 / (2 * N + 1));
  } else {
    return V(1.0 / (2 * N + 1)) - square * V(1.0 / (N + 1)) * erfSeries<N + 1>(square);
  }
}

/// Whether x is negative or -0.
template <class V>
WICK_FORMULA auto hasSignBit(V x) {
  return x + V(1) / x < V(0);
}

// clang-format off
struct AddScaled : OnNumbers<2> { WICK_APPLY(V a, V b, V scale) { return a + scale * b; } };
struct Multiply : OnNumbers<2> { WICK_APPLY(V a, V b) { return a * b; } };
struct MultiplyAdd : OnFloats<3> { WICK_APPLY(V a, V b, V c) { return a * b + c; } };
struct Divide : OnFloats<2> { WICK_APPLY(V a, V b) { return a / b; } };
struct Affine : OnNumbers<1> { WICK_APPLY(V x, V scale, V shift) { return x * scale + shift; } };
struct Maximum : OnNumbers<2> { WICK_APPLY(V a, V b) { return larger(a, b); } };
struct Minimum : OnNumbers<2> { WICK_APPLY(V a, V b) { return smaller(a, b); } };
struct Clamp : OnNumbers<1> { WICK_APPLY(V x, V low, V high) { return smaller(larger(x, low), high); } };
struct Where : OnNumbers<3> { WICK_APPLY(V condition, V a, V b) { return select(condition == V(0), b, a); } };

struct Equal : OnNumbers<2> { WICK_APPLY(V a, V b) { return select(a == b, V(1), V(0)); } };
struct NotEqual : OnNumbers<2> { WICK_APPLY(V a, V b) { return select(a == b, V(0), V(1)); } };
struct Less : OnNumbers<2> { WICK_APPLY(V a, V b) { return select(a < b, V(1), V(0)); } };
struct LessEqual : OnNumbers<2> { WICK_APPLY(V a, V b) { return select(a < b, V(1), select(a == b, V(1), V(0))); } };

struct Abs : OnNumbers<1> { WICK_APPLY(V x) { return abs(x); } };
struct Sign : OnNumbers<1> { WICK_APPLY(V x) { return select(x > V(0), V(1), select(x < V(0), V(-1), x)); } };
struct Sqrt : OnFloats<1> { WICK_APPLY(V x) { return sqrt(x); } };
struct Exp : OnFloats<1> { WICK_APPLY(V x) { return exp(x); } };
struct Log : OnFloats<1> { WICK_APPLY(V x) { return log(x); } };
struct Power : OnFloats<1> { WICK_APPLY(V x, V exponent) { return pow(x, exponent); } };
struct Sin : OnFloats<1> { WICK_APPLY(V x) { return sin(x); } };
struct Cos : OnFloats<1> { WICK_APPLY(V x) { return cos(x); } };
struct FiniteOrZero : OnFloats<1> { WICK_APPLY(V x) { return select(isNaN(x - x), V(0), x); } };

// Activations. A backward formula takes the function's result y or its input x, and then dy, the gradient of y.
struct Tanh : OnFloats<1> { WICK_APPLY(V x) { return tanh(x); } };
struct TanhBackward : OnFloats<2> { WICK_APPLY(V y, V dy) { return dy * (V(1) - y * y); } };
struct Sigmoid : OnFloats<1> { WICK_APPLY(V x) { return sigmoid(x); } };
struct SigmoidBackward : OnFloats<2> { WICK_APPLY(V y, V dy) { return dy * y * (V(1) - y); } };
struct ReLU : OnNumbers<1> { WICK_APPLY(V x) { return select(x < V(0), V(0), x); } };
struct ReLUBackward : OnFloats<2> { WICK_APPLY(V y, V dy) { return select(y == V(0), V(0), dy); } };
struct ELU : OnFloats<1> { WICK_APPLY(V x, V alpha) { return elu(x, alpha); } };
struct ELUBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V alpha) { return select(x > V(0), dy, dy * alpha * exp(x)); } };
struct SELU : OnFloats<1> { WICK_APPLY(V x) { return V(kSELUScale) * elu(x, V(kSELUAlpha)); } };
struct SELUBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { return dy * V(kSELUScale) * select(x > V(0), V(1), V(kSELUAlpha) * exp(x)); } };
struct LeakyReLU : OnFloats<1> { WICK_APPLY(V x, V slope) { return select(x > V(0), x, x * slope); } };
struct LeakyReLUBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V slope) { return select(x > V(0), dy, dy * slope); } };
/// The same with a tensor of slopes.
struct Rectify : OnFloats<2> { WICK_APPLY(V x, V slope) { return LeakyReLU::compute(x, slope); } };
struct RectifyBackward : OnFloats<3> { WICK_APPLY(V x, V dy, V slope) { return LeakyReLUBackward::compute(x, dy, slope); } };
struct Threshold : OnFloats<1> { WICK_APPLY(V x, V threshold, V value) { return select(x > threshold, x, select(isNaN(x), x, value)); } };
struct ThresholdBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V threshold) { return select(x > threshold, dy, V(0)); } };
struct ClampBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V low, V high) { return select(x > low, select(x < high, dy, V(0)), V(0)); } };
struct HardShrink : OnFloats<1> { WICK_APPLY(V x, V lambda) { return select(abs(x) > lambda, x, x * V(0)); } };
struct SoftShrink : OnFloats<1> { WICK_APPLY(V x, V lambda) { return x - smaller(larger(x, -lambda), lambda); } };
struct ShrinkBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V lambda) { return select(abs(x) > lambda, dy, V(0)); } };
struct TanhShrink : OnFloats<1> { WICK_APPLY(V x) { return x - tanh(x); } };
struct TanhShrinkBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { const V t = tanh(x); return dy * t * t; } };
struct SoftPlus : OnFloats<1> { WICK_APPLY(V x, V beta) { return softPlus(x * beta) / beta; } };
struct SoftPlusBackward : OnFloats<2> { WICK_APPLY(V x, V dy, V beta) { return dy * sigmoid(x * beta); } };
struct SoftSign : OnFloats<1> { WICK_APPLY(V x) { return x / (V(1) + abs(x)); } };
struct SoftSignBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { const V d = V(1) + abs(x); return dy / d / d; } };
struct SiLU : OnFloats<1> { WICK_APPLY(V x) { return x * sigmoid(x); } };
struct SiLUBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { const V s = sigmoid(x); return dy * s * (V(1) + x * (V(1) - s)); } };
struct Hardsigmoid : OnFloats<1> { WICK_APPLY(V x) { return hardsigmoid(x); } };
struct HardsigmoidBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { return select(abs(x) < V(3), dy / V(6), V(0)); } };
struct Hardswish : OnFloats<1> { WICK_APPLY(V x) { return x * hardsigmoid(x); } };
struct HardswishBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { return select(abs(x) < V(3), dy * (x / V(3) + V(0.5)), select(x < V(0), V(0), dy)); } };
struct Mish : OnFloats<1> { WICK_APPLY(V x) { return x * tanh(softPlus(x)); } };
struct MishBackward : OnFloats<2> { WICK_APPLY(V x, V dy) { const V t = tanh(softPlus(x)); return dy * (t + x * sigmoid(x) * (V(1) - t * t)); } };
struct GELU : OnFloats<1> { WICK_APPLY(V x) { return x * normalShare(x); } };
struct TanhGELU : OnFloats<1> { WICK_APPLY(V x) { return x * sigmoid(x * (V(kGELULinear) + V(kGELUCubic) * x * x)); } };

// The passes of a softmax. `largest` and `total` are the row's.
struct ExpOfDifference : OnFloats<2> { WICK_APPLY(V x, V largest) { return exp(x - largest); } };
struct LogSoftmax : OnFloats<3> { WICK_APPLY(V x, V largest, V total) { return x - largest - log(total); } };
struct SoftmaxBackward : OnFloats<3> { WICK_APPLY(V y, V dy, V total) { return y * (dy - total); } };
struct LogSoftmaxBackward : OnFloats<3> { WICK_APPLY(V y, V dy, V total) { return dy - exp(y) * total; } };

struct NormalizationScale : OnFloats<2> { WICK_APPLY(V variance, V weight, V eps) { return weight / sqrt(variance + eps); } };
/// The mean goes first: folded into the bias it would cancel the digits that matter.
struct Normalize : OnFloats<4> { WICK_APPLY(V x, V mean, V scale, V bias) { return (x - mean) * scale + bias; } };
// clang-format on

struct Log1p : OnFloats<1> {
  WICK_APPLY(V x) {
    // Rounding 1 + x changes x to `kept`. The ratio of the two puts back what the logarithm lost by that.
    const V sum = V(1) + x;
    const V kept = sum - V(1);
    return select(sum == V(1), x, log(sum) * select(kept == x, V(1), x / kept));
  }
};

struct Expm1 : OnFloats<1> {
  WICK_APPLY(V x) {
    const V ofNegative = expm1(-abs(x));
    return select(x == V(0), x, select(x > V(0), -ofNegative * exp(x), ofNegative));
  }
};

struct Erf : OnFloats<1> {
  WICK_APPLY(V x) {
    // Near 0, 1 - erfc(x) has lost its digits.
    return select(abs(x) < V(1), x * V(1.1283791670955126) * erfSeries<0>(x * x), V(1) - erfc(x));
  }
};

struct Atan2 : OnFloats<2> {
  WICK_APPLY(V y, V x) {
    const V pi(3.141592653589793);
    // Two zeros and two infinities have no quotient.
    const V slope = select(abs(y) == abs(x), select(y == V(0), V(0), V(1)), abs(y / x));
    const V acute = laneByLane(slope, [](auto lane) { return std::atan(lane); });
    const V angle = select(hasSignBit(x), pi - acute, acute);
    return select(hasSignBit(y), -angle, angle);
  }
};

struct GELUBackward : OnFloats<2> {
  WICK_APPLY(V x, V dy) {
    const V z = x * V(-kSqrtOfHalf);  // as in normalShare, so that the compiler takes one exponential for both
    return dy * (normalShare(x) + x * V(0.3989422804014327) * expOfNegative(-z * z));
  }
};

struct TanhGELUBackward : OnFloats<2> {
  WICK_APPLY(V x, V dy) {
    const V z = smaller(larger(x, V(-100)), V(100));  // flat beyond, where the square could overflow
    const V s = sigmoid(z * (V(kGELULinear) + V(kGELUCubic) * z * z));
    return dy * s * (V(1) + z * (V(1) - s) * (V(kGELULinear) + V(3 * kGELUCubic) * z * z));
  }
};

/// The factors of NormalizeBackward, and the weight's gradient. `sumOfProducts` is Σ dy * (x - mean), and `share` is
/// 1 / count or, for fixed moments, 0.
struct NormalizationSlopes : OnFloats<4, 4> {
  WICK_APPLY(V variance, V weight, V sumOfDy, V sumOfProducts, V eps, V share) {
    const V inverse = V(1) / sqrt(variance + eps);
    const V scale = weight * inverse;
    const V gradWeight = sumOfProducts * inverse;
    const V ofDeviation = select(share == V(0), V(0), -scale * inverse * gradWeight * share);
    const V constant = select(share == V(0), V(0), -scale * sumOfDy * share);
    return outputs(scale, ofDeviation, constant, gradWeight);
  }
};

struct NormalizeBackward : OnFloats<6> {
  WICK_APPLY(V x, V mean, V dy, V scale, V ofDeviation, V constant) {
    return dy * scale + (x - mean) * ofDeviation + constant;
  }
};

struct NormalizeClamped : OnFloats<4> {
  WICK_APPLY(V x, V mean, V scale, V bias, V low, V high) {
    return Clamp::compute(Normalize::compute(x, mean, scale, bias), low, high);
  }
};

struct NormalizeClampedBackward : OnFloats<7> {
  WICK_APPLY(V x, V mean, V dy, V scale, V ofDeviation, V constant, V bias, V low, V high) {
    const V passed = ClampBackward::compute(Normalize::compute(x, mean, scale, bias), dy, low, high);
    return NormalizeBackward::compute(x, mean, passed, scale, ofDeviation, constant);
  }
};

struct NormalizeSumClamped : OnFloats<5> {
  WICK_APPLY(V x, V mean, V scale, V bias, V addend, V low, V high) {
    return Clamp::compute(Normalize::compute(x, mean, scale, bias) + addend, low, high);
  }
};

/// Turns the point (a, b) through an angle. `direction` is 1, or -1 to turn back.
struct Rotate : OnFloats<4, 2> {
  WICK_APPLY(V a, V b, V cosine, V sine, V direction) {
    sine = sine * direction;
    return outputs(a * cosine - b * sine, b * cosine + a * sine);
  }
};

// One step of each recurrent cell. A name that starts with z is a gate's input, before its activation.

struct LLTMForward : OnFloats<4, 5> {
  WICK_APPLY(V zInput, V zOutput, V zCandidate, V oldCell) {
    const V inputGate = sigmoid(zInput);
    const V outputGate = sigmoid(zOutput);
    const V candidate = elu(zCandidate, V(1));
    const V newCell = oldCell + candidate * inputGate;
    const V newH = tanh(newCell) * outputGate;
    return outputs(inputGate, outputGate, candidate, newCell, newH);
  }
};

struct LLTMBackward : OnFloats<6, 4> {
  WICK_APPLY(V inputGate, V outputGate, V candidate, V newCell, V gradNewH, V gradNewCell) {
    const V squashed = tanh(newCell);
    const V gradOldCell = gradNewCell + gradNewH * outputGate * (V(1) - squashed * squashed);
    const V gradZInput = gradOldCell * (candidate * (inputGate * (V(1) - inputGate)));
    const V gradZOutput = gradNewH * squashed * outputGate * (V(1) - outputGate);
    // Where zCandidate <= 0, its exponential is candidate + 1: none is taken, so none can overflow.
    const V gradZCandidate = gradOldCell * inputGate * select(candidate > V(0), V(1), candidate + V(1));
    return outputs(gradZInput, gradZOutput, gradZCandidate, gradOldCell);
  }
};

struct LSTMForward : OnFloats<5, 6> {
  WICK_APPLY(V zInput, V zForget, V zCandidate, V zOutput, V oldCell) {
    const V inputGate = sigmoid(zInput);
    const V forgetGate = sigmoid(zForget);
    const V candidate = tanh(zCandidate);
    const V outputGate = sigmoid(zOutput);
    const V newCell = forgetGate * oldCell + inputGate * candidate;
    const V newH = outputGate * tanh(newCell);
    return outputs(inputGate, forgetGate, candidate, outputGate, newCell, newH);
  }
};

struct LSTMBackward : OnFloats<8, 5> {
  WICK_APPLY(V inputGate, V forgetGate, V candidate, V outputGate, V oldCell, V newCell, V gradNewH, V gradNewCell) {
    const V squashed = tanh(newCell);
    const V gradCell = gradNewCell + gradNewH * outputGate * (V(1) - squashed * squashed);
    const V gradZInput = gradCell * candidate * inputGate * (V(1) - inputGate);
    const V gradZForget = gradCell * oldCell * forgetGate * (V(1) - forgetGate);
    const V gradZCandidate = gradCell * inputGate * (V(1) - candidate * candidate);
    const V gradZOutput = gradNewH * squashed * outputGate * (V(1) - outputGate);
    const V gradOldCell = flushDenormal(gradCell * forgetGate);
    return outputs(gradZInput, gradZForget, gradZCandidate, gradZOutput, gradOldCell);
  }
};

/// Each gate has one projection of the input x and one of the state h.
struct GRUForward : OnFloats<7, 4> {
  WICK_APPLY(V xReset, V xUpdate, V xCandidate, V hReset, V hUpdate, V hCandidate, V oldH) {
    const V resetGate = sigmoid(xReset + hReset);
    const V updateGate = sigmoid(xUpdate + hUpdate);
    const V candidate = tanh(xCandidate + resetGate * hCandidate);
    const V newH = candidate + updateGate * (oldH - candidate);
    return outputs(resetGate, updateGate, candidate, newH);
  }
};

/// The gradient of the new h comes in two terms. The outputs are the gradients of the six projections, and the one that
/// reaches the old h directly.
struct GRUBackward : OnFloats<7, 7> {
  WICK_APPLY(V resetGate, V updateGate, V candidate, V hCandidate, V oldH, V gradOutput, V carried) {
    const V gradNewH = gradOutput + carried;
    const V gradCandidate = gradNewH * (V(1) - updateGate) * (V(1) - candidate * candidate);
    const V gradReset = gradCandidate * hCandidate * resetGate * (V(1) - resetGate);
    const V gradUpdate = gradNewH * (oldH - candidate) * updateGate * (V(1) - updateGate);
    const V gradOldH = flushDenormal(gradNewH * updateGate);
    return outputs(gradReset, gradUpdate, gradCandidate, gradReset, gradUpdate, gradCandidate * resetGate, gradOldH);
  }
};

#include "portable/update_formulas-inl.h"

#undef WICK_APPLY

/// Calls `body` with a value of the formula's struct.
template <class Body>
void withFormula(Formula formula, const Body& body) {
  switch (formula) {
#define WICK_CASE(Name) \
  case Formula::Name: return body(Name{});
    WICK_FORMULAS(WICK_CASE)
#undef WICK_CASE
  }
}
