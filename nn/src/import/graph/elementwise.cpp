// Operators on each element. Their inputs broadcast.
#include "import/graph/operators.h"
#include "module/outline.h"

#include <cmath>

namespace wick::nn::imported {
namespace {

/// For what tensors have no operation for, and what has no gradient. It is mostly sizes that come here.
template <class T>
Tensor mapOnHost(const Tensor& a, const Tensor& b, T (*function)(T, T)) {
  const Shape sizes = broadcastShapes(a.sizes(), b.sizes());
  const Tensor result = empty(sizes, dtypeOf<T>()).copy(a);
  const Tensor other = empty(sizes, dtypeOf<T>()).copy(b);
  T* const first = result.data<T>();
  std::transform(first, first + result.nElement(), other.data<T>(), first, function);
  return result.to(a.dtype()).to(a.device());
}

int64_t truncatedQuotient(int64_t a, int64_t b) {
  require(b != 0 && (b != -1 || a != INT64_MIN), "it divides the integer ", a, " by ", b);
  return a / b;
}

int64_t truncatedRemainder(int64_t a, int64_t b) { return a - truncatedQuotient(a, b) * b; }

/// It has the divisor's sign.
int64_t flooredRemainder(int64_t a, int64_t b) {
  const int64_t rest = truncatedRemainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Var remainderOf(const Step& s) {
  const Tensor a = s.tensor(0);
  const Tensor b = s.tensor(1);
  const bool truncates = s.node.integer("fmod", 0) != 0;
  if (!isFloating(a.dtype())) return mapOnHost(a, b, truncates ? truncatedRemainder : flooredRemainder);
  require(truncates, "floating numbers need fmod = 1");
  const Tensor rest = mapOnHost<double>(a, b, [](double x, double y) { return std::fmod(x, y); });
  // The second and third terms are 0, and give the gradient.
  const Tensor quotient = where(abs(b) == HUGE_VAL, zerosLike(rest), (a - rest) / b);
  return Var(rest) + (s[0] - Var(a)) - where(abs(b) == HUGE_VAL, Var(zerosLike(b)), s[1] - Var(b)) * Var(quotient);
}

Var powerOf(const Step& s) {
  const Var base = isFloating(s[0].dtype()) ? s[0] : Var(s.tensor(0).to(DType::Float64));
  const Var exponent = s[1].to(base.dtype());
  // A small constant is on the CPU, so reading it waits for nothing.
  const bool isNumber = exponent.nElement() == 1 && s[1].isConstant();
  if (isNumber) return pow(base, s.number(1)).expand(broadcastShapes(base.sizes(), exponent.sizes())).to(s[0].dtype());

  const Tensor exact =
      mapOnHost<double>(base.value(), exponent.value(), [](double x, double y) { return std::pow(x, y); });
  if (!isFloating(s[0].dtype())) return exact.to(s[0].dtype());
  // The exponential is 1, and gives the gradient. A base of 0 gets none.
  const Tensor isRegular = (base.value() != 0) * (abs(base.value()) < HUGE_VAL) * (abs(exponent.value()) < HUGE_VAL);
  const Var logarithm =
      where(isRegular, exponent, Step::scalar(0, base)) * log(abs(where(isRegular, base, Step::scalar(1, base))));
  return Var(exact) * exp(logarithm - Var(logarithm.value()));
}

Var rounded(const Step& s, double (*function)(double, double)) { return mapOnHost(s.tensor(0), s.tensor(0), function); }

Var folded(const Step& s, Var (*combine)(const Var&, const Var&)) {
  Var result = s[0];
  for (size_t i = 1; i < s.node.inputs.size(); ++i) result = combine(result, s[i]);
  return result;
}

Var sumOfInputs(const Step& s) {
  return folded(s, [](const Var& a, const Var& b) { return a + b; });
}

Var clipped(const Step& s) {
  Var x = s[0];
  const auto bound = [&](size_t input) { return s[input].to(x.dtype()); };
  if (s.node.has(1)) x = where(x.value() < bound(1).value(), bound(1), x);
  return s.node.has(2) ? where(x.value() > bound(2).value(), bound(2), x) : x;
}

Var shrunk(const Step& s) {
  const Var x = s[0];
  const double edge = s.node.number("lambd", 0.5);
  const Var moved = x - Var(sign(x.value()) * s.node.number("bias", 0));
  return where(abs(x.value()) > edge, moved.to(x.dtype()), Step::scalar(0, x));
}

Var isInfinite(const Step& s) {
  const Tensor x = s.tensor(0);
  const auto equals = [&](const char* wanted, double value) {
    return x == (s.node.integer(wanted, 1) != 0 ? value : NAN);
  };
  return maximum(equals("detect_positive", HUGE_VAL), equals("detect_negative", -HUGE_VAL));
}

void addFunctions(Operators& all) {
  all["Identity"] = {1, 1, "", [](const Step& s) { return s[0]; }};
  all["Abs"] = {1, 1, "", [](const Step& s) { return abs(s[0]); }};
  all["Neg"] = {1, 1, "", [](const Step& s) { return -s[0]; }};
  all["Exp"] = {1, 1, "", [](const Step& s) { return exp(s[0]); }};
  all["Log"] = {1, 1, "", [](const Step& s) { return log(s[0]); }};
  all["Sqrt"] = {1, 1, "", [](const Step& s) { return sqrt(s[0]); }};
  all["Erf"] = {1, 1, "", [](const Step& s) { return erf(s[0]); }};
  all["Sin"] = {1, 1, "", [](const Step& s) { return sin(s[0]); }};
  all["Cos"] = {1, 1, "", [](const Step& s) { return cos(s[0]); }};
  all["Reciprocal"] = {1, 1, "", [](const Step& s) { return 1.0 / s[0]; }};
  all["Sign"] = {1, 1, "", [](const Step& s) { return Var(sign(s.tensor(0))); }};
  all["Floor"] = {1, 1, "", [](const Step& s) { return rounded(s, [](double x, double) { return std::floor(x); }); }};
  all["Ceil"] = {1, 1, "", [](const Step& s) { return rounded(s, [](double x, double) { return std::ceil(x); }); }};
  all["Round"] = {1, 1, "", [](const Step& s) { return rounded(s, [](double x, double) { return std::rint(x); }); }};
  all["Cast"] = {1, 1, "to=1|2|6|7|9|11", [](const Step& s) {
                   const auto type = static_cast<Type>(s.node.integer("to", 1));
                   return type == Type::Bool ? Var(s.tensor(0) != 0) : s[0].to(s.frame.dtypeFor(type));
                 }};
  all["CastLike"] = {2, 2, "", [](const Step& s) {
                       require(s[1].dtype() != DType::UInt8, "a cast like BOOL or UINT8 is not supported");
                       return s[0].to(s[1].dtype());
                     }};
}

/// Those that wick has a layer for are not operators.
void addActivations(Operators& all) {
  all["Clip"] = {1, 3, "", clipped};
  all["Shrink"] = {1, 1, "lambd:f bias:f", shrunk};
  all["PRelu"] = {2, 2, "", [](const Step& s) { return where(s.tensor(0) > 0, s[0], s[0] * s[1]); }};
  all["HardSigmoid"] = {1, 1, "alpha:f beta:f", [](const Step& s) {
                          return clamp(s[0] * s.node.number("alpha", 0.2) + s.node.number("beta", 0.5), 0.0, 1.0);
                        }};
  all["Selu"] = {1, 1, "alpha:f gamma:f", [](const Step& s) {
                   return elu(s[0], s.node.number("alpha", 1.6732632423543772)) *
                          s.node.number("gamma", 1.0507009873554805);
                 }};
  all["Celu"] = {1, 1, "alpha:f", [](const Step& s) {
                   const double alpha = s.node.number("alpha", 1);
                   require(alpha > 0, "alpha must be positive, but it is ", alpha);
                   return elu(s[0] / alpha) * alpha;
                 }};
}

Var sumOfPair(const Step& s) {
  const Tensor fused = s.frame.graph != nullptr ? sumByShortcut(*s.frame.graph, s.tensor(0), s.tensor(1)) : Tensor();
  return fused.defined() ? Var(fused) : sumOfInputs(s);
}

void addArithmetic(Operators& all) {
  all["Add"] = {2, 2, "", sumOfPair};
  all["Sub"] = {2, 2, "", [](const Step& s) { return s[0] - s[1]; }};
  all["Mul"] = {2, 2, "", [](const Step& s) { return s[0] * s[1]; }};
  all["Div"] = {2, 2, "", [](const Step& s) {
                  return isFloating(s[0].dtype()) ? s[0] / s[1]
                                                  : Var(mapOnHost(s.tensor(0), s.tensor(1), truncatedQuotient));
                }};
  all["Mod"] = {2, 2, "fmod", remainderOf};
  all["Pow"] = {2, 2, "", powerOf};
  all["Sum"] = {1, Operator::kMany, "", sumOfInputs};
  all["Mean"] = {1, Operator::kMany, "",
                 [](const Step& s) { return sumOfInputs(s) / static_cast<double>(s.node.inputs.size()); }};
  all["Max"] = {1, Operator::kMany, "",
                [](const Step& s) { return folded(s, [](const Var& a, const Var& b) { return maximum(a, b); }); }};
  all["Min"] = {1, Operator::kMany, "",
                [](const Step& s) { return folded(s, [](const Var& a, const Var& b) { return minimum(a, b); }); }};
}

void addLogic(Operators& all) {
  all["Equal"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) == s.tensor(1)); }};
  all["Less"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) < s.tensor(1)); }};
  all["LessOrEqual"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) <= s.tensor(1)); }};
  all["Greater"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) > s.tensor(1)); }};
  all["GreaterOrEqual"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) >= s.tensor(1)); }};
  all["Not"] = {1, 1, "", [](const Step& s) { return Var(s.tensor(0) == 0); }};
  all["And"] = {2, 2, "", [](const Step& s) { return Var(minimum(s.tensor(0), s.tensor(1))); }};
  all["Or"] = {2, 2, "", [](const Step& s) { return Var(maximum(s.tensor(0), s.tensor(1))); }};
  all["Xor"] = {2, 2, "", [](const Step& s) { return Var(s.tensor(0) != s.tensor(1)); }};
  all["IsNaN"] = {1, 1, "", [](const Step& s) { return Var(s.tensor(0) != s.tensor(0)); }};
  all["IsInf"] = {1, 1, "detect_positive detect_negative", isInfinite};
  all["Where"] = {3, 3, "", [](const Step& s) { return where(s.tensor(0), s[1], s[2]); }};
}

}  // namespace

void addElementwiseOperators(Operators& all) {
  addFunctions(all);
  addActivations(all);
  addArithmetic(all);
  addLogic(all);
}

}  // namespace wick::nn::imported
