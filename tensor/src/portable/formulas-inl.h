// Element-wise kernels, written once for vectors on the CPU and for scalars on a GPU. Each reads inputs `x` and
// constants `k`, and writes outputs `y`.
//
// This file has no guard. It is included inside a namespace that defines WICK_FORMULA, the functions' attributes, and
// for its number type V the operators and: select, isNaN, abs, sqrt, exp, expOfNegative, expm1, log, log1p, erfc,
// pow, sin, cos, tanh and flushDenormal.

#define WICK_APPLY   \
  template <class V> \
  WICK_FORMULA static void apply(const V* x, [[maybe_unused]] const V* k, V* y)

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

// clang-format off
struct AddScaled : OnNumbers<2> { WICK_APPLY { y[0] = x[0] + k[0] * x[1]; } };
struct Multiply : OnNumbers<2> { WICK_APPLY { y[0] = x[0] * x[1]; } };
struct MultiplyAdd : OnFloats<3> { WICK_APPLY { y[0] = x[0] * x[1] + x[2]; } };
struct Divide : OnFloats<2> { WICK_APPLY { y[0] = x[0] / x[1]; } };
struct Affine : OnNumbers<1> { WICK_APPLY { y[0] = x[0] * k[0] + k[1]; } };
struct Maximum : OnNumbers<2> { WICK_APPLY { y[0] = larger(x[0], x[1]); } };
struct Minimum : OnNumbers<2> { WICK_APPLY { y[0] = smaller(x[0], x[1]); } };
struct Clamp : OnNumbers<1> { WICK_APPLY { y[0] = smaller(larger(x[0], k[0]), k[1]); } };
struct Where : OnNumbers<3> { WICK_APPLY { y[0] = select(x[0] == V(0), x[2], x[1]); } };

struct Equal : OnNumbers<2> { WICK_APPLY { y[0] = select(x[0] == x[1], V(1), V(0)); } };
struct NotEqual : OnNumbers<2> { WICK_APPLY { y[0] = select(x[0] == x[1], V(0), V(1)); } };
struct Less : OnNumbers<2> { WICK_APPLY { y[0] = select(x[0] < x[1], V(1), V(0)); } };
struct LessEqual : OnNumbers<2> { WICK_APPLY { y[0] = select(x[0] < x[1], V(1), select(x[0] == x[1], V(1), V(0))); } };

struct Abs : OnNumbers<1> { WICK_APPLY { y[0] = abs(x[0]); } };
struct Sign : OnNumbers<1> { WICK_APPLY { y[0] = select(x[0] > V(0), V(1), select(x[0] < V(0), V(-1), x[0])); } };
struct Sqrt : OnFloats<1> { WICK_APPLY { y[0] = sqrt(x[0]); } };
struct Exp : OnFloats<1> { WICK_APPLY { y[0] = exp(x[0]); } };
struct Log : OnFloats<1> { WICK_APPLY { y[0] = log(x[0]); } };
struct Power : OnFloats<1> { WICK_APPLY { y[0] = pow(x[0], k[0]); } };
struct Sin : OnFloats<1> { WICK_APPLY { y[0] = sin(x[0]); } };
struct Cos : OnFloats<1> { WICK_APPLY { y[0] = cos(x[0]); } };

// These backward formulas take the function's result, then the gradient of that result.
struct Tanh : OnFloats<1> { WICK_APPLY { y[0] = tanh(x[0]); } };
struct TanhBackward : OnFloats<2> { WICK_APPLY { y[0] = x[1] * (V(1) - x[0] * x[0]); } };
struct Sigmoid : OnFloats<1> { WICK_APPLY { y[0] = sigmoid(x[0]); } };
struct SigmoidBackward : OnFloats<2> { WICK_APPLY { y[0] = x[1] * x[0] * (V(1) - x[0]); } };
struct ReLU : OnNumbers<1> { WICK_APPLY { y[0] = select(x[0] < V(0), V(0), x[0]); } };
struct ReLUBackward : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] == V(0), V(0), x[1]); } };

