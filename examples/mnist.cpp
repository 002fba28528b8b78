// Classifies small images with one of three networks.
#include "support/digits.h"

#include <wick/nn.h>

#include <iostream>

using namespace wick;

namespace {

nn::Sequential mlp(int64_t height, int64_t width, int64_t classes) {
  return nn::Sequential{
      nn::Flatten(), nn::Linear(height * width, 256), nn::ReLU(), nn::Dropout(0.1), nn::Linear(256, 128),
      nn::ReLU(),    nn::Linear(128, classes)};
}

/// Halves the height and the width.
nn::Sequential convBlock(int64_t planes, int64_t newPlanes) {
  return nn::Sequential{nn::SpatialConvolution(planes, newPlanes, 3, 3, 1, 1, 1).noBias(), nn::SpatialMaxPooling(2, 2),
                        nn::SpatialBatchNormalization(newPlanes), nn::ReLU()};
}

nn::Sequential conv(int64_t height, int64_t width, int64_t classes) {
  return nn::Sequential{convBlock(1, 32),
                        convBlock(32, 64),
                        nn::Flatten(),
                        nn::Dropout(0.3),
                        nn::Linear(64 * (height / 4) * (width / 4), 128),
                        nn::ReLU(),
                        nn::Linear(128, classes)};
}

/// Every position has its own filters, and CMul learns a gain for each plane.
nn::Sequential local(int64_t height, int64_t width, int64_t classes) {
  nn::LocallyConnected filters(1, 16, width, height, 6, 6, 2, 2);
  const int64_t features = 16 * filters.oH * filters.oW;
  nn::CMul gain(16, 1, 1);
  gain.weight.fill(1);
  return nn::Sequential{std::move(filters), std::move(gain),           nn::ReLU(), nn::Flatten(),
                        nn::Dropout(0.3),   nn::Linear(features, 128), nn::ReLU(), nn::Linear(128, classes)};
}

void train(const std::string& model, examples::Digits& digits, examples::Run& run) {
  run.setUp("mnist-" + model);
  digits.load(run.device);

  const auto make = model == "mlp" ? mlp : model == "conv" ? conv : local;
  nn::Sequential net = make(digits.height(), digits.width(), digits.classes());
  net.setNeedsGradInput(false);  // nothing reads the gradient of the images
  net.to(run.device);
  std::cout << nn::summary(net, {run.batchSize, 1, digits.height(), digits.width()});

  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  data::Loader loader(digits.train, {.batchSize = run.batchSize, .shuffle = true});
  run.start(net, adam, loader);
  // A GPU records the step once, and then replays it. On the CPU this is only the function.
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    net.backward(x, criterion.backward(scores, y));
    adam.step();
    return criterion.loss(scores, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    run.endEpoch();
  }
  run.saveResults(net);
  digits.report(net, run);
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a classifier on MNIST, or on any set of images in its format.");
  std::string model = "mlp";
  flags.add("--model", model, "The network", {"mlp", "conv", "local"});
  examples::Digits digits(flags);
  examples::Run run(flags, /*epochs*/ 8, /*batch size*/ 64, /*learning rate*/ 0.003);
  return flags.run(argc, argv, [&] { train(model, digits, run); });
}
