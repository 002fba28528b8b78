// A layer of your own: write it, check its gradients, train it, save it and load it again.
#include "support/run.h"

#include <wick/nn.h>
#include <wick/nn/jacobian.h>

#include <iostream>

using namespace wick;

namespace {

/// y = x * sigmoid(beta * x), with a learned beta for each of `size` features. The input is (..., size).
struct Swish : nn::Layer<Swish> {
  explicit Swish(int64_t size) : size(size), beta(ones({size})), gradBeta(zeros({size})) {}

  // Cloning, converting, printing, saving and the optimizers all work from this.
  void declare(nn::Fields& f) {
    f.option("size", size);
    f.parameter("beta", beta, gradBeta);
    f.scratch("gate", gate);
  }

  nn::Value updateOutput(const nn::Value& input) override {
    const Tensor& x = input.tensor();
    gate = sigmoid(beta * x);
    return x * gate;
  }

  nn::Value updateGradInput(const nn::Value& input, const nn::Value& gradOutput) override {
    return gradOutput.tensor() * (gate + beta * input.tensor() * gate * (1 - gate));
  }

  void accGradParameters(const nn::Value& input, const nn::Value& gradOutput, double scale) override {
    const Tensor& x = input.tensor();
    gradBeta += scale * sumTo(gradOutput.tensor() * x * x * gate * (1 - gate), beta.sizes());
  }

  int64_t size;
  Tensor beta, gradBeta;
  Tensor gate;
};

void demonstrate(examples::Run& run) {
  run.setUp("custom_layer");
  nn::registerModule<Swish>("Swish");

  const nn::JacobianReport report = nn::checkJacobian(Swish(4), randn({3, 4}));
  std::cout << "The Jacobian check of Swish " << report << '\n';
  if (!report.passed()) throw Error("the layer is wrong");

  // Fit a sine wave with it.
  nn::Sequential net{nn::Linear(1, 32), Swish(32), nn::Linear(32, 32), Swish(32), nn::Linear(32, 1)};
  net.to(run.device);
  std::cout << net << '\n';
  const Tensor inputs = rand({2048, 1}, DType::Float32, run.device) * 8 - 4;

  nn::MSECriterion criterion;
  optim::Adam adam(net);
  data::Loader loader(inputs, sin(inputs), {.batchSize = run.batchSize, .shuffle = true});
  run.start(net, adam, loader);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor guess = net.forward(x);
    net.backward(x, criterion.backward(guess, y));
    adam.step();
    return criterion.loss(guess, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    run.endEpoch();
  }

  const nn::ModulePtr loaded = nn::load(run.saveResults(net));
  std::cout << "The loaded model says that sin(1) is " << loaded->predict(ones({1})).tensor().item() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Defines a layer, checks its Jacobians, and trains a network with it.");
  examples::Run run(flags, /*epochs*/ 10, /*batch size*/ 32, /*learning rate*/ 0.02);
  return flags.run(argc, argv, [&] { demonstrate(run); });
}