// These take the function's input, then that gradient.
struct ELU : OnFloats<1> { WICK_APPLY { y[0] = elu(x[0], k[0]); } };
struct ELUBackward : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] > V(0), x[1], x[1] * k[0] * exp(x[0])); } };
struct LeakyReLU : OnFloats<1> { WICK_APPLY { y[0] = select(x[0] > V(0), x[0], x[0] * k[0]); } };
struct LeakyReLUBackward : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] > V(0), x[1], x[1] * k[0]); } };
/// The same with a tensor of slopes, which comes last.
struct Rectify : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] > V(0), x[0], x[0] * x[1]); } };
struct RectifyBackward : OnFloats<3> { WICK_APPLY { y[0] = select(x[0] > V(0), x[1], x[1] * x[2]); } };
struct Threshold : OnFloats<1> { WICK_APPLY { y[0] = select(x[0] > k[0], x[0], select(isNaN(x[0]), x[0], k[1])); } };
struct ThresholdBackward : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] > k[0], x[1], V(0)); } };
struct ClampBackward : OnFloats<2> { WICK_APPLY { y[0] = select(x[0] > k[0], select(x[0] < k[1], x[1], V(0)), V(0)); } };
struct HardShrink : OnFloats<1> { WICK_APPLY { y[0] = select(abs(x[0]) > k[0], x[0], x[0] * V(0)); } };
struct SoftShrink : OnFloats<1> { WICK_APPLY { y[0] = x[0] - smaller(larger(x[0], -k[0]), k[0]); } };
struct ShrinkBackward : OnFloats<2> { WICK_APPLY { y[0] = select(abs(x[0]) > k[0], x[1], V(0)); } };
struct TanhShrink : OnFloats<1> { WICK_APPLY { y[0] = x[0] - tanh(x[0]); } };
struct TanhShrinkBackward : OnFloats<2> { WICK_APPLY { const V t = tanh(x[0]); y[0] = x[1] * t * t; } };
struct SoftPlus : OnFloats<1> { WICK_APPLY { const V z = x[0] * k[0]; y[0] = (larger(z, V(0)) + log1p(expOfNegative(-abs(z)))) / k[0]; } };
struct SoftPlusBackward : OnFloats<2> { WICK_APPLY { y[0] = x[1] * sigmoid(x[0] * k[0]); } };
struct SoftSign : OnFloats<1> { WICK_APPLY { y[0] = x[0] / (V(1) + abs(x[0])); } };
struct SoftSignBackward : OnFloats<2> { WICK_APPLY { const V d = V(1) + abs(x[0]); y[0] = x[1] / d / d; } };
struct SiLU : OnFloats<1> { WICK_APPLY { y[0] = x[0] * sigmoid(x[0]); } };
struct SiLUBackward : OnFloats<2> { WICK_APPLY { const V s = sigmoid(x[0]); y[0] = x[1] * s * (V(1) + x[0] * (V(1) - s)); } };
struct GELU : OnFloats<1> { WICK_APPLY { y[0] = x[0] * normalShare(x[0]); } };
struct TanhGELU : OnFloats<1> { WICK_APPLY { y[0] = x[0] * sigmoid(x[0] * (V(kGELULinear) + V(kGELUCubic) * x[0] * x[0])); } };

// The passes of a softmax. After the elements come the row's maximum and sum, or the gradient and its sum.
struct ExpOfDifference : OnFloats<2> { WICK_APPLY { y[0] = exp(x[0] - x[1]); } };
struct LogSoftmax : OnFloats<3> { WICK_APPLY { y[0] = x[0] - x[1] - log(x[2]); } };
struct SoftmaxBackward : OnFloats<3> { WICK_APPLY { y[0] = x[0] * (x[1] - x[2]); } };
struct LogSoftmaxBackward : OnFloats<3> { WICK_APPLY { y[0] = x[1] - exp(x[0]) * x[2]; } };

/// x: variance, weight. k: eps.
struct NormalizationScale : OnFloats<2> { WICK_APPLY { y[0] = x[1] / sqrt(x[0] + k[0]); } };
/// x: input, mean, scale, bias. The mean goes first: folded into the bias it would cancel the digits that matter.
struct Normalize : OnFloats<4> { WICK_APPLY { y[0] = (x[0] - x[1]) * x[2] + x[3]; } };
/// x: input, mean, the gradient dy, and the three results of NormalizationSlopes.
struct NormalizeBackward : OnFloats<6> { WICK_APPLY { y[0] = x[2] * x[3] + (x[0] - x[1]) * x[4] + x[5]; } };
// clang-format on

/// Normalize, then ReLU.
struct NormalizeRectified : OnFloats<4> {
  WICK_APPLY {
    const V z = (x[0] - x[1]) * x[2] + x[3];
    y[0] = select(z < V(0), V(0), z);
  }
};

/// As NormalizeBackward, whose first slope is the scale, and then the bias.
struct NormalizeRectifiedBackward : OnFloats<7> {
  WICK_APPLY {
    const V deviation = x[0] - x[1];
    y[0] = select(deviation * x[3] + x[6] > V(0), x[2], V(0)) * x[3] + deviation * x[4] + x[5];
  }
};

struct GELUBackward : OnFloats<2> {
  WICK_APPLY {
    const V z = x[0] * V(-kSqrtOfHalf);  // as in normalShare, so that the compiler takes one exponential for both
    y[0] = x[1] * (normalShare(x[0]) + x[0] * V(0.3989422804014327) * expOfNegative(-z * z));
  }
};

