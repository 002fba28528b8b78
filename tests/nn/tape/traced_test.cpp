#include "nn/tape/derivatives.h"

using namespace test;
using namespace wick::nn;

namespace {

struct TracedCMul : Layer<TracedCMul, Traced> {
  explicit TracedCMul(const Shape& size = {1}) : size(size), weight(randn(size)), gradWeight(zeros(size)) {}
  void declare(Fields& f) {
    f.option("size", size);
    f.parameter("weight", weight, gradWeight);
  }
  Var trace(Tape& tape, const Var& x) override { return x * tape.parameter(weight); }

  Shape size;
  Tensor weight, gradWeight;
};

/// For layers that take the weight and the bias of the one that they imitate.
template <class Derived>
struct TracedLike : Layer<Derived, Traced> {
  explicit TracedLike(const Weighted& original) : weight(original.weight.clone()), bias(original.bias.clone()) {}
  void declare(Fields& f) {
    f.parameter("weight", weight, gradWeight);
    f.parameter("bias", bias, gradBias);
  }

  Tensor weight, gradWeight, bias, gradBias;
};

struct TracedLLTM : TracedLike<TracedLLTM> {
  using TracedLike::TracedLike;
  Var trace(Tape& tape, const Var& input) override {
    const Var z = linear(cat({input[1], input[0]}, 1), tape.parameter(weight), tape.parameter(bias));
    const auto gates = split(z, z.size(1) / 3, 1);
    const Var cell = input[2] + elu(gates[2]) * sigmoid(gates[0]);
    return {tanh(cell) * sigmoid(gates[1]), cell};
  }
};

/// With a stride of 2 and no padding.
struct TracedLocallyConnected : TracedLike<TracedLocallyConnected> {
  using TracedLike::TracedLike;
  Var trace(Tape& tape, const Var& x) override {
    const Var filters = tape.parameter(weight);
    std::vector<Var> positions;
    for (int64_t row = 0; row < weight.size(0); ++row) {
      for (int64_t column = 0; column < weight.size(1); ++column) {
        const Var patch = x.narrow(2, 2 * row, weight.size(4)).narrow(3, 2 * column, weight.size(5));
        positions.push_back(sum(patch.unsqueeze(1) * filters[row][column], {2, 3, 4}));
      }
    }
    return stack(positions, 2).view({x.size(0), -1, weight.size(0), weight.size(1)}) + tape.parameter(bias);
  }
};

struct TracedMatMul : Layer<TracedMatMul, Traced> {
  Var trace(Tape& /*tape*/, const Var& x) override { return sum(x[0].unsqueeze(-1) * x[1].unsqueeze(-3), -2); }
};

/// It has a child that runs twice, a parameter that is also a substitute, noise and a buffer.
struct NoisyBlock : Layer<NoisyBlock, Traced> {
  void declare(Fields& f) {
    f.parameter("gain", gain, gradGain);
    f.buffer("calls", calls);
    f.child("linear", linear);
  }
  Var trace(Tape& tape, const Var& x) override {
    if (isTraining()) calls += 1;
    const Var g = tape.parameter(gain);
    const Var hidden = Normal(tanh(tape(linear, x)), exp(g)).rsample(generator());
    return tape(linear, hidden, {{"bias", g * g}});
  }

  Tensor gain = randn({3}) / 4, gradGain = zeros({3}), calls = zeros({});
  Linear linear{3, 3};
};

struct TracedLogCosh : TracedCriterion {
  Var trace(Tape& /*tape*/, const Var& x, const Var& target) override {
    return mean(softPlus(2 * (x - target)) - (x - target));
  }
};

void checkSameLayer(Module& traced, Module& written, const Value& input) {
  const Value output = written.forward(input);
  const Value gradInput = written.backward(input, output, 0.5);
  const auto checkEach = [](const Value& found, const Value& expected) {
    if (!expected.isTable()) CHECK_CLOSE(found.tensor(), expected.tensor());
    for (size_t i = 0; expected.isTable() && i < expected.size(); ++i) CHECK_CLOSE(found[i], expected[i]);
  };
  checkEach(traced.forward(input), output);
  checkEach(traced.backward(input, output, 0.5), gradInput);
  CHECK_GRADIENTS(traced, written.gradDict());
}

}  // namespace

TEST_SUITE_BEGIN("tape");

