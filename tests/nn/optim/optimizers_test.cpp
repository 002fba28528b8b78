#include "nn/optim/optimizer_cases.h"

using namespace test;
using namespace wick::nn;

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

TEST_CASE("L-BFGS finds the end of Rosenbrock's valley, and backs away from a loss that is NaN") {
  for (const double learningRate : {1.0, 1e4}) {
    Scale layer = ready(Scale(2));
    layer.beta.copy(tensor({-1.2, 1}));
    optim::LBFGS lbfgs(layer, {.learningRate = learningRate,
                               .maxIterations = 200,
                               .maxEvaluations = 5000,
                               .changeTolerance = 1e-20,
                               .lineSearch = true});
    const double first = lbfgs.step([&] {
      const double a = layer.beta.at({0});
      const double b = layer.beta.at({1});
      layer.gradBeta.copy(tensor({-400 * a * (b - a * a) - 2 * (1 - a), 200 * (b - a * a)}));
      return std::abs(a) > 5 ? kNaN : 100 * (b - a * a) * (b - a * a) + (1 - a) * (1 - a);
    });
    CHECK(first == doctest::Approx(24.2));
    CHECK_CLOSE(layer.beta, tensor({1, 1}), 1e-5);
  }
}

TEST_CASE("groups keep their proportion, and a tied weight answers to either path") {
  Sequential net = tiedNet();
  optim::SGD sgd(net, {.learningRate = 0.5});
  const size_t group = sgd.addGroup("2.weight", {.learningRate = 0.125});
  sgd.setLearningRate(0);
  sgd.setLearningRate(4);
  CHECK(sgd.learningRate(group) == 1);
  const auto [parameters, gradients] = net.getParameters();
  parameters.zero();
  gradients.fill(1);
  sgd.step();
  CHECK_EQUAL(net.get<Linear>(0).weight, full({3, 3}, -1));
  CHECK_EQUAL(net.get<Linear>(0).bias, full({3}, -4));
}

TEST_CASE("a schedule follows its optimizer through a move, and rests at its end") {
  Sequential net = smallNet();
  optim::SGD first(net, {.learningRate = 1});
  optim::CosineSchedule cosine(first, {.steps = 2, .minLearningRate = 0.25});
  const optim::SGD moved = std::move(first);
  for (int step = 0; step < 3; ++step) cosine.step();
  CHECK(moved.learningRate() == 0.25);
}

TEST_CASE("optimizers and schedules refuse settings that they cannot follow") {
  Sequential net = smallNet();
  Linear stranger(1, 1);
  optim::Adagrad adagrad(net);
  CHECK_ERROR(adagrad.addGroup("*.gamma", {}), "none of the network's parameters", "0.weight");
  CHECK_ERROR(adagrad.addGroup(stranger, {}), "none of the network's parameters");
  CHECK_ERROR(adagrad.addGroup("*", {.momentum = 0.9}), "Adagrad has no momentum");
  CHECK_ERROR(adagrad.learningRate(1), "no group 1");
  CHECK_ERROR(optim::AdamW(net).addGroup("*", {.momentum = 1}), "beta1");
  CHECK_ERROR(optim::RMSprop(net, {.alpha = 2}), "alpha");
  CHECK_ERROR(optim::Adadelta(net, {.weightDecay = kNaN}), "weightDecay");
  CHECK_ERROR(optim::LBFGS(net).addGroup("*", {}), "no groups");
  CHECK_ERROR(optim::LBFGS(net).Optimizer::step(), "needs a function");
  CHECK_ERROR(optim::CosineSchedule(adagrad, {}), "steps must be at least 1");
  optim::StepSchedule early(adagrad, {.every = 1});
  adagrad.addGroup([](const std::string&, const Tensor& value) { return value.dim() == 1; }, {});
  CHECK_ERROR(early.step(), "Add the groups before");
}

TEST_CASE("Xavier's and Kaiming's weights have the deviations of their papers") {
  const Tensor weight = empty({40, 10, 5, 5}, DType::Float64, device());  // fanIn 250, fanOut 1000
  const auto check = [&](double deviation, bool uniform) {
    CHECK(std::sqrt(mean(weight * weight).item()) / deviation == doctest::Approx(1).epsilon(0.015));
    CHECK(std::abs(mean(weight).item()) < 0.04 * deviation);
    CHECK((max(abs(weight)).item() <= std::sqrt(3) * deviation) == uniform);
  };
  fillXavierUniform(weight, 2);
  check(2 * 0.04, true);
  fillXavierNormal(weight);
  check(0.04, false);
  fillKaimingUniform(weight, {.negativeSlope = 2});
  check(0.04, true);
  fillKaimingNormal(weight, {.fanOut = true});
  check(std::sqrt(0.002), false);
  CHECK_ERROR(fillXavierNormal(random({3})), "(3)");
}
