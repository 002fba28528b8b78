#include "nn/model/catalogue.h"
#include "nn/tape/derivatives.h"

using namespace test;
using namespace wick::nn;

namespace {

Sequential tapedNet(int64_t in = 3, int64_t out = 2) {
  return onTestDevice(Sequential{Linear(in, 4), Tanh(), Linear(4, out)});
}

bool hasZeroGradients(Module& module) { return sum(abs(module.getParameters().second)).item() == 0; }

/// Σ y * weights, over the floating tensors of a table.
Var weightedTotal(const Var& y, const Value& weights) {
  if (!y.isTable()) return y.defined() && isFloating(y.dtype()) ? sum(y * weights.tensor()) : random({}) * 0;
  Var total = random({}) * 0;
  for (size_t i = 0; i < y.size(); ++i) total = total + weightedTotal(y.entries()[i], weights[i]);
  return total;
}

void checkSameFloats(const Var& found, const Value& expected, const Value& input) {
  if (!input.isTable()) {
    if (input.defined() && isFloating(input.tensor().dtype())) CHECK_CLOSE(found.value(), expected.tensor());
    return;
  }
  for (size_t i = 0; i < input.size(); ++i) checkSameFloats(found.entries()[i], expected[i], input[i]);
}

}  // namespace

TEST_SUITE_BEGIN("tape");

TEST_CASE("every module gives on a tape the gradients of its own backward pass") {
  for (const ModuleCase& c : moduleCases()) {
    CAPTURE(c.description);
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    module->to(device());
    module->seed(1);
    const Value gradOutput = module->forward(c.input);
    const Value gradInput = module->backward(c.input, gradOutput);
    const TensorMap expected = takeGradients(*module);

    for (const bool takesGradient : {false, true}) {
      module->seed(1);
      module->clearState();  // of a layer that remembers
      Tape tape;
      const Var x = tape.watch(c.input);
      const Var loss = weightedTotal(tape(*module, x), gradOutput);
      module->forward(c.input);  // the tape's pass is its own
      if (takesGradient && !x.isConstant()) checkSameFloats(tape.gradient(loss, x), gradInput, c.input);
      if (!loss.isConstant()) tape.backward(loss);
      CHECK_GRADIENTS(*module, expected);
      module->zeroGradParameters();
    }
  }
}

TEST_CASE("every criterion is a node") {
  for (const CriterionCase& c : criterionCases()) {
    CAPTURE(c.description);
    const auto criterion = buildCriterion(c.description);
    const double loss = criterion->forward(c.input, c.target);
    const Value gradient = criterion->backward(c.input, c.target);
    Tape tape;
    const Var x = tape.watch(c.input);
    const Var found = tape(*criterion, x, c.target);
    CHECK(found.item() == loss);
    checkSameFloats(tape.gradient(found, x), gradient, c.input);
    checkSameFloats(tape.gradient(3 * found - 2 * tape(*criterion, x, c.target), x), gradient, c.input);
  }
}

TEST_CASE("a module runs several times on a tape, each time with its own dropout and batch statistics") {
  forEachSetting([](DType dtype) {
    Sequential net =
        onTestDevice(Sequential{Linear(3, 4), Dropout(), BatchNormalization(4), ReLU(), Linear(4, 3)}, dtype);
    const Tensor x = random({5, 3}, dtype);
    const Tensor target = random({5, 3}, dtype);
    MSECriterion criterion;

    net.seed(1);
    const Value middle = net.forward(x);
    const SavedPass first = net.takePass();
    first.backward(net.backward(middle, criterion.backward(net.forward(middle), target)));
    const TensorMap expected = takeGradients(net);

    net.seed(1);
    Tape tape;
    tape.backward(tape(criterion, tape(net, tape(net, x)), target));
    CHECK_GRADIENTS(net, expected);
  });
}

TEST_CASE("a cell in a loop gives the sequence layer's gradients, with its last cell state unused") {
  SeqLLTM sequence = onTestDevice(SeqLLTM(3, 2));
  LLTM cell = onTestDevice(LLTM(3, 2));
  cell.loadStateDict(sequence.stateDict());
  const Tensor steps = random({4, 2, 3});
  const Tensor gradSteps = sequence.backward(steps, 2 * sequence.forward(steps).tensor());

  Tape tape;
  const Var x = tape.watch(steps);
  Var state{zerosLike(random({2, 2})), zerosLike(random({2, 2}))};
  std::vector<Var> outputs;
  for (int64_t t = 0; t < 4; ++t) {
    state = tape(cell, {x[t], state[0], state[1]});
    outputs.push_back(state[0]);
  }
  const Var loss = sum(pow(stack(outputs), 2));
  CHECK_CLOSE(tape.gradient(loss, x).value(), gradSteps);
  CHECK(hasZeroGradients(cell));
  tape.backward(loss);
  CHECK_GRADIENTS(cell, sequence.gradDict());
}

