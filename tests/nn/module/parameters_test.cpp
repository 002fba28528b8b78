#include "support/networks.h"

#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

bool isTied(Module& net) {
  auto& layers = dynamic_cast<Sequential&>(net);
  return layers.get<Linear>(0).weight.isSetTo(layers.get<Linear>(2).weight) &&
         layers.get<Linear>(0).gradWeight.isSetTo(layers.get<Linear>(2).gradWeight);
}

struct Unlisted : Scale {};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a decoder shares the transpose of its encoder's weight") {
  Sequential net = ready(Sequential{Linear(3, 2, false), TransposedLinear(2, 3)});
  CHECK_ERROR(Linear(2, 3).share(*net.get(0), "weight"), "(3, 2)", "(2, 3)", "TransposedLinear");
  net.get(1)->share(*net.get(0), "weight");
  net.get<Linear>(0).weight.copy(tensor({1, 2, 3, 4, 5, 6}, {2, 3}));
  net.get<TransposedLinear>(1).bias.fill(1);

  // The code is (1, 4), and its gradient for a gradOutput of ones is (6, 15).
  const Tensor x = tensor({1, 0, 0}, {1, 3});
  CHECK_EQUAL(net.predict(x), tensor({18, 23, 28}, {1, 3}));
  bothPasses(net, x);
  CHECK_EQUAL(net.get<Linear>(0).gradWeight, tensor({1 + 6, 1, 1, 4 + 15, 4, 4}, {2, 3}));
}

TEST_CASE("the state dict holds views by path, and a snapshot holds copies") {
  Sequential net = smallNet();
  const TensorMap before = net.snapshot();
  net.stateDict().at("2.bias").fill(7);
  CHECK_EQUAL(net.get<Linear>(2).bias, tensor({7, 7}));
  CHECK(net.gradDict().at("0.weight").isSetTo(net.get<Linear>(0).gradWeight));
  net.loadStateDict(before);
  CHECK_EQUAL(net.get<Linear>(2).bias, before.at("2.bias"));
}

TEST_CASE("a state dict that does not fit lists every problem and changes nothing") {
  Sequential net = smallNet();
  const Tensor before = net.getParameters().first.clone();
  CHECK_ERROR(
      net.loadStateDict(
          {{"0.weight", zeros({4, 3})}, {"0.bias", zeros({5})}, {"2.weight", zeros({2, 4})}, {"extra", zeros({1})}}),
      "missing: 2.bias", "unexpected: extra", "0.bias must have the shape (4), but it has (5)");
  CHECK_EQUAL(net.getParameters().first, before);
}

TEST_CASE("a second getParameters leaves the first live") {
  Sequential net = smallNet();
  const auto [values, gradients] = net.getParameters();
  CHECK(values.size(0) == 26);
  CHECK(net.getParameters().first.isSetTo(values));
  CHECK(net.get(2)->getParameters().first.sharesStorage(values));
  values.fill(2);
  CHECK_EQUAL(net.get<Linear>(2).bias, tensor({2, 2}));
  bothPasses(net, random({5, 3}));
  CHECK_EQUAL(gradients.narrow(0, 24, 2), tensor({5, 5}));
}

TEST_CASE("tied weights stay tied through to, flattening, cloning and a file") {
  Sequential net = tiedNet();
  CHECK(isTied(net));
  CHECK(net.getParameters().first.size(0) == 12);
  CHECK(isTied(net));
  CHECK(isTied(*net.clone()));
  CHECK(isTied(*net.replica()));
  const TemporaryFolder folder;
  save(net, folder / "tied");
  CHECK(isTied(*load(folder / "tied")));
  const JacobianReport report = checkJacobian(net, random({2, 3}));
  CHECK_MESSAGE(report.passed(), report);
}

TEST_CASE("a tied weight is updated once, and counted once in the norm") {
  Sequential net = tiedNet();
  const auto [values, gradients] = net.getParameters();
  const Tensor before = values.clone();
  gradients.fill(1);
  net.updateParameters(0.5);
  optim::SGD(net, {.learningRate = 0.25}).step();
  CHECK_CLOSE(values, before - 0.75);
  CHECK(optim::clipGradNorm(net, 100) == doctest::Approx(std::sqrt(12)));
}

TEST_CASE("assigning a tensor to a member reaches the optimizer and the tied layers") {
  Sequential net = tiedNet();
  optim::SGD sgd(net, {.learningRate = 1});
  net.get<Linear>(0).bias = tensor({1, 2, 3});
  net.get<Linear>(0).gradBias = tensor({1, 1, 1});
  sgd.step();
  CHECK_EQUAL(net.get<Linear>(2).bias, tensor({0, 1, 2}));

  Sequential other{Linear(3, 3), Tanh(), Linear(3, 3)};
  other.get<Linear>(2).weight = other.get<Linear>(0).weight;
  CHECK(isTied(*other.clone()));
  other.get<Linear>(2).weight = other.get<Linear>(0).weight.t();
  CHECK_ERROR(other.forward(ones({3})), "row-major");
}

