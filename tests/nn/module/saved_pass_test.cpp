#include "support/networks.h"
#include "support/twice.h"

#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

/// The input's gradient and then the parameters', as one vector.
Tensor allGradients(Module& net, const Tensor& gradInput) {
  std::vector<Tensor> parts{gradInput.reshape({-1})};
  for (const Tensor& gradient : net.parameters().second) parts.push_back(gradient.view({-1}));
  return cat(parts, 0);
}

/// Each kind of container around one module, which maps (4, 4, 3) to itself.
std::vector<std::function<ModulePtr(const ModulePtr&)>> wrappers() {
  return {
      [](const ModulePtr& m) { return std::make_shared<Sequential>(m, Tanh()); },
      [](const ModulePtr& m) { return std::make_shared<Residual>(m); },
      [](const ModulePtr& m) { return std::make_shared<Bottle>(m); },
      [](const ModulePtr& m) { return std::make_shared<Bidirectional>(m, Tanh()); },
      [](const ModulePtr& m) { return std::make_shared<Concat>(Concat(1).add(m).add(Tanh())); },
      [](const ModulePtr& m) { return std::make_shared<Twice>(m); },
      [](const ModulePtr& m) { return std::make_shared<Sequential>(SplitTable(0), MapTable(m), JoinTable(0)); },
      [](const ModulePtr& m) {
        auto graph = std::make_shared<Graph>();
        graph->add(Tanh(), graph->add(m, graph->input()));
        return graph;
      },
  };
}

/// Runs `net` both ways, and then again with `between` in the middle.
void checkUndisturbed(Module& net, const std::function<void()>& between) {
  INFO(net.label());
  const Tensor x = random({4, 4, 3});
  net.seed(1);
  net.zeroGradParameters();
  const Tensor dy = random(net.forward(x).sizes());
  const Tensor expected = allGradients(net, net.backward(x, dy));
  net.seed(1);
  net.zeroGradParameters();
  net.forward(x);
  between();
  CHECK_CLOSE(allGradients(net, net.backward(x, dy)), expected);
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a pass that was taken is gone back through, in any order and repeatedly") {
  Sequential net = ready(Sequential{Linear(3, 4), Tanh(), Dropout(0.5), Linear(4, 2)});
  const ModulePtr twin = net.clone();
  const Tensor first = random({5, 3}), second = random({2, 3});
  const Tensor dyFirst = random({5, 2}), dySecond = random({2, 2});
  net.seed(1);
  twin->seed(1);
  const Tensor y = net.forward(first);
  const SavedPass saved = net.takePass();
  CHECK(saved.input().tensor().isSetTo(first));
  CHECK(saved.output().tensor().isSetTo(y));
  CHECK(net.output().tensor().isSetTo(y));
  CHECK_ERROR(net.backward(first, dyFirst), "needs a forward");
  CHECK_ERROR(net.takePass(), "needs a forward");
  net.forward(second);

  twin->forward(first);
  const Tensor gradFirst = twin->backward(first, dyFirst);
  twin->forward(second);
  CHECK_CLOSE(saved.backward(dyFirst), gradFirst);
  CHECK_CLOSE(net.backward(second, dySecond), twin->backward(second, dySecond));
  CHECK_CLOSE(saved.backward(dyFirst, {.gradParameters = false}), gradFirst);
  CHECK_CLOSE(allGradients(net, gradFirst), allGradients(*twin, gradFirst));
}

TEST_CASE("a saved pass follows its module through a move, and refuses one that has changed or is gone") {
  const Tensor x = random({2, 3}), dy = random({2, 2});
  CHECK_ERROR(SavedPass().backward(dy), "empty", "takePass");
  SavedPass saved;
  {
    Sequential net = smallNet();
    net.forward(x);
    const Tensor expected = net.backward(x, dy);
    saved = net.takePass();
    Sequential moved = std::move(net);
    CHECK_ERROR(saved.backward(x), "gradOutput", "(2, 2)");
    CHECK_CLOSE(saved.backward(dy), expected);
    moved.add(Tanh());
    CHECK_ERROR(saved.backward(dy), "added or replaced");
  }
  CHECK_ERROR(saved.backward(dy), "no longer exists");
}

TEST_CASE("a user's container runs its child twice, with fusion inside it") {
  const auto block = std::make_shared<Sequential>(SpatialConvolution(3, 3, 1, 1), SpatialBatchNormalization(3), ReLU(),
                                                  Linear(2, 2), Tanh());
  Sequential net = ready(Sequential{Twice(block)});
  const Tensor x = random({2, 3, 2, 2});
  const JacobianReport report = checkJacobian(net, x);
  CHECK_MESSAGE(report.passed(), report);
  const Tensor y = net.forward(x);
  CHECK(!block->get(1)->output().tensor().sharesStorage(block->get(1)->output()));  // it was never stored
  net.predict(random({1, 3, 2, 2}));
  const Tensor fused = net.backward(x, y);
  net.keepOutputs();
  CHECK_CLOSE(net.forward(x), y);
  CHECK_CLOSE(net.backward(x, y), fused);
}

