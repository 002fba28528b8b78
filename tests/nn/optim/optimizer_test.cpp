#include "support/networks.h"

using namespace test;
using namespace wick::nn;

namespace {

/// Counts how often the runtime asks for its fields.
struct VisitedScale : Layer<VisitedScale> {
  void declare(Fields& f) {
    ++visits;
    f.parameter("weight", weight, gradWeight);
  }
  Value updateOutput(const Value& x) override { return x; }
  Value updateGradInput(const Value& /*x*/, const Value& dy) override { return dy; }

  static inline int64_t visits = 0;
  Tensor weight = ones({1}), gradWeight = ones({1});
};

}  // namespace

TEST_SUITE_BEGIN("nn");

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

TEST_CASE("an optimizer, its groups, clipping and a checkpoint visit each layer a fixed number of times") {
  registerModule<VisitedScale>("VisitedScale");
  const TemporaryFolder folder;
  const auto visitsWith = [&](int layers) {
    Sequential net;
    for (int i = 0; i < layers; ++i) net.add(VisitedScale());
    VisitedScale::visits = 0;
    optim::Adam adam(net);
    adam.addGroup(net, {.learningRate = 0.1});
    optim::clipGradNorm(net, 1);
    optim::clipGradValue(net, 1);
    adam.step();
    Checkpoint checkpoint(net);
    checkpoint.add("adam", adam).save(folder / "run");
    checkpoint.load(folder / "run");
    return VisitedScale::visits;
  };
  const int64_t few = visitsWith(20);
  CHECK(few >= 20);
  CHECK(visitsWith(80) <= 5 * few);
}
