// What is special about the containers that wire, repeat or wrap modules.
#include "support/networks.h"

using namespace test;
using namespace wick::nn;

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

TEST_CASE("lists of criteria are weighted sums") {
  const Tensor x = tensor({1, 4});
  const Tensor t = tensor({0, 1});
  CHECK(MultiCriterion().add(MSECriterion(), 2).add(AbsCriterion()).forward(x, t) == 12);
  CHECK(ParallelCriterion(true).add(MSECriterion()).add(std::make_shared<AbsCriterion>(), 3).forward(Table{x, -t}, t) ==
        8);
  CHECK_ERROR(ParallelCriterion().add(MSECriterion()).forward(Table{x}, t), "the target must be a table of 1");
}
