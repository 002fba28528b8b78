// Optimizers, the loader, and the two together.
#include "support/networks.h"

#include <cmath>

using namespace test;
using namespace wick::nn;

namespace {

/// Minimises (w - 1)² from w = 3 for ten steps, in every element of a layer and by `rule` on one number.
template <class Optimizer, class Options>
void checkRule(const Options& options, const std::function<void(double& w, double gradient, int step)>& rule) {
  Scale layer = ready(Scale(21));
  layer.beta.fill(3);
  Optimizer optimizer(layer, options);
  double w = 3;
  for (int step = 1; step <= 10; ++step) {
    layer.gradBeta.copy(2 * (layer.beta - 1));
    optimizer.step();
    rule(w, 2 * (w - 1), step);
  }
  CHECK_CLOSE(layer.beta, full({21}, w, DType::Float64));
  CHECK(norm(layer.gradBeta).item() > 0);
}

/// Tells whether the left half of an image is brighter than the right. Returns the last epoch's mean loss.
double train(Sequential& net, int epochs) {
  const Tensor images = random({64, 1, 4, 4}, DType::Float32);
  const Tensor labels = sum(images.narrow(3, 0, 2) - images.narrow(3, 2, 2), {1, 2, 3}) > 0;
  CrossEntropyCriterion criterion;
  optim::Adam adam(net, {.learningRate = 0.03});
  data::Loader loader(images, labels, {.batchSize = 16, .shuffle = true});
  double total = 0;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    total = 0;
    for (const auto& [x, y] : loader) {
      net.zeroGradParameters();
      const Tensor scores = net.forward(x);
      total += criterion.forward(scores, y);
      net.backward(x, criterion.backward(scores, y));
      adam.step();
    }
  }
  return total / static_cast<double>(loader.size());
}