TEST_CASE("the four founding layers, traced from plain operations, have the hand-written gradients") {
  forEachSetting([](DType dtype) {
    CMul cmul = onTestDevice(CMul(3, 1), dtype);
    TracedCMul tracedCMul = onTestDevice(TracedCMul({3, 1}), dtype);
    tracedCMul.loadStateDict(cmul.stateDict());
    checkSameLayer(tracedCMul, cmul, random({2, 3, 4}, dtype));

    LLTM lltm = onTestDevice(LLTM(3, 2), dtype);
    TracedLLTM tracedLLTM(lltm);
    checkSameLayer(tracedLLTM, lltm, Table{random({4, 3}, dtype), random({4, 2}, dtype), random({4, 2}, dtype)});

    LocallyConnected local = onTestDevice(LocallyConnected(2, 3, 7, 4, 3, 2, 2, 2), dtype);
    TracedLocallyConnected tracedLocal(local);
    checkSameLayer(tracedLocal, local, random({2, 2, 4, 7}, dtype));

    MatMul product;
    TracedMatMul tracedProduct;
    checkSameLayer(tracedProduct, product, Table{random({2, 1, 3, 4}, dtype), random({3, 4, 2}, dtype)});
  });
}

TEST_CASE("a traced layer keeps the whole contract: it saves, loads, clones and predicts") {
  registerModule<TracedCMul>("TracedCMul");
  registerModule<NoisyBlock>("NoisyBlock");
  const auto check = [](const Module& module, const Value& input) {
    const JacobianReport report = checkJacobian(module, input);
    CHECK_EQ(failuresOf(report), "");
    CHECK_MESSAGE(report.notes.empty(), report);
  };
  check(onTestDevice(TracedCMul({3})), random({2, 3}));
  check(onTestDevice(Sequential{NoisyBlock(), ReLU(), NoisyBlock()}), random({2, 3}));
  check(onTestDevice(MapTable(NoisyBlock())), Table{random({2, 3}), random({2, 3})});
  check(onTestDevice(WeightNorm(TracedCMul({2, 3}))), random({2, 2, 3}));
}

TEST_CASE("a traced layer's higher derivatives belong to its one forward pass") {
  NoisyBlock block = onTestDevice(NoisyBlock());
  const auto slope = [&](Tape& tape, const Var& x) {
    block.seed(1);
    const Var y = tape(block, x[0], {{"gain", x[1] / 4}, {"linear.weight", x[2]}});
    return tape.gradient(curvedTotal(y), x);
  };
  CHECK_EQ(failuresOf(checkJacobian(slope, Table{random({2, 3}), random({3}), random({3, 3})})), "");

  const Tensor points = random({2, 3});
  block.seed(2);
  const Tensor gradInput = block.backward(points, onesLike(block.forward(points)));
  const TensorMap expected = takeGradients(block);
  block.seed(2);
  block.calls.zero();
  Tape tape;
  const Var x = tape.watch(points);
  const Var loss = sum(tape(block, x));
  CHECK_CLOSE(tape.gradient(loss, x).value(), gradInput);
  tape.backward(loss);
  CHECK_GRADIENTS(block, expected);
  CHECK(block.calls.item() == 1);
}

TEST_CASE("a frozen traced layer passes gradients on") {
  TracedCMul layer = onTestDevice(TracedCMul({3}));
  layer.setTrainable(false);
  const Tensor x = random({2, 3});
  CHECK_CLOSE(layer.backward(x, onesLike(layer.forward(x))).tensor(), layer.weight.expand({2, 3}));
  CHECK(norm(layer.gradWeight).item() == 0);
}

TEST_CASE("a traced criterion works alone, and on a tape has every derivative, by its target too") {
  TracedLogCosh criterion;
  const Tensor x = random({2, 3});
  const Tensor target = random({2, 3});
  CHECK_EQ(failuresOf(checkJacobian(criterion, x, target)), "");
  CHECK_CLOSE(criterion.backward(x, target).tensor(), tanh(x - target) / 6);
  const auto slope = [&](Tape& tape, const Var& both) {
    return tape.gradient(tape(criterion, both[0], both[1]), both);
  };
  CHECK_EQ(failuresOf(checkJacobian(slope, Table{x, target})), "");
}

TEST_CASE("a traced layer's mistakes are errors with its path") {
  struct Careless : Layer<Careless, Traced> {
    Var trace(Tape& tape, const Var& x) override { return x * (kept.defined() ? kept : tape.parameter(undeclared)); }
    Tensor undeclared = random({1});
    Var kept;
  };
  Sequential net{Tanh(), Careless()};
  CHECK_ERROR(net.forward(random({1})), "Sequential > 1", "f.parameter");
  Tape outer;
  net.get<Careless>(1).kept = outer.watch(random({1}));
  CHECK_ERROR(net.forward(random({1})), "Sequential > 1", "another tape");
}

TEST_SUITE_END();
