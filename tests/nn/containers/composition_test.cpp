// What is special about the containers that wire, repeat or wrap modules, and about sequences and attention.
#include "support/networks.h"

#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

/// A user's cell: h' = tanh(x + h).
struct Elman : Layer<Elman> {
  void declare(Fields& f) { f.scratch("h", h); }
  Value updateOutput(const Value& input) override { return h = tanh(input[0].tensor() + input[1].tensor()); }
  Value updateGradInput(const Value& /*input*/, const Value& dy) override {
    const Tensor gradient = dy.tensor() * (1 - h * h);
    return Table{gradient, gradient};
  }

  Tensor h;
};

/// The same, but it does not declare what it keeps.
struct Forgetful : Layer<Forgetful, Elman> {
  void declare(Fields& /*f*/) {}
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a graph has several inputs and outputs, and refuses a node that it lacks") {
  Graph graph;
  const Graph::Node a = graph.input();
  const Graph::Node b = graph.input();
  const Graph::Node square = graph.add(Square(), a);
  graph.setOutputs({graph.add(CSubTable(), {square, b}), square, b});
  const Table input{tensor({3}), tensor({1})};
  const Value output = build(describe(graph))->forward(input);
  CHECK_EQUAL(cat({output[0], output[1], output[2]}), tensor({8, 9, 1}));
  CHECK_ERROR(graph.add(Tanh(), Graph::Node{2}), "no node 2");
  CHECK(graph.size() == 2);
  CHECK_ERROR(graph.forward(input[0]), "Graph", "an entry for each of the graph's inputs");
  CHECK_ERROR(build(R"({"type":"Graph","nInputs":1,"sources":[[0]],"modules":[{"type":"Tanh"}]})")->forward(input[0]),
              "no node 0");
}

TEST_CASE("MapTable and Bottle apply one module's parameters everywhere") {
  const auto linear = std::make_shared<Linear>(ready(Linear(3, 2)));
  const Tensor x = random({2, 4, 3});
  const Tensor expected = wick::linear(x, linear->weight, linear->bias);
  const Value mapped = MapTable(linear).forward(Table{x[0], x[1]});
  CHECK_CLOSE(stack({mapped[0], mapped[1]}), expected);
  CHECK_CLOSE(Bottle(linear).forward(x), expected);
  CHECK(Bottle(Flatten(), 3).forward(random({2, 3, 4, 5})).sizes() == Shape{2, 3, 20});
  CHECK_ERROR(MapTable().forward(Table{x}), "MapTable", "one module");
}

TEST_CASE("WeightNorm starts as its module, and leaves those that share it alone") {
  const auto linear = std::make_shared<Linear>(ready(Linear(3, 2)));
  const ModulePtr twin = linear->sharedClone();
  const Tensor x = random({4, 3});
  const Tensor plain = linear->predict(x);
  WeightNorm normed(linear);
  CHECK_CLOSE(normed.forward(x), plain);
  normed.g *= 2;
  CHECK_CLOSE(normed.forward(x).tensor() - linear->bias, 2 * (plain - linear->bias));
  CHECK_EQUAL(twin->forward(x), plain);
  CHECK_ERROR(WeightNorm(Tanh()), "a module with a weight");
}

TEST_CASE("Sequencer unrolls a user's cell, and the checker sees scratch that is not declared") {
  const Tensor x = random({3, 2, 4});
  Sequencer sequence(Elman(), {4});
  CHECK_CLOSE(sequence.forward(x).tensor()[2], tanh(x[2] + tanh(x[1] + tanh(x[0]))));
  const JacobianReport report = checkJacobian(sequence, x, {.batchDim = 1});
  CHECK_MESSAGE(report.passed(), report);
  CHECK(!checkJacobian(Sequencer(Forgetful(), {4}), x, {.batchDim = 1}).passed());
  const JacobianReport alone = checkJacobian(Forgetful(), Table{x[0], x[1]});
  CHECK(alone.passed());
  CHECK(std::any_of(alone.notes.begin(), alone.notes.end(),
                    [](const std::string& note) { return note.starts_with("scratch"); }));
  CHECK_ERROR(Sequencer(Elman()).forward(x), "needs the sizes of the state");
  CHECK_ERROR(Sequencer(SelectTable(0), {5}).forward(x), "must give a state like");
}

