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

TEST_SUITE_END();
