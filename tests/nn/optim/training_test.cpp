// Whole training runs.
#include "support/networks.h"

using namespace test;
using namespace wick::nn;

namespace {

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