TEST_CASE("the three copies share what they say") {
  SpatialBatchNormalization layer(2);
  const auto shares = [&](const ModulePtr& copy) {
    const auto& other = dynamic_cast<SpatialBatchNormalization&>(*copy);
    return std::vector{other.weight.isSetTo(layer.weight), other.gradWeight.isSetTo(layer.gradWeight),
                       other.running_mean.isSetTo(layer.running_mean)};
  };
  const ModulePtr deep = layer.clone();
  const ModulePtr shared = layer.sharedClone();
  const ModulePtr replica = layer.replica();
  for (int round = 0; round < 2; ++round) {
    CHECK(shares(deep) == std::vector{false, false, false});
    CHECK(shares(shared) == std::vector{true, true, true});
    CHECK(shares(replica) == std::vector{true, false, false});
    layer.to(DType::Float64);
    layer.getParameters();
  }
  CHECK(replica->gradDict().at("weight").dtype() == DType::Float64);
  CHECK_ERROR(Unlisted().clone(), "Layer<Unlisted");
}

TEST_CASE("each module and each copy has its own random stream") {
  Dropout first;
  const Tensor x = ones({64}, DType::Float32, device());
  const auto differ = [&](Module& a, Module& b) {
    return sum(a.forward(x).tensor() != b.forward(x).tensor()).item() > 0;
  };
  Dropout second;
  CHECK(differ(first, second));
  CHECK(differ(*first.sharedClone(), *first.sharedClone()));
  first.seed(4);
  second.seed(4);
  CHECK(!differ(first, second));
}

TEST_CASE("a frozen layer passes gradients on, and is not updated") {
  Sequential net = smallNet();
  net.get(2)->setTrainable(false);
  const TensorMap before = net.snapshot();
  bothPasses(net, random({2, 3}));
  optim::SGD(net, {.learningRate = 1, .weightDecay = 0.1}).step();
  CHECK_EQUAL(net.get<Linear>(2).weight, before.at("2.weight"));
  CHECK(norm(net.get<Linear>(2).gradWeight).item() == 0);
  CHECK(norm(net.get<Linear>(0).gradWeight).item() > 0);
}

TEST_CASE("share names what does not fit, and then ties nothing") {
  Linear a(2, 3);
  Linear b(4, 3);
  CHECK_ERROR(a.share(b), "(3, 2)", "(3, 4)");
  CHECK(!a.bias.isSetTo(b.bias));
  CHECK_ERROR(a.share(b, "wieght"), "wieght");
  a.share(b, "bias", "gradBias");
  CHECK(a.gradBias.isSetTo(b.gradBias));
}

TEST_CASE("a tied weight takes one value twice, and refuses two") {
  Sequential net = tiedNet();
  TensorMap state = net.snapshot();
  const TensorMap before = net.snapshot();
  state["0.bias"].fill(kNaN);
  state["2.bias"].fill(kNaN);
  state["2.weight"] = state["2.weight"] + 1;
  CHECK_ERROR(net.loadStateDict(state), "0.weight and 2.weight are tied");
  CHECK_EQUAL(net.get<Linear>(0).bias, before.at("0.bias"));
  state["0.weight"] = state["2.weight"].to(Device::cpu());
  net.loadStateDict(state);
  CHECK_EQUAL(net.get<Linear>(0).weight, before.at("0.weight") + 1);

  Sequential views = ready(Sequential{Linear(3, 3), Linear(3, 1)});
  views.get<Linear>(1).weight = views.get<Linear>(0).weight.narrow(0, 2, 1);
  state = views.snapshot();
  views.loadStateDict(state);
  state["0.weight"][2].zero();
  CHECK_ERROR(views.loadStateDict(state), "0.weight and 1.weight are tied");
}

TEST_CASE("getParameters never detaches a vector that another module gave") {
  Sequential net = ready(Sequential{Linear(3, 3), Linear(3, 3), Linear(3, 3)});
  net.get(2)->share(*net.get(0), "weight");
  {
    const Tensor own = net.get(1)->getParameters().first;
    CHECK_ERROR(net.getParameters(), "another module's getParameters");
  }
  const Tensor flat = net.getParameters().first;
  const Tensor part = net.get(1)->getParameters().first;
  CHECK_ERROR(net.get(2)->getParameters(), "another module's getParameters");
  flat.zero();
  for (const auto& [path, tensor] : net.stateDict()) CHECK(norm(tensor).item() == 0);
  CHECK(norm(part).item() == 0);

  Sequential grown = smallNet();
  const Tensor old = grown.getParameters().first;
  grown.add(ready(Linear(2, 2)));
  CHECK(grown.getParameters().first.size(0) == old.size(0) + 6);
}
