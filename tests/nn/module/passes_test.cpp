#include "support/networks.h"

#include <sstream>

using namespace test;
using namespace wick::nn;

namespace {

template <class T>
constexpr bool kCanAdd = requires(Sequential net) {
  net.add(std::declval<T>());
};
static_assert(kCanAdd<Linear> && kCanAdd<ModulePtr&> && kCanAdd<const std::shared_ptr<Linear>&>);
static_assert(!kCanAdd<Linear&> && !kCanAdd<const Linear&> && !std::is_constructible_v<Sequential, Linear&>);

struct Constant : Layer<Constant, Scale> {
  Value updateOutput(const Value& /*x*/) override { return beta; }
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a table of one table is a copy, unless that is wrapped in a Value") {
  const Table pair = {random({1}), random({2})};
  CHECK(shapeOf(Table{pair}) == "{(1), (2)}");
  CHECK(shapeOf(Table{Value(pair)}) == "{{(1), (2)}}");
  CHECK(shapeOf(Table{pair, pair[0]}) == "{{(1), (2)}, (1)}");
  CHECK_ERROR(Value(pair).tensor(), "expected a tensor", "{(1), (2)}");
  CHECK_ERROR(pair[0][0], "expected a table");
  CHECK_ERROR(pair[2], "no entry 2");
}

TEST_CASE("a result that is kept is never written to") {
  Sequential net = smallNet();
  const Tensor x = random({2, 3});
  const Tensor gradInput = bothPasses(net, x);
  const Tensor output = net.output();
  const Tensor kept = cat({output, gradInput}, 1);
  bothPasses(net, random({2, 3}));
  CHECK_EQUAL(cat({output, gradInput}, 1), kept);

  Constant constant;
  CHECK(!constant.forward(x).tensor().sharesStorage(constant.beta));
}

TEST_CASE("backward belongs to the latest forward, and may be repeated") {
  Sequential net = smallNet();
  const Tensor x = random({3, 3});
  const Tensor dy = random({3, 2});
  CHECK_ERROR(net.backward(x, dy), "needs a forward");
  net.forward(x);
  CHECK_ERROR(net.backward(x.clone(), dy), "another input", "sharedClone");
  CHECK_ERROR(net.backward(x.t(), dy), "another input");
  CHECK_ERROR(net.backward(x, x), "gradOutput", "(3, 2)", "(3, 3)");
  CHECK_ERROR(net.backward(x, dy.to(DType::Float32)), "Float32", "Float64");
  CHECK_EQUAL(net.backward(x.view({3, 3}), dy), net.backward(x, dy));
  net.clearState();
  CHECK(!net.get(0)->output().defined());
  CHECK(x.nElement() == 9);
  CHECK_ERROR(net.backward(x, dy), "needs a forward");
}

TEST_CASE("predict evaluates, keeps nothing, and leaves a pending backward alone") {
  Sequential net = ready(Sequential{Linear(3, 4), Tanh(), Dropout()});
  const Tensor x = random({5, 3});
  const size_t before = memoryUse(device()).liveBytes;
  net.predict(x);
  CHECK(memoryUse(device()).liveBytes == before);
  const Tensor expected = bothPasses(net, x);
  const Tensor z = random({2, 3});
  CHECK_EQUAL(net.predict(z), tanh(net.get(0)->predict(z)));
  CHECK(net.get(2)->isTraining());
  CHECK_EQUAL(net.backward(x, onesLike(net.output())), expected);
}

TEST_CASE("an error gives the layer's path and both shapes, and the network still works") {
  Sequential net = ready(Sequential{Identity(), Sequential{ReLU(), Linear(6, 2)}});
  CHECK_ERROR(net.forward(random({4, 2, 3})), "Sequential > 1 Sequential > 1 Linear(6 -> 2): ", "must be 6",
              "(4, 2, 3)", "Flatten");
  CHECK_ERROR(net.predict(random({4, 6}, DType::Float32)), "1 Linear(6 -> 2): ", "Float32", "Float64");
  CHECK_ERROR(net.forward(Table{random({1})}), "0 ReLU: ", "expected a tensor");
  CHECK_ERROR(net.forward(Tensor()), "undefined");
  CHECK(bothPasses(net, random({4, 6})).sizes() == Shape{4, 6});
}

TEST_CASE("one module in two places is an error that says what to do") {
  const ModulePtr layer = std::make_shared<Tanh>();
  CHECK_ERROR((Sequential{layer, layer}), "two places", "sharedClone");
  const auto inner = std::make_shared<Sequential>();
  Sequential outer = {layer, inner};
  inner->add(layer);
  CHECK_ERROR(outer.forward(random({2})), "two places");
  CHECK_ERROR(inner->add(inner), "two places");
  CHECK_ERROR(inner->add(ModulePtr()), "null");
}

TEST_CASE("a container chains, hands out its modules, and replaces them") {
  Linear named(2, 3);
  Sequential net = Sequential().add(std::move(named)).add(Sequential{ReLU(), Linear(3, 1)});
  CHECK(net.get<Linear>(0).outputSize == 3);
  CHECK_ERROR(net.get<Tanh>(0), "Linear(2 -> 3)", "Tanh");
  CHECK_ERROR(net.get(2), "no module 2");
  CHECK_ERROR(named.forward(ones({2})), "moved");  // NOLINT(bugprone-use-after-move)
  CHECK(net.listModules().size() == 5);
  CHECK(net.findModules("nn.Linear").size() == 2);
  net.replace([](const ModulePtr& module) { return module->typeName() == "ReLU" ? std::make_shared<Tanh>() : module; });
  CHECK(net.findModules<Tanh>().size() == 1);
}

TEST_CASE("a container releases inner input gradients, unless told to keep them") {
  Sequential net = smallNet();
  const Tensor x = random({2, 3});
  bothPasses(net, x);
  CHECK_ERROR(net.get(1)->gradInput(), "keepOutputs()");
  net.keepOutputs();
  bothPasses(net, x);
  CHECK(net.get(1)->gradInput().sizes() == Shape{2, 4});
}

TEST_CASE("without the input's gradient, the parameters' are the same") {
  Sequential net = ready(Sequential{Tanh(), ConcatTable{Linear(3, 3), Scale(3)}, CAddTable(), Linear(3, 1)});
  const ModulePtr full = net.clone();
  net.setNeedsGradInput(false);
  const Tensor x = random({2, 3});
  CHECK(!bothPasses(net, x).defined());
  CHECK(bothPasses(*full, x).defined());
  CHECK_EQUAL(net.getParameters().second, full->getParameters().second);
}

TEST_CASE("a gradient that another module left out is an error that says why") {
  Sequential generator = smallNet();
  Linear critic = ready(Linear(2, 1));
  critic.setNeedsGradInput(false);
  const Tensor x = random({2, 3});
  CHECK_ERROR(generator.backward(x, bothPasses(critic, generator.forward(x))), "undefined", "setNeedsGradInput");
}

TEST_CASE("a summary by shape gives indices to a network that takes them") {
  const Sequential embedding = ready(Sequential{Transpose({0, 1}), LookupTable(5, 3), SeqLLTM(3, 4)});
  CHECK(summary(embedding, {2, 7}).find("(7, 2, 4)") != std::string::npos);
  CHECK(summary(ready(Sequential{OneHot(5), Linear(5, 3)}), {2, 7}).find("(2, 7, 3)") != std::string::npos);
}

TEST_CASE("a graph prints where each module gets its input") {
  Graph graph;
  const auto x = graph.input();
  const auto hidden = graph.add(Sequential{Linear(3, 3), Tanh()}, x);
  graph.setOutputs({graph.add(CAddTable(), {hidden, x}), hidden});
  std::ostringstream text;
  text << graph;
  CHECK(text.str() ==
        "Graph(gives 1, 0)\n|- 0 Sequential <- input 0\n|  |- 0 Linear(3 -> 3)\n|  `- 1 Tanh\n"
        "`- 1 CAddTable <- 0, input 0");
}

TEST_CASE("a network prints as a tree, and its summary has shapes and counts") {
  Sequential net = ready(Sequential{Sequential{Linear(3, 4), ELU(0.5)}, Scale(4)});
  net.get(1)->setTrainable(false);
  std::ostringstream text;
  text << net;
  CHECK(text.str() ==
        "Sequential\n|- 0 Sequential\n|  |- 0 Linear(3 -> 4)\n|  `- 1 ELU(alpha=0.5)\n`- 1 Scale(size=4)");
  CHECK(summary(net, {5, 3}) ==
        "Layer                   Output  Parameters\n"
        "Sequential              (5, 4)          20\n"
        "|- 0 Sequential         (5, 4)          16\n"
        "|  |- 0 Linear(3 -> 4)  (5, 4)          16\n"
        "|  `- 1 ELU(alpha=0.5)  (5, 4)           0\n"
        "`- 1 Scale(size=4)      (5, 4)           4\n"
        "20 parameters, 16 of them trainable\n");
}

TEST_CASE("a fused ReLU changes no result, and keepOutputs brings back each layer's") {
  Sequential net = ready(Sequential{Sequential{SpatialConvolution(2, 3, 2, 2), SpatialBatchNormalization(3)}, ReLU(),
                                    SpatialConvolution(3, 2, 2, 2), ReLU(), SpatialMaxPooling(2, 2), Flatten(),
                                    BatchNormalization(8), ReLU()});
  const ModulePtr plain = net.clone();
  plain->keepOutputs();
  const Tensor x = random({5, 2, 6, 6});
  const Tensor dy = random({5, 8});
  for (const bool training : {true, false}) {
    for (Module* module : {static_cast<Module*>(&net), plain.get()}) training ? module->training() : module->evaluate();
    CHECK_CLOSE(net.forward(x), plain->forward(x));
    CHECK_CLOSE(net.predict(x), plain->predict(x));
    CHECK_CLOSE(net.backward(x, dy), plain->backward(x, dy));
    CHECK_CLOSE(net.getParameters().second, plain->getParameters().second);
  }
  net.forward(x);
  CHECK_ERROR(net.get(3)->output(), "keepOutputs()");
  CHECK(min(net.get<Sequential>(0).get(1)->output()).item() < 0);
  CHECK(min(net.get(1)->output()).item() == 0);
  net.keepOutputs();
  plain->forward(x);
  CHECK_CLOSE(net.backward(x, dy), plain->backward(x, dy));
  net.forward(x);
  CHECK(min(net.get(0)->output()).item() < 0);
}