TEST_CASE("each sequence of a batch ends at its own length, whatever lies beyond") {
  const auto check = [](auto layer) {
    const Tensor x = random({4, 3, 2});
    x.narrow(0, 2, 2).select(1, 1).fill(kNaN);
    const Table input{x, tensor({4, 2, 0}, {}, DType::Int32)};
    const Tensor y = layer.remember().forward(input);
    CHECK(std::isfinite(sum(layer.backward(input, onesLike(y))[0]).item() + sum(layer.getParameters().second).item()));
    CHECK_EQUAL(LastStep().forward(Table{y, input[1]}), layer.state()[0]);
    CHECK_EQUAL(y.select(1, 2), zeros({4, 3}));
    CHECK_EQUAL(y[2][1], zeros({3}));
    layer.forget();
    const Tensor shorter = x.narrow(1, 1, 1);
    const Tensor first = layer.forward(shorter.narrow(0, 0, 1));
    CHECK_CLOSE(cat({first, layer.forward(shorter.narrow(0, 1, 1))}), y.narrow(1, 1, 1).narrow(0, 0, 2));
    layer.forget();
    CHECK_ERROR(sum(layer.forward(Table{x, tensor({4, 5, 0}, {}, DType::Int64)})).item(), "5", "out of range");
  };
  check(ready(SeqLLTM(2, 3)));
  check(ready(SeqLSTM(2, 3)));
  check(ready(SeqGRU(2, 3)));
  check(ready(Sequencer(LSTM(2, 3))));
}

TEST_CASE("the sequence layers are their cells, unrolled, at any size") {
  forEachSetting([](DType dtype) {
    const auto check = [&](auto fast, auto cell) {
      Sequencer slow(std::move(cell));
      for (Module* module : std::initializer_list<Module*>{&fast, &slow}) {
        module->to(dtype);
        module->to(device());
      }
      slow.getParameters().first.copy(fast.getParameters().first);
      const Tensor x =
          scrambled(random({draw(3, 4), draw(0, 1) == 0 ? draw(1, 5) : draw(16, 19), fast.inputSize}, dtype));
      CHECK_CLOSE(bothPasses(fast, x), bothPasses(slow, x));
      CHECK_CLOSE(fast.output(), slow.output());
      CHECK_CLOSE(fast.getParameters().second, slow.getParameters().second);
    };
    const int64_t size = draw(1, 9);
    const int64_t state = numThreads() == 2 && dtype == DType::Float64 ? draw(150, 160) : draw(1, 90);
    check(SeqLLTM(size, state), LLTM(size, state));
    check(SeqLSTM(size, state), LSTM(size, state));
    check(SeqGRU(size, state), GRU(size, state));
  });
}

TEST_CASE("a query that sees no key attends to zeros") {
  MultiheadAttention attention = ready(MultiheadAttention(4, 2));
  const Table input{random({2, 3, 4}), tensor({1, 1, 1, 0, 1, 0}, {2, 3}, DType::UInt8)};
  const Tensor y = attention.forward(input);
  CHECK_EQUAL(y[0], zeros({3, 4}));
  CHECK_EQUAL(attention.backward(input, onesLike(y))[0].tensor()[0], zeros({3, 4}));
  CHECK_EQUAL(attention.attentionWeights()[1].select(2, 1), zeros({2, 3}));
  CHECK_ERROR(attention.forward(Table{input[0], input[0]}), "padding mask must be integers of shape (2, 3)");
  CHECK_ERROR(MultiheadAttention(4, 3), "nHeads must divide size");
}

TEST_CASE("lists of criteria are weighted sums") {
  const Tensor x = tensor({1, 4});
  const Tensor t = tensor({0, 1});
  CHECK(MultiCriterion().add(MSECriterion(), 2).add(AbsCriterion()).forward(x, t) == 12);
  CHECK(ParallelCriterion(true).add(MSECriterion()).add(std::make_shared<AbsCriterion>(), 3).forward(Table{x, -t}, t) ==
        8);
  CHECK_ERROR(ParallelCriterion().add(MSECriterion()).forward(Table{x}, t), "the target must be a table of 1");
}
