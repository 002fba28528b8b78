// Higher derivatives through modules.
#include "nn/model/catalogue.h"
#include "nn/tape/derivatives.h"

#include <set>

using namespace test;
using namespace wick::nn;

namespace {

/// The gradient of a module by its input, as a layer. Its Jacobians are the module's second derivatives.
struct SlopeOfModule : Layer<SlopeOfModule, Traced> {
  explicit SlopeOfModule(ModulePtr inner, int order = 1) : inner(std::move(inner)), order(order) {}
  void declare(Fields& f) { f.child("inner", inner); }
  Var trace(Tape& tape, const Var& x) override {
    Var y = tape(*inner, x);
    for (int i = 0; i < order; ++i) y = tape.gradient(curvedTotal(y), x);
    return y;
  }

  ModulePtr inner;
  int order;
};

struct DoubledLinear : Layer<DoubledLinear, Linear> {
  using Layer::Layer;
  Value updateOutput(const Value& x) override { return 2 * Linear::updateOutput(x).tensor(); }
  Value updateGradInput(const Value& x, const Value& dy) override {
    return Linear::updateGradInput(x, 2 * dy.tensor());
  }
};

void goBackFromSlope(Module& module, const Value& input) {
  Tape tape;
  const Var x = tape.watch(input);
  tape.gradient(curvedTotal(tape.gradient(curvedTotal(tape(module, x)), x)), x);
}

}  // namespace

TEST_SUITE_BEGIN("tape");

TEST_CASE("every module has a second derivative that passes central differences, or says that it has none") {
  std::set<std::string> have;
  std::vector<ModuleCase> cases = moduleCases();
  const auto add = [&](const Module& module, const Value& input) {
    cases.push_back({"", describe(module), {}, input});
  };
  add(ParallelTable{Tanh(), Linear(2, 3)}, Table{random({2}), random({2, 2})});
  add(Bottle(Sequential{Flatten(), Linear(4, 2), Tanh()}, 3), random({2, 2, 2, 2}));
  add(DepthConcat(0).add(Linear(2, 1)).add(Linear(2, 4)), random({2, 2}));
  add(Sequential{ConcatTable{Sigmoid(), Exp()}, JoinTable(1)}, random({2, 2}));
  for (const ModuleCase& c : cases) {
    CAPTURE(c.description);
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    module->to(device());
    if (Tape().watch(c.input).isConstant()) continue;
    try {
      goBackFromSlope(*module, c.input);
    } catch (const Error& error) {
      CHECK_MESSAGE(std::string(error.what()).find("no second derivative") != std::string::npos, error.what());
      continue;
    }
    for (const Module* part : module->listModules()) have.insert(part->typeName());
    CHECK_EQ(failuresOf(checkJacobian(SlopeOfModule(module), c.input,
                                      {.expectZero = c.options.expectZero, .batchOfOne = false, .mostElements = 8})),
             "");
  }
  for (const char* name :
       {"Linear",        "CMul",   "CAdd",     "MatMul",    "MM",        "MV",        "Tanh",       "ReLU",
        "GELU",          "SiLU",   "PReLU",    "Sqrt",      "Dropout",   "CMulTable", "Sequential", "ConcatTable",
        "ParallelTable", "Concat", "Parallel", "Residual",  "Graph",     "MapTable",  "Bottle",     "DepthConcat",
        "JoinTable",     "Mish",   "SELU",     "Hardswish", "Parameter", "WeightNorm"}) {
    CHECK_MESSAGE(have.contains(name), std::string(name));
  }
}

TEST_CASE("a network has a third derivative, by its input and its parameters") {
  manualSeed(5);
  const auto net = std::make_shared<Sequential>(onTestDevice(
      Sequential{Linear(2, 3), Tanh(), Dropout(0.2), Residual{CMul(3), GELU()}, SoftPlus(), Linear(3, 1), SiLU()}));
  CHECK_EQ(failuresOf(checkJacobian(SlopeOfModule(net, 2), random({2, 2}), {.batchOfOne = false})), "");
}

TEST_CASE("a gradient step can be differentiated, as in meta-learning") {
  Sequential net = onTestDevice(Sequential{Linear(2, 3), Tanh(), Linear(3, 1)});
  const Tensor x = random({4, 2});
  const auto afterOneStep = [&](Tape& tape, const Var& weight) {
    const auto lossWith = [&](const Var& w) { return mean(pow(tape(net, x, {{"0.weight", w}}) - 1, 2)); };
    return lossWith(weight - 0.3 * tape.gradient(lossWith(weight), weight));
  };
  CHECK_EQ(failuresOf(checkJacobian(afterOneStep, random({3, 2}))), "");
}

TEST_CASE("a second derivative through a layer that has none gives that layer's path") {
  Sequential net = onTestDevice(Sequential{Linear(3, 4), Sequential{Tanh(), LayerNorm(4)}, Linear(4, 1)});
  const Tensor points = random({2, 3});
  CHECK_ERROR(goBackFromSlope(net, points), "Sequential > 1 Sequential > 1 LayerNorm", "no second derivative",
              "Traced");

  Tape tape;
  const Var x = tape.watch(points);
  const Var u = tape(net, x);
  const Var slope = tape.gradient(u, x);
  CHECK_CLOSE(slope.value(), net.backwardInput(points, onesLike(net.forward(points))));
  CHECK_ERROR(tape.backward(sum(u) + sum(slope * slope)), "LayerNorm", "detach()");
  CHECK(norm(net.getParameters().second).item() == 0);
  CHECK_ERROR(tape.gradient(u, tape.parameter(net, "0.weight")), "LayerNorm", "substitute");
  CHECK_ERROR(tape.gradient(tape.gradient(tape(MSECriterion(), x, 2 * points), x), x), "MSECriterion",
              "TracedCriterion");
  tape.backward(sum(tape(net, points + 0.1 * sign(slope))));  // an adversarial example is a constant

  DoubledLinear subclass = onTestDevice(DoubledLinear(3, 2));
  CHECK_ERROR(goBackFromSlope(subclass, points), "DoubledLinear", "no second derivative");
  GradientReversal reversal;
  CHECK_ERROR(goBackFromSlope(reversal, points), "GradientReversal", "no second derivative");
}

TEST_SUITE_END();