Sequential imageNet() {
  Sequential net{SpatialConvolution(1, 4, 3, 3, 1, 1, 1),
                 SpatialBatchNormalization(4),
                 ReLU(),
                 LocallyConnected(4, 4, 4, 4, 3, 3),
                 Dropout(0.1),
                 Flatten(),
                 Linear(16, 2)};
  net.to(device());
  return net;
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("SGD follows its equations") {
  checkRule<optim::SGD>(optim::SGDOptions{.learningRate = 0.1, .weightDecay = 0.2},
                        [](double& w, double g, int) { w -= 0.1 * (g + 0.2 * w); });
  for (const bool nesterov : {false, true}) {
    double v = 0;
    checkRule<optim::SGD>(optim::SGDOptions{0.05, 0.9, nesterov, 0.2}, [&](double& w, double g, int) {
      g += 0.2 * w;
      v = 0.9 * v + g;
      w -= 0.05 * (nesterov ? g + 0.9 * v : v);
    });
  }
}

TEST_CASE("Adam follows its equations") {
  double m = 0;
  double v = 0;
  checkRule<optim::Adam>(optim::AdamOptions{0.1, 0.8, 0.9, 0.01, 0.2}, [&](double& w, double g, int t) {
    g += 0.2 * w;
    m = 0.8 * m + 0.2 * g;
    v = 0.9 * v + 0.1 * g * g;
    w -= 0.1 * m / (1 - std::pow(0.8, t)) / (std::sqrt(v / (1 - std::pow(0.9, t))) + 0.01);
  });
}

TEST_CASE("an optimizer's state follows a move, to and getParameters") {
  Scale layer(2);
  optim::SGD sgd(layer, {.learningRate = 1, .momentum = 0.5});
  layer.gradBeta.fill(1);
  sgd.step();
  Sequential net = ready(Sequential{std::move(layer)});
  const Tensor flat = net.getParameters().first;
  sgd.setLearningRate(2);
  sgd.step();
  CHECK_EQUAL(flat, tensor({-3, -3}));
}

TEST_CASE("an optimizer refuses a network that has changed or is gone") {
  auto net = std::make_shared<Sequential>(Sequential{Linear(1, 1), Sequential{Tanh()}});
  optim::SGD first(*net);
  net->get<Sequential>(1).add(ReLU());
  CHECK_ERROR(first.step(), "new optimizer");
  optim::SGD second(*net);
  net->replace(
      [](const ModulePtr& module) { return module->typeName() == "ReLU" ? std::make_shared<Tanh>() : nullptr; });
  CHECK_ERROR(second.step(), "new optimizer");
  CHECK_ERROR(optim::SGD(*net, {.learningRate = -1}), "learning rate");
  CHECK_ERROR(optim::SGD(*net, {.nesterov = true}), "momentum");
  net.reset();
  CHECK_ERROR(second.step(), "no longer exists");
}

TEST_CASE("denormal momentum becomes zero") {
  Scale layer(20);
  layer.to(device());
  optim::SGD sgd(layer, {.learningRate = 1e30, .momentum = 0.5});
  layer.beta.zero();
  layer.gradBeta.fill(1e-39);
  sgd.step();
  CHECK(sum(layer.beta != 0).item() == 0);
}

TEST_CASE("clipping scales gradients down, also those whose squares overflow") {
  Sequential net{Scale(1), Scale(1)};
  net.to(device());
  const Tensor gradients = net.getParameters().second;
  for (const double size : {1.0, 1e25}) {
    gradients.copy(tensor({3 * size, -4 * size}));
    CHECK(optim::clipGradNorm(net, 1) == doctest::Approx(5 * size));
    CHECK_CLOSE(gradients, tensor({0.6, -0.8}));
  }
  optim::clipGradNorm(net, 2);
  optim::clipGradValue(net, 0.7);
  CHECK_CLOSE(gradients, tensor({0.6, -0.7}));
}

TEST_CASE("a loader gives every sample once, in a new order each epoch, and keeps the short batch") {
  const Tensor ids = arange(10, DType::Int64, device());
  data::Loader loader(Table{ids * 2, ids.view({10, 1})}, ids, {.batchSize = 4, .shuffle = true});
  const auto epoch = [&] {
    std::vector<Tensor> batches;
    for (const auto& [x, y] : loader) {
      CHECK_EQUAL(x[0], y * 2);
      batches.push_back(y);
    }
    CHECK(batches.back().size(0) == 2);
    return cat(batches);
  };
  const Tensor first = epoch();
  CHECK_EQUAL(topk(first, 10, 0, false).values, ids);
  CHECK(values(first) != values(epoch()));
  CHECK_EQUAL(data::Loader(ids, ids, {.batchSize = 99}).begin()->target, ids);
  CHECK(data::Loader(ids, ids, {.batchSize = 4, .dropLast = true}).size() == 2);
  CHECK_ERROR(data::Loader(ids, random({9})), "(10)", "(9)");
  CHECK_ERROR(data::Loader(ids, ids, {.batchSize = 0}), "batchSize");
}

TEST_CASE("a split loses and repeats nothing") {
  const Tensor ids = arange(10, DType::Int64, device());
  const auto [kept, heldOut] = data::split(ids * 2, ids, 0.3);
  CHECK(heldOut.target.size(0) == 3);
  CHECK_EQUAL(heldOut.input, heldOut.target * 2);
  CHECK_EQUAL(topk(cat({kept.target, heldOut.target}), 10, 0, false).values, ids);
}

TEST_CASE("a small network trains to convergence") {
  Sequential net = imageNet();
  CHECK(train(net, 25) < 0.1);
}

TEST_CASE("two runs with one seed give the same bits") {
  const auto run = [](uint64_t seed) {
    manualSeed(seed);
    Sequential net = imageNet();
    train(net, 2);
    return values(net.getParameters().first);
  };
  CHECK(run(3) == run(3));
  CHECK(run(3) != run(4));
}
