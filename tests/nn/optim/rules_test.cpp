#include "nn/optim/optimizer_cases.h"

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

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("every optimizer and schedule follows PyTorch's for 50 steps") {
  const TensorMap expected = loadTensors(WICK_TESTS_DIR "/data/optimizers.safetensors");
  CHECK(expected.size() == OptimizerCase::names().size() + 3);
  for (const std::string& name : OptimizerCase::names()) {
    for (const DType dtype : {DType::Float64, DType::Float32}) {
      // A line search branches on the last bits, and the history carries them on.
      if (dtype == DType::Float32 && name.starts_with("lbfgs")) continue;
      INFO(name, " in ", dtype);
      Sequential net = smallNet();
      net.to(dtype);
      const Tensor parameters = net.getParameters().first.copy(expected.at("start"));
      const Tensor x = expected.at("x").to(dtype).to(device());
      const Tensor y = expected.at("y").to(dtype).to(device());
      OptimizerCase c(name, net);
      std::vector<double> losses;
      std::vector<double> rates;
      for (int step = 0; step < 50; ++step) {
        rates.push_back(c.optimizer->learningRate());
        losses.push_back(c.step(x, y));
      }
      CHECK_CLOSE(tensor(losses), expected.at(name).narrow(0, 0, 50), toleranceFor(dtype));
      CHECK_CLOSE(tensor(rates), expected.at(name).narrow(0, 50, 50), 1e-14);
      CHECK_CLOSE(parameters, expected.at(name).narrow(0, 100, 26), toleranceFor(dtype));
    }
  }
}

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

TEST_CASE("denormal momentum becomes zero") {
  Scale layer(20);
  layer.to(device());
  optim::SGD sgd(layer, {.learningRate = 1e30, .momentum = 0.5});
  layer.beta.zero();
  layer.gradBeta.fill(1e-39);
  sgd.step();
  CHECK(sum(layer.beta != 0).item() == 0);
}