TEST_CASE("backward for one module leaves all others' gradients alone") {
  Sequential policy = tapedNet(3, 3);
  Sequential critic = tapedNet(3, 1);
  Linear tied = onTestDevice(Linear(3, 4));
  tied.share(policy.get<Linear>(0), "weight");
  const Tensor x = random({2, 3});
  const auto run = [&](Module* only) {
    Tape tape;
    const Var action = tape(policy, x);
    const Var loss = mean(tape(critic, action)) + mean(tape(tied, action));
    only != nullptr ? tape.backward(loss, *only) : tape.backward(loss);
  };
  run(nullptr);
  CHECK(!hasZeroGradients(critic));
  const TensorMap expected = takeGradients(policy);
  critic.zeroGradParameters();
  tied.zeroGradParameters();

  run(&policy);
  CHECK_GRADIENTS(policy, expected);
  CHECK(hasZeroGradients(critic));
  CHECK(norm(tied.gradBias).item() == 0);

  policy.zeroGradParameters();
  run(policy.get(2).get());
  CHECK_CLOSE(policy.get<Linear>(2).gradWeight, expected.at("2.weight"));
  CHECK(norm(policy.get<Linear>(0).gradWeight).item() == 0);
  CHECK(policy.get(0)->isTrainable());

  policy.zeroGradParameters();
  critic.setTrainable(false);
  run(nullptr);
  CHECK_GRADIENTS(policy, expected);
  CHECK(hasZeroGradients(critic));
}

TEST_CASE("backward for a child leaves the gradients of its parent's own parameters alone") {
  LearnedPositions positions = onTestDevice(LearnedPositions(4, 4));
  MultiheadAttention attention = onTestDevice(MultiheadAttention(4, 2));
  Module& child = *attention.listModules().back();
  REQUIRE(&child != &attention);
  Tape tape;
  tape.backward(sum(pow(tape(attention, tape(positions, random({2, 3, 4}))), 2)), child);
  CHECK(norm(attention.gradDict().at("out_proj.weight")).item() > 0);
  CHECK(norm(attention.gradDict().at("in_proj_weight")).item() == 0);
  CHECK(hasZeroGradients(positions));
}

TEST_CASE("Vars take the place of parameters: a low-rank adapter on a frozen layer") {
  Sequential net = tapedNet();
  const Tensor x = random({2, 3});
  const Tensor base = net.get<Linear>(0).weight;
  const auto adapted = [&](Tape& tape, const Var& ab) {
    return tape(net, x, {{"0.weight", base + matmul(ab[0], ab[1])}});
  };
  CHECK_EQ(failuresOf(checkJacobian(adapted, Table{random({4, 1}), random({1, 3})})), "");
  CHECK(hasZeroGradients(net));

  Parameter change(zerosLike(base));
  net.backward(x, onesLike(net.forward(x)));
  const TensorMap expected = takeGradients(net);
  net.setTrainable(false);
  Tape tape;
  tape.backward(sum(tape(net, x, {{"0.weight", base + tape(change)}})));
  CHECK_CLOSE(change.gradWeight, expected.at("0.weight"));
  CHECK(hasZeroGradients(net));
  CHECK_ERROR(tape(net, x, {{"weight", base}}), "no parameter \"weight\"");
  CHECK_ERROR(tape(net, x, {{"0.weight", base}, {"0.weight", base}}), "two substitutes");
}

TEST_CASE("a parameter is a Var, for a penalty or a gradient") {
  Sequential net = tapedNet();
  const Tensor x = random({2, 3});
  const Tensor& weight = net.get<Linear>(2).weight;
  net.backward(x, onesLike(net.forward(x)));
  const Tensor expected = takeGradients(net).at("2.weight") + 2 * weight;

  Tape tape;
  CHECK_ERROR(tape.parameter(weight), "tape.parameter(module, path)");
  const Var w = tape.parameter(net, "2.weight");
  const Var fit = sum(tape(net, x));
  const Var loss = fit + sum(w * tape.parameter(weight));
  CHECK_CLOSE(tape.gradient(loss, w).value(), expected);
  tape.backward(loss);
  CHECK_CLOSE(net.get<Linear>(2).gradWeight, expected);
}