struct TanhGELUBackward : OnFloats<2> {
  WICK_APPLY {
    const V z = smaller(larger(x[0], V(-100)), V(100));  // flat beyond, where the square could overflow
    const V s = sigmoid(z * (V(kGELULinear) + V(kGELUCubic) * z * z));
    y[0] = x[1] * s * (V(1) + z * (V(1) - s) * (V(kGELULinear) + V(3 * kGELUCubic) * z * z));
  }
};

/// x: variance, weight, Σ dy, Σ dy * (input - mean). k: eps, and 1 / count or, for fixed moments, 0.
/// y: the input gradient's factor of dy, its factor of input - mean and its constant term; the weight's gradient.
struct NormalizationSlopes : OnFloats<4, 4> {
  WICK_APPLY {
    const V inverse = V(1) / sqrt(x[0] + k[0]);
    y[0] = x[1] * inverse;
    y[3] = x[3] * inverse;
    y[1] = select(k[1] == V(0), V(0), -y[0] * inverse * y[3] * k[1]);
    y[2] = select(k[1] == V(0), V(0), -y[0] * x[2] * k[1]);
  }
};

/// x: zi, zo, zg, c. y: i, o, g, c', h'.
struct LLTMForward : OnFloats<4, 5> {
  WICK_APPLY {
    y[0] = sigmoid(x[0]);
    y[1] = sigmoid(x[1]);
    y[2] = elu(x[2], V(1));
    y[3] = x[3] + y[2] * y[0];
    y[4] = tanh(y[3]) * y[1];
  }
};

/// x: i, o, g, c', and the gradients of h' and c'. y: the gradients of zi, zo, zg and c.
struct LLTMBackward : OnFloats<6, 4> {
  WICK_APPLY {
    const V i = x[0];
    const V o = x[1];
    const V g = x[2];
    const V squashed = tanh(x[3]);
    const V gradCell = x[5] + x[4] * o * (V(1) - squashed * squashed);
    y[0] = gradCell * (g * (i * (V(1) - i)));
    y[1] = x[4] * squashed * o * (V(1) - o);
    // Where zg <= 0, exp(zg) is g + 1: no exponential is taken, so none can overflow.
    y[2] = gradCell * i * select(g > V(0), V(1), g + V(1));
    y[3] = gradCell;
  }
};

/// x: zi, zf, zg, zo, c. y: i, f, g, o, c', h'.
struct LSTMForward : OnFloats<5, 6> {
  WICK_APPLY {
    y[0] = sigmoid(x[0]);
    y[1] = sigmoid(x[1]);
    y[2] = tanh(x[2]);
    y[3] = sigmoid(x[3]);
    y[4] = y[1] * x[4] + y[0] * y[2];
    y[5] = y[3] * tanh(y[4]);
  }
};

/// x: i, f, g, o, c, c', and the gradients of h' and c'. y: the gradients of zi, zf, zg, zo and c.
struct LSTMBackward : OnFloats<8, 5> {
  WICK_APPLY {
    const V squashed = tanh(x[5]);
    const V gradCell = x[7] + x[6] * x[3] * (V(1) - squashed * squashed);
    y[0] = gradCell * x[2] * x[0] * (V(1) - x[0]);
    y[1] = gradCell * x[4] * x[1] * (V(1) - x[1]);
    y[2] = gradCell * x[0] * (V(1) - x[2] * x[2]);
    y[3] = x[6] * squashed * x[3] * (V(1) - x[3]);
    y[4] = flushDenormal(gradCell * x[1]);
  }
};

/// x: the input's three projections, the state's three, and h. y: r, z, n, h'.
struct GRUForward : OnFloats<7, 4> {
  WICK_APPLY {
    y[0] = sigmoid(x[0] + x[3]);
    y[1] = sigmoid(x[1] + x[4]);
    y[2] = tanh(x[2] + y[0] * x[5]);
    y[3] = y[2] + y[1] * (x[6] - y[2]);
  }
};

/// x: r, z, n, the state's third projection, h, and two terms of the gradient of h'.
/// y: the gradients of the input's three projections and of the state's three, and that which reaches h directly.
struct GRUBackward : OnFloats<7, 7> {
  WICK_APPLY {
    const V dh = x[5] + x[6];
    y[2] = dh * (V(1) - x[1]) * (V(1) - x[2] * x[2]);
    y[0] = y[3] = y[2] * x[3] * x[0] * (V(1) - x[0]);
    y[1] = y[4] = dh * (x[4] - x[2]) * x[1] * (V(1) - x[1]);
    y[5] = y[2] * x[0];
    y[6] = flushDenormal(dh * x[1]);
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
