#include "nn/tape/derivatives.h"

using namespace test;

namespace {

/// One expression, compiled for Vars and for Tensors.
struct OperationCase {
  const char* text;
  std::vector<Shape> sizes;  ///< of a, b and c
  Var (*onVars)(const Var& a, const Var& b, const Var& c);
  Tensor (*onTensors)(const Tensor& a, const Tensor& b, const Tensor& c);

  Var operator()(const Var& x) const { return onVars(x[0], x[1 % x.size()], x[2 % x.size()]); }
  nn::Value input(DType dtype = DType::Float64) const {
    nn::Table all;
    for (const Shape& one : sizes) all.push_back(random(one, dtype));
    return all;
  }
};

Tensor indicesOf(const std::vector<double>& values, const Shape& sizes = {}) {
  return tensor(values, sizes, DType::Int64);
}

std::vector<OperationCase> operationCases() {
  std::vector<OperationCase> cases;
  std::vector<Shape> sizes;
#define OPERATION(...)                                                                                             \
  {                                                                                                                \
    const auto function = []<class T>(const T& a, [[maybe_unused]] const T& b, [[maybe_unused]] const T& c) -> T { \
      return __VA_ARGS__;                                                                                          \
    };                                                                                                             \
    cases.push_back({#__VA_ARGS__, sizes, function, function});                                                    \
  }
  // clang-format off
  for (const std::vector<Shape>& pair : {std::vector<Shape>{{2, 3}, {2, 3}}, {{2, 1, 3}, {2, 1}}, {{}, {3}}}) {
    sizes = pair;
    OPERATION(a + b) OPERATION(a - b) OPERATION(a * b) OPERATION(a / (b * b + 1)) OPERATION(atan2(a, b))
    OPERATION(maximum(a, b)) OPERATION(minimum(a, b)) OPERATION(where(a > b, a, b)) OPERATION(a * (b > 0) + b)
  }
  sizes = {{2, 3}};
  OPERATION(a + 2) OPERATION(a - 2.5) OPERATION(3 * a) OPERATION(a / 4) OPERATION(1 - a) OPERATION(2 / (a * a + 1))
  OPERATION(-a) OPERATION(a * a) OPERATION(maximum(a, 0.1)) OPERATION(minimum(0, a)) OPERATION(max(a, 0.2))
  OPERATION(min(a, 0.2)) OPERATION(clamp(a, -0.5, 0.7)) OPERATION(abs(a)) OPERATION(sign(a) * a) OPERATION(relu(a))
  OPERATION(sqrt(exp(a))) OPERATION(expm1(a)) OPERATION(log(a * a + 1)) OPERATION(log1p(a * a)) OPERATION(pow(a, 1))
  OPERATION(pow(a, 2)) OPERATION(pow(a, 3)) OPERATION(pow(exp(a), -0.7)) OPERATION(pow(a, 0) + a) OPERATION(sin(a))
  OPERATION(cos(a)) OPERATION(erf(a)) OPERATION(tanh(a)) OPERATION(sigmoid(a)) OPERATION(elu(a, 0.7))
  OPERATION(softPlus(a, 2)) OPERATION(a.t()) OPERATION(a.view({2, 1, -1})) OPERATION(a.t().reshape({6}))
  OPERATION(a.t().contiguous()) OPERATION(a.clone()) OPERATION(a.unsqueeze(1).expand({2, 2, 2, -1}))
  OPERATION(a.unsqueeze(-1).squeeze(2)) OPERATION(a.to(a.dtype()).to(a.device())) OPERATION(a[1] * a[-2] + a[1])
  OPERATION(a.narrow(-1, 1, 2) * a.narrow(1, 0, 2) + a.select(1, -1).unsqueeze(1)) OPERATION(a.narrow(1, 0, 3) + a)
  OPERATION(a.clone().asStrided({3, 3}, {1, 1}, 1)) OPERATION(a.clone()[1].expand({2, 3}).asStrided({2}, {2}, 3))
  OPERATION(tril(a)) OPERATION(triu(a, 1)) OPERATION(tril(a, -1))
  OPERATION(split(a, 2, 1)[0] * split(a, {2, 1}, -1)[1]) OPERATION(cat(split(a, 1), 1))
  OPERATION(indexSelect(a, -1, indicesOf({2, 0, 2, 2}))) OPERATION(gather(a, 1, indicesOf({2, 2, 0, 1}, {2, 2})))
  sizes = {{2, 3, 2}};
  OPERATION(a.transpose(0, -2)) OPERATION(a.permute({1, -1, 0})) OPERATION(flip(a, 1)) OPERATION(flip(a, {0, -1}))
  OPERATION(sum(a)) OPERATION(sum(a, 1)) OPERATION(sum(a, {0, -1}, true)) OPERATION(sumTo(a, {3, 1}))
  OPERATION(mean(a)) OPERATION(mean(a, -1, true)) OPERATION(mean(a, {0, 2})) OPERATION(var(a)) OPERATION(var(a, 1))
  OPERATION(norm(a)) OPERATION(logSumExp(a)) OPERATION(logSumExp(a, 1)) OPERATION(logSumExp(a, {0, 1}, true))
  OPERATION(max(a)) OPERATION(min(a)) OPERATION(max(a, 1)) OPERATION(min(a, -1, true)) OPERATION(cumsum(a, 1))
  OPERATION(topk(a, 2, 1).values) OPERATION(topk(a, 1, 0, false).values) OPERATION(softmax(a))
  OPERATION(softmax(a, 1)) OPERATION(logSoftmax(a, 1)) OPERATION(sumProductTo(a, exp(a), {3, 1}))
  sizes = {{2, 3}, {2, 1}, {2, 3}};
  OPERATION(cat({a, b, c, a}, -1)) OPERATION(stack({a, c, a}, -2) * b.unsqueeze(1))
  for (const std::vector<Shape>& pair : {std::vector<Shape>{{2, 3}, {3, 2}}, {{3}, {3}}, {{3}, {2, 3, 2}}, {{2, 2, 3}, {3}},
                                         {{2, 1, 2, 3}, {2, 3, 1}}, {{2, 3}, {2, 3, 2}}}) {
    sizes = pair;
    OPERATION(matmul(a, b))
  }
  for (const Shape& rows : {Shape{3}, {2, 3}, {2, 2, 3}}) {
    sizes = {rows, {2, 3}, {2}};
    OPERATION(linear(a, b, c)) OPERATION(linear(a, b) * c)
  }
  // clang-format on
#undef OPERATION
  return cases;
}

/// A random expression of two (2, 3) operands, in smooth operations whose values stay small.
Var randomExpression(const Var& x, uint64_t seed) {
  Generator generator(seed);
  std::vector<Var> made{x[0], x[1]};
  const auto any = [&] { return made[made.size() - 1 - generator.next() % std::min<size_t>(made.size(), 4)]; };
  for (int step = 0; step < 8; ++step) {
    const Var a = any();
    const Var b = any();
    const std::vector<std::function<Var()>> choices{
        [&] { return a - b; },
        [&] { return tanh(a * b); },
        [&] { return a / (1 + softPlus(b)); },
        [&] { return sin(a[0]) + b; },
        [&] { return softmax(a, 0) * b; },
        [&] { return a - logSumExp(b, 1, true); },
        [&] { return matmul(sigmoid(matmul(a, b.t())), b) / 2; },
        [&] {
          return cat({a.narrow(1, 1, 2), mean(b, 1, true)}, 1);
        },
        [&] { return flip(cumsum(erf(a), 1), 0) * cos(sum(b)); },
        [&] {
          return stack({a[1], b[0]}).t().reshape({2, 3});
        },
    };
    made.push_back(choices[generator.next() % choices.size()]());
  }
  return made.back() + x[0] * x[1];
}

}  // namespace

TEST_SUITE_BEGIN("tape");

TEST_CASE("an operation on Vars gives the Tensor's value, and in Float32 the gradient of Float64") {
  manualSeed(1);
  for (const OperationCase& c : operationCases()) {
    INFO(std::string(c.text), " of ", c.sizes[0]);
    const nn::Value input = c.input(DType::Float32);
    nn::Tape tape;
    const Var narrow = tape.watch(input);
    const Var wide = tape.watch(input.to(DType::Float64));
    CHECK_CLOSE(c(narrow).value(), c.onTensors(input[0], input[1 % input.size()], input[2 % input.size()]));
    const Var found = tape.gradient(curvedTotal(c(narrow)), narrow);
    const Var expected = tape.gradient(curvedTotal(c(wide)), wide);
    for (int64_t i = 0; i < std::ssize(c.sizes); ++i) {
      CHECK(found[i].dtype() == DType::Float32);
      CHECK_CLOSE(found[i].value(), expected[i].value(), 1e-4, 1);
    }
  }
}

TEST_CASE("each operation's first and second derivatives pass central differences") {
  manualSeed(2);
  for (const OperationCase& c : operationCases()) {
    INFO(std::string(c.text), " of ", c.sizes[0]);
    const nn::Value input = c.input();
    CHECK_DERIVATIVE(c, input, 1);
    CHECK_DERIVATIVE(c, input, 2);
  }
}

TEST_CASE("indexAdd and scatterAdd return their sums") {
  const nn::Value input = nn::Table{random({2, 3}), random({2, 2})};
  for (const int order : {1, 2}) {
    CHECK_DERIVATIVE([](const Var& x) { return indexAdd(x[0], 1, indicesOf({2, 2}), x[1], 0.5); }, input, order);
    CHECK_DERIVATIVE(
        [](const Var& x) {
          return scatterAdd(x[0], 1, indicesOf({2, 2, 0, 1}, {2, 2}), x[1]);
        },
        input, order);
  }
  const Var base = tensor({1, 2});
  CHECK_EQUAL(indexAdd(base, 0, indicesOf({1, 1}), tensor({3, 4}), 2).value(), tensor({1, 16}));
  CHECK_EQUAL(base.value(), tensor({1, 2}));
}

TEST_CASE("seeded random expressions pass central differences, up to the third derivative") {
  manualSeed(3);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const nn::Value input = nn::Table{random({2, 3}), random({2, 3})};
    for (int order = 1; order <= (seed < 3 ? 3 : 2); ++order)
      CHECK_DERIVATIVE([&](const Var& x) { return randomExpression(x, seed); }, input, order);
  }
}

TEST_CASE("the check of a function fails where a gradient is cut") {
  const auto report = nn::checkJacobian([](const Var& x) { return x * x.detach(); }, random({3}));
  REQUIRE(!report.passed());
  CHECK(report.failures[0].starts_with("derivatives"));
}

TEST_CASE("the gradients at kinks are PyTorch's") {
  const std::map<std::string, VarFunction> kinks{
      {"abs", [](const Var& x) { return abs(x); }},
      {"sign", [](const Var& x) { return sign(x) * x; }},
      {"relu", [](const Var& x) { return relu(x); }},
      {"elu", [](const Var& x) { return elu(x, 0.5); }},
      {"clamp", [](const Var& x) { return clamp(x, -1, 1); }},
      {"clampNarrow", [](const Var& x) { return clamp(x, 0, 0.5); }},
      {"maximum", [](const Var& x) { return maximum(x[0], x[1]); }},
      {"minimum", [](const Var& x) { return minimum(x[0], x[1]); }},
      {"maximumWithNumber", [](const Var& x) { return maximum(x, 0); }},
      {"minimumWithNumber", [](const Var& x) { return minimum(x, 0); }},
      {"max", [](const Var& x) { return max(x); }},
      {"min", [](const Var& x) { return min(x); }},
      {"maxAlong", [](const Var& x) { return max(x, 1); }},
      {"minAlong", [](const Var& x) { return min(x, 0); }},
      {"norm", [](const Var& x) { return norm(x.select(1, 0)); }},
      {"sqrt", [](const Var& x) { return sqrt(x + 1); }},
      {"log", [](const Var& x) { return log(x + 1); }},
      {"pow0", [](const Var& x) { return pow(x, 0); }},
      {"pow1", [](const Var& x) { return pow(x, 1); }},
      {"powHalf", [](const Var& x) { return pow(x + 1, 0.5); }},
      {"atan2", [](const Var& x) { return atan2(x[0], x[1]); }},
      {"where", [](const Var& x) { return where(x > 0, x, 2 * x); }},
      {"logSumExpMasked",
       [](const Var& x) { return logSumExp(where(x > 0, x, full({}, -kInfinity, x.dtype(), x.device())), 1); }},
  };
  for (const DType dtype : {DType::Float32, DType::Float64}) {
    for (const auto& kink : kinks) {
      CAPTURE(kink.first);
      const Tensor weights = tapeFixture(kink.first + ".weights").to(dtype);
      CHECK_CLOSE(slopeOf([&](const Var& x) { return kink.second(x) * weights; }, tapeFixture("x").to(dtype)),
                  tapeFixture(kink.first + ".gradient"));
    }
  }
}

TEST_CASE("a conversion's gradient has the operand's dtype, and integers are constants") {
  const Tensor at = tensor({1.5, -2}, {}, DType::Float32);
  const Tensor slope = slopeOf([](const Var& x) { return pow(x.to(DType::Float64), 2); }, at);
  CHECK(slope.dtype() == DType::Float32);
  CHECK_EQUAL(slope, 2 * at);
  CHECK_EQUAL(slopeOf([](const Var& x) { return x * x.to(DType::Int64); }, at), tensor({1, -2}));
}

TEST_CASE("empty tensors have empty gradients") {
  const auto function = [](const Var& x) { return mean(matmul(x, x.t()), 0) + sum(cat({x, x}, 1), 1); };
  CHECK(slopeOf(function, random({0, 3})).sizes() == Shape{0, 3});
}

TEST_CASE("Tensors and Values keep their own operations beside those of Vars") {
  const Tensor x = random({2, 2});
  const nn::Value value = x;
  static_assert(std::is_same_v<decltype(tanh(value)), Tensor> && std::is_same_v<decltype(cat({x, x})), Tensor>);
  static_assert(std::is_same_v<decltype(x * 2 + max(x, 0.5)), Tensor> && std::is_same_v<decltype(x * Var(x)), Var>);
  static_assert(!std::is_convertible_v<nn::Value, Var> && !std::is_convertible_v<Var, Tensor>);
  const std::vector<Var> parts = split(Var(x), 1);
  CHECK(parts.size() == 2);
  CHECK(Var{Var(x)}.sizes() == x.sizes());
  CHECK(Var{x, {x, x}}[1].size() == 2);
  CHECK_ERROR(split(Var(x), {1, 2}), "split");
  CHECK_ERROR(split(Var(x), 0), "split");
  CHECK_ERROR(exp(Var{x, x}), "table {(2, 2), (2, 2)}");
}

TEST_SUITE_END();