TEST_CASE("a container goes back through the pass that it ran, whoever has run its child since") {
  for (const auto& wrap : wrappers()) {
    const auto inner = std::make_shared<Linear>(3, 3);
    const auto child = std::make_shared<Sequential>(inner, Dropout(0.5));
    const ModulePtr net = wrap(child);
    net->to(DType::Float64);
    net->to(device());
    checkUndisturbed(*net, [&] { child->forward(random({2, 3})); });
    checkUndisturbed(*net, [&] {
      inner->forward(random({4, 4, 3}));
      inner->forward(random({1, 3}));
    });
    Sequential other{child};
    checkUndisturbed(*net, [&] { other.forward(random({4, 4, 3})); });
  }
  const auto inner = std::make_shared<Linear>(3, 3);
  WeightNorm normed = ready(WeightNorm(inner));
  checkUndisturbed(normed, [&] { inner->forward(random({4, 4, 3})); });
}

TEST_CASE("a pass that is lost to a third network is an error that says what to do") {
  const auto shared = std::make_shared<Tanh>();
  std::vector<Sequential> nets;
  nets.reserve(3);
  const Tensor x = random({2, 3});
  for (int i = 0; i < 3; ++i) nets.emplace_back(shared).forward(x);
  CHECK_ERROR(nets[0].backward(x, x), "Tanh", "has run again", "sharedClone");
}

TEST_CASE("batch normalisation goes back with the statistics that it used") {
  BatchNormalization norm = ready(BatchNormalization(3));
  const ModulePtr other = norm.sharedClone();
  norm.evaluate();
  const Tensor x = random({8, 3}), dy = random({8, 3});
  const Tensor expected = dy * norm.weight / std::sqrt(1 + norm.eps);
  norm.forward(x);
  other->forward(random({8, 3}) * 10);
  CHECK_CLOSE(norm.backward(x, dy), expected);
  CHECK_CLOSE(norm.gradWeight, sum(x * dy, 0) / std::sqrt(1 + norm.eps));
}

TEST_CASE("WeightNorm trains its gain around a frozen layer") {
  WeightNorm net = ready(WeightNorm(Linear(3, 2)));
  auto& inner = net.get<Linear>(0);
  inner.setTrainable(false);
  const Tensor x = random({4, 3}), dy = random({4, 2});
  net.forward(x);
  net.backward(x, dy);
  CHECK_CLOSE(net.gradG, sum(matmul(x, inner.weight.t()) * dy, 0) / sqrt(sum(inner.weight * inner.weight, 1)));
  CHECK(norm(inner.gradWeight).item() + norm(inner.gradBias).item() == 0);
  CHECK(!inner.isTrainable());
}

TEST_CASE("a substitute takes a parameter's place for one pass, and gets its gradient") {
  Sequential net = ready(Sequential{Linear(3, 3), Linear(3, 2)});
  auto& first = net.get<Linear>(0);
  auto& last = net.get<Linear>(1);
  const Tensor own = last.weight;
  const Tensor x = random({4, 3}), dy = random({4, 2});
  const ParameterSubstitute weight{"1.weight", random({3, 2}).t()};
  const Tensor hidden = first.predict(x);
  CHECK_CLOSE(net.forwardWith(x, {&weight, 1}), matmul(hidden, weight.value.t()) + last.bias);
  CHECK(last.weight.isSetTo(own));

  const SavedPass saved = net.takePass();
  const Tensor gradient = zerosLike(own);
  CHECK_CLOSE(saved.backward(dy, {.gradParameters = false, .scale = 2}, {&gradient, 1}),
              matmul(matmul(dy, weight.value), first.weight));
  CHECK_CLOSE(gradient, 2 * matmul(dy.t(), hidden));
  CHECK(norm(allGradients(net, zerosLike(x))).item() == 0);
  saved.backward(dy);
  CHECK_CLOSE(last.gradBias, sum(dy, 0));
  CHECK(norm(last.gradWeight).item() == 0);

  const ParameterSubstitute misnamed{"2.weight", own}, misshapen{"1.weight", x};
  CHECK_ERROR(net.forwardWith(x, {&misnamed, 1}), "no parameter \"2.weight\"");
  CHECK_ERROR(net.forwardWith(x, {&misshapen, 1}), "(2, 3)", "(4, 3)");
}

TEST_SUITE_END();