TEST_CASE("a bare parameter is learned by an optimizer, and by L-BFGS") {
  const Tensor goal = tensor({1, -2, 3});
  Parameter p = onTestDevice(Parameter({3}, 0.5));
  const auto evaluate = [&] {
    p.zeroGradParameters();
    Tape tape;
    const Var loss = sum(pow(tape(p) - goal, 2));
    tape.backward(loss);
    return loss.item();
  };
  optim::SGD sgd(p, {.learningRate = 0.5});
  evaluate();
  sgd.step();
  CHECK_CLOSE(p.weight, goal);
  p.reset();
  optim::LBFGS(p, {.lineSearch = true}).step(evaluate);
  CHECK_CLOSE(p.weight, goal, 1e-6);
}

TEST_CASE("a parameter that changed before backward is an error, and no gradient is added") {
  Sequential first = tapedNet(3, 3);
  Sequential second = tapedNet();
  optim::Adam adam(first);
  const TemporaryFolder folder;
  Checkpoint checkpoint(first);
  checkpoint.save(folder / "saved");
  const std::vector<std::function<void()>> changes{[&] { adam.step(); }, [&] { first.updateParameters(0.1); },
                                                   [&] { first.loadStateDict(first.snapshot()); },
                                                   [&] { checkpoint.load(folder / "saved"); }};
  for (const auto& change : changes) {
    Tape tape;
    const Var loss = sum(tape(second, tape(first, random({2, 3}))));
    const Var product = sum(tape.parameter(first, "2.bias") * tape.parameter(second, "2.bias")[0]);
    change();
    CHECK_ERROR(tape.backward(loss), "Sequential > 0 Linear(3 -> 4)", "\"weight\" has changed", "before the optimizer");
    CHECK_ERROR(tape.backward(product, second), "\"bias\" has changed");
    CHECK(hasZeroGradients(second));
    tape.backward(loss, second);  // which does not go through the first
    tape.backward(sum(tape(first, random({2, 3}))));
    second.zeroGradParameters();
  }
}

TEST_CASE("misuse of a tape is an error that says what to do") {
  Sequential net = tapedNet();
  const Tensor x = random({2, 3});
  Var dead;
  {
    Tape gone;
    dead = tanh(gone.watch(x));
  }
  Tape tape;
  Tape other;
  const Var y = tape(net, x);
  CHECK_CLOSE((dead.detach() * 1).value(), tanh(x));
  CHECK_ERROR(dead * 2, "no longer exists", "detach()");
  CHECK_ERROR(tape(net, dead), "no longer exists");
  CHECK_ERROR(y + other.watch(y.value()), "another tape");
  CHECK_ERROR(other.backward(sum(y)), "another tape");
  CHECK_ERROR(other(MSECriterion(), y, y.value()), "another tape");
  CHECK_ERROR(tape.backward(y), "one number", "(2, 2)", "mean");
  CHECK_ERROR(tape.backward(sum(y).detach()), "constant");
  CHECK_ERROR(tape.gradient(y, x), "tape.watch");
  CHECK_ERROR(tape.backward(tape(MSECriterion(), y, 2 * y)), "MSECriterion", "target", "detach()");
  CHECK_ERROR(tape(net, y), "Sequential > 0 Linear(3 -> 4)", "(2, 2)");

  tape.backward(sum(y), {.keep = true});
  const TensorMap once = takeGradients(net);
  tape.backward(sum(y));
  CHECK_GRADIENTS(net, once);
  CHECK_ERROR(tape.backward(mean(y)), "freed", "keep");

  Sequential head = tapedNet(2, 1);
  head.setNeedsGradInput(false);
  CHECK_ERROR(tape.backward(sum(tape(head, tape(net, x)))), "setNeedsGradInput(true)");
  Var orphan;
  {
    Sequential gone = tapedNet();
    orphan = sum(tape(gone, x));
  }
  CHECK_ERROR(tape.backward(orphan), "no longer exists");
}

// The fake GPU pays at each launch for every block that is held.
TEST_SUITE_BEGIN("host");

TEST_CASE("a tape of 100,000 nodes goes back, and frees its values") {
  constexpr int kTurns = 50'000;
  Parameter start = onTestDevice(Parameter({16}, 1));
  const Tensor factor = tensor({1 + 1.0 / kTurns}, {1});
  Tape tape;
  Var x = tape(start);
  for (int i = 0; i < kTurns; ++i) x = x * factor + 0;
  const size_t recorded = memoryUse(device()).liveBytes;
  tape.backward(sum(x));
  CHECK_CLOSE(start.gradWeight, full({16}, std::pow(1 + 1.0 / kTurns, kTurns), DType::Float64));
  CHECK_CLOSE(x.value(), start.gradWeight);
  // Each product kept its operand. The module still holds the first, and the gradient of that.
  CHECK(memoryUse(device()).liveBytes + size_t{kTurns - 2} * 16 * sizeof(double) <= recorded);
}

TEST_SUITE_END();
