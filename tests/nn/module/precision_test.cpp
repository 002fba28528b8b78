#include "nn/model/catalogue.h"

#include <wick/nn/capture.h>
#include <wick/nn/finetuning.h>
#include <wick/nn/precision.h>
#include <wick/tape.h>

using namespace test;
using namespace wick::nn;

namespace {

/// BFloat16 has 8 significant bits, so one rounding changes a number by at most this share.
constexpr double kOneRounding = 0x1p-8;
/// For a few layers forward and back.
constexpr double kSeveralRoundings = 8 * kOneRounding;

Tensor random32(const Shape& sizes) { return random(sizes, DType::Float32); }
Tensor roundedTo16(const Tensor& x) { return x.to(DType::BFloat16).to(DType::Float32); }
Value exactIn16(const Value& value) {
  if (!value.isTable() && (!value.defined() || !isFloating(value.tensor().dtype()))) return value;
  return value.to(DType::BFloat16).to(DType::Float32);
}

template <class Net>
Net onDevice(Net net) {
  net.to(device());
  return net;
}

void gatherTensors(const Value& value, const std::string& name, TensorMap& into) {
  if (!value.isTable() && value.defined()) into[name] = value;
  for (size_t i = 0; value.isTable() && i < value.size(); ++i)
    gatherTensors(value[i], name + "." + std::to_string(i), into);
}

TensorMap resultsOfPasses(Module& module, const Value& input, const Value& gradOutput) {
  TensorMap results;
  module.seed(1);
  module.zeroGradParameters();
  gatherTensors(module.forward(input), "output", results);
  gatherTensors(module.backward(input, gradOutput), "gradInput", results);
  for (const auto& [path, tensor] : module.snapshot()) results["state." + path] = tensor;
  for (const auto& [path, tensor] : module.gradDict()) results["grad." + path] = tensor.clone();
  return results;
}

/// A gradient that is 0 in theory, such as that of a bias before a normalisation, is set against `scale`.
void checkAlike(const TensorMap& found, const TensorMap& expected, double tolerance, double scale = 1) {
  REQUIRE(found.size() == expected.size());
  for (const auto& entry : expected) {
    INFO(entry.first);
    const Tensor& x = found.at(entry.first);
    if (!entry.first.starts_with("gradInput")) CHECK(x.dtype() == entry.second.dtype());
    CHECK_CLOSE(x.to(entry.second.dtype()), entry.second, tolerance, scale);
  }
}

void checkAgainstFloat32(Module& module, const Value& input, double tolerance = kSeveralRoundings) {
  for (const Tensor& parameter : module.parameters().first) parameter.copy(roundedTo16(parameter));
  const ModulePtr mixed = module.clone();
  enableMixedPrecision(*mixed);
  const Tensor gradOutput = roundedTo16(random32(module.clone()->predict(input).sizes()));
  checkAlike(resultsOfPasses(*mixed, input, gradOutput), resultsOfPasses(module, input, gradOutput), tolerance);
}

/// What a Linear without a bias must give, by its equation.
Tensor roundedProduct(const Tensor& x, const Tensor& weight) {
  return roundedTo16(matmul(roundedTo16(x), roundedTo16(weight).t()));
}

/// Like most users' layers, it works only in Float32.
struct Float32Gain : Layer<Float32Gain> {
  void declare(Fields& f) { f.parameter("gain", gain, gradGain); }
  Value updateOutput(const Value& x) override { return checked(x) * gain; }
  Value updateGradInput(const Value&, const Value& dy) override { return checked(dy) * gain; }
  void accGradParameters(const Value& x, const Value& dy, double scale) override {
    gradGain.add(sum(checked(x) * checked(dy), 0), scale);
  }
  static Tensor checked(const Tensor& x) {
    CHECK(x.dtype() == DType::Float32);
    return x;
  }

  Tensor gain = full({6}, 1.5), gradGain = zeros({6});
};

struct CheckedLinear : Layer<CheckedLinear, Linear> {
  using Layer::Layer;
  Value updateOutput(const Value& x) override { return Linear::updateOutput(Float32Gain::checked(x)); }
};

/// A user's container, which writes to its child's weight before each pass.
struct HalvesItsWeight : Layer<HalvesItsWeight, JointBackward> {
  void declare(Fields& f) { f.child("inner", inner); }
  Value updateOutput(const Value& x) override {
    inner.weight *= 0.5;
    return Float32Gain::checked(inner.forward(x));
  }
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override {
    return Float32Gain::checked(inner.backward(x, dy, pass));
  }

  Linear inner{6, 6};
};

struct SquareIn16 : Layer<SquareIn16> {
  BFloat16Use bfloat16Use() const override { return BFloat16Use::Wanted; }
  Value updateOutput(const Value& x) override {
    CHECK(x.tensor().dtype() == DType::BFloat16);
    return x.tensor() * x.tensor() / 3.0;
  }
  Value updateGradInput(const Value& x, const Value& dy) override { return x.tensor() * dy.tensor() * (2.0 / 3); }
};

}  // namespace

TEST_CASE("in mixed precision, every module agrees with its Float32 run") {
  for (const ModuleCase& c : moduleCases()) {
    INFO(c.description);
    const ModulePtr plain = build(c.description);
    plain->to(device());
    for (const auto& [path, tensor] : plain->stateDict()) tensor.copy(roundedTo16(c.tensors.at("state." + path)));
    if (c.has("evaluate")) plain->evaluate();
    const Value input = exactIn16(c.value("input", DType::Float32));
    const ModulePtr mixed = plain->clone();
    enableMixedPrecision(*mixed);
    const Value gradOutput = exactIn16(plain->clone()->forward(input));
    const TensorMap expected = resultsOfPasses(*plain, input, gradOutput);
    // A layer inside a network gets BFloat16, and the first gets Float32.
    const bool integers = !input.isTable() && !isFloating(input.tensor().dtype());
    checkAlike(resultsOfPasses(*mixed->clone(), integers ? input : input.to(DType::BFloat16), gradOutput), expected,
               kSeveralRoundings);
    checkAlike(resultsOfPasses(*mixed, input, gradOutput), expected, kSeveralRoundings);
  }
}

TEST_CASE("mixed precision rounds the operands and the result of a product, until it is turned off") {
  Sequential net = onDevice(Sequential{Linear(40, 6).noBias()});
  const Tensor weight = net.get<Linear>(0).weight;
  const Tensor x = random32({5, 40});
  const Tensor exact = net.forward(x);
  enableMixedPrecision(net);
  CHECK(usesMixedPrecision(*net.clone()));
  const Tensor y = net.forward(x);
  CHECK(y.dtype() == DType::Float32);
  CHECK(net.get(0)->output().tensor().dtype() == DType::BFloat16);
  CHECK_EQUAL(y, roundedTo16(y));
  CHECK_CLOSE(y, roundedProduct(x, weight), kOneRounding);
  CHECK_EQUAL(net.predict(x), y);

  // The weight's gradient is summed and kept in Float32.
  const Tensor dy = random32({5, 6});
  disableMixedPrecision(net);
  CHECK(net.backward(x, dy).tensor().dtype() == DType::Float32);
  CHECK_CLOSE(net.get<Linear>(0).gradWeight, matmul(roundedTo16(dy).t(), roundedTo16(x)));
  CHECK_EQUAL(net.forward(x), exact);
}

TEST_CASE("the rounded weights follow every way of changing a weight") {
  Sequential net = onDevice(Sequential{Linear(6, 6).noBias(), Linear(6, 6).noBias()});
  enableMixedPrecision(net);
  auto& first = net.get<Linear>(0);
  auto& second = net.get<Linear>(1);
  const Tensor x = random32({3, 6});
  const auto check = [&] {
    CHECK_CLOSE(net.forward(x), roundedProduct(roundedProduct(x, first.weight), second.weight), 2 * kOneRounding);
  };
  check();
  net.backward(x, random32({3, 6}));
  optim::SGD(net, {.learningRate = 1}).step();
  check();
  first.weight[2].fill(3);
  check();
  net.loadStateDict({{"0.weight", random32({6, 6})}, {"1.weight", random32({6, 6})}});
  check();
  second.weight = random32({6, 6});
  check();
  net.getParameters().first *= -2;
  check();
  second.share(first);
  check();
}

TEST_CASE("in mixed precision, a user's layers get Float32 unless they ask for BFloat16") {
  Sequential net = onDevice(Sequential{Linear(6, 6), Float32Gain(), Linear(6, 6), CheckedLinear(6, 6), SquareIn16(),
                                       HalvesItsWeight(), Tanh()});
  const Tensor x = roundedTo16(random32({4, 6}));
  const Tensor dy = random32({4, 6});
  const ModulePtr mixed = net.clone();
  enableMixedPrecision(*mixed);
  net.replace([](const ModulePtr& module) -> ModulePtr {
    if (dynamic_cast<SquareIn16*>(module.get()) == nullptr) return nullptr;
    return std::make_shared<Sequential>(Sequential{Square(), MulConstant(1.0 / 3)});
  });
  TensorMap expected = resultsOfPasses(net, x, dy);
  checkAlike(resultsOfPasses(*mixed, x, dy), expected, kSeveralRoundings, 0);
}

TEST_CASE("a part of a network can stay in Float32") {
  Sequential net = onDevice(Sequential{Linear(6, 6), Residual{Linear(6, 6)}, Linear(6, 3)});
  enableMixedPrecision(net);
  auto& head = net.get<Linear>(2);
  disableMixedPrecision(head);
  const Tensor x = random32({4, 6});
  const Tensor y = net.forward(x);
  CHECK_CLOSE(y, linear(net.get(1)->output().tensor().to(DType::Float32), head.weight, head.bias));
  CHECK(net.backward(x, y).tensor().dtype() == DType::Float32);
}

TEST_CASE("mixed precision does not count in BFloat16") {
  constexpr int64_t kSteps = 300;  // BFloat16 has every whole number only up to 256
  SUBCASE("causal attention") {
    MultiheadAttention attention = onDevice(MultiheadAttention(4, 1, {.causal = true, .rotaryBase = 100}));
    const Tensor x = roundedTo16(random32({1, kSteps, 4}));
    checkAgainstFloat32(attention, x);
    enableMixedPrecision(attention);
    attention.forward(x);
    const Tensor steps = arange(kSteps, DType::Int64, device());
    CHECK_EQUAL(attention.attentionWeights().to(DType::Float32)[0][0] > 0, steps <= steps.unsqueeze(1));
  }
  SUBCASE("a pooling window") {
    Sequential net = onDevice(Sequential{SpatialMaxPooling(20, 15)});
    enableMixedPrecision(net);
    const Tensor image = zeros({1, 1, 15, 20}, DType::BFloat16, device());
    image.view({-1})[kSteps - 1].fill(1);
    CHECK_EQUAL(net.backward(image, net.forward(image)).tensor().to(DType::Float32), image.to(DType::Float32));
  }
  SUBCASE("indices, and floats that no product reads") {
    Sequential net = onDevice(Sequential{ParallelTable{LookupTable(kSteps, 2), Identity()}});
    const Table input{arange(kSteps, DType::Int64, device()), arange(kSteps, DType::Float32, device())};
    const Value exact = net.forward(input);
    enableMixedPrecision(net);
    const Value found = net.forward(input);
    CHECK_EQUAL(found[0], exact[0]);
    CHECK_EQUAL(found[1], input[1]);
  }
  SUBCASE("a bias's gradient") {
    Linear layer = onDevice(Linear(1, 1));
    enableMixedPrecision(layer);
    const Tensor x = ones({kSteps + 1, 1}, DType::Float32, device());
    layer.forward(x);
    layer.backward(x, x);
    CHECK(layer.gradBias.item() == kSteps + 1);
    CHECK(layer.gradWeight.item() == kSteps + 1);
  }
}

TEST_CASE("dropout's factor is not rounded in mixed precision") {
  Dropout dropout(0.1);
  enableMixedPrecision(dropout);
  // This over 0.9 rounds to 2. With the factor rounded to 1.109375, it would round to the number below 2.
  const Tensor x = full({50}, 1.796875, DType::BFloat16, device());
  CHECK(max(dropout.forward(x).tensor()).item() == 2);
}

TEST_CASE("mixed precision works with LoRA, kept passes and the tape") {
  Sequential net = onDevice(Sequential{Linear(8, 8), TransformerEncoderLayer(8, 2, 8, 0, "gelu"), Linear(8, 3)});
  const Tensor x = roundedTo16(random32({2, 3, 8}));
  SUBCASE("LoRA") {
    addLoRA(net, "*", {.rank = 2});
    for (const auto& [path, tensor] : net.stateDict()) {
      if (path.ends_with(".B")) fillUniform(tensor, -0.2, 0.2);
    }
    checkAgainstFloat32(net, x);
  }
  SUBCASE("kept passes and the tape") {
    enableMixedPrecision(net);
    const Tensor dy = random32({2, 3, 3});
    const TensorMap expected = resultsOfPasses(net, x, dy);
    net.forward(x);
    const SavedPass kept = net.takePass();
    net.forward(x * 2);
    CHECK_EQUAL(kept.backward(dy), expected.at("gradInput"));

    enableMixedPrecision(net, {.bfloat16Output = true});
    net.zeroGradParameters();
    Tape tape;
    tape.backward(sum(tape(net, x) * dy));
    CHECK_EQUAL(net.gradDict().at("0.weight"), expected.at("grad.0.weight"));
  }
}

TEST_CASE("the tape takes second derivatives in mixed precision") {
  Sequential net = onDevice(Sequential{Linear(2, 8), Tanh(), Linear(8, 1)});
  const Tensor points = random32({5, 2});
  const auto curvature = [&] {
    Tape tape;
    const Var x = tape.watch(points);
    return tape.gradient(tape.gradient(tape(net, x), x), x).value();
  };
  const Tensor exact = curvature();
  enableMixedPrecision(net);
  CHECK_CLOSE(curvature(), exact, kSeveralRoundings);
}

TEST_CASE("remembered keys stay Float32 in mixed precision") {
  Sequential net = onDevice(Sequential{Linear(4, 4), MultiheadAttention(4, 2, {.causal = true})});
  const Tensor x = random32({1, 3, 4});
  const Tensor whole = net.predict(x);
  enableMixedPrecision(net);
  auto& attention = net.get<MultiheadAttention>(1).remember();
  for (int64_t t = 0; t < 3; ++t)
    CHECK_CLOSE(net.predict(x.narrow(1, t, 1)), whole.narrow(1, t, 1), kSeveralRoundings, 1);
  CHECK(attention.state()[0].tensor().dtype() == DType::Float32);
}

TEST_CASE("a network trains in mixed precision, with steps too small for BFloat16") {
  manualSeed(3);
  Sequential net = onDevice(Sequential{SpatialConvolution(1, 4, 3, 3), SpatialBatchNormalization(4), ReLU(),
                                       SpatialMaxPooling(2, 2), Flatten(), Linear(16, 2)});
  enableMixedPrecision(net, {.bfloat16Output = true});
  const Tensor labels = randint(0, 2, {16}, device());
  const Tensor x = random32({16, 1, 6, 6}) + labels.view({16, 1, 1, 1}) * 2.0;
  CrossEntropyCriterion criterion;
  optim::SGD sgd(net, {.learningRate = 0.1, .momentum = 0.9});
  const auto step = [&] {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    CHECK(scores.dtype() == DType::BFloat16);
    const double loss = criterion.forward(scores, labels);
    net.backward(x, criterion.backward(scores, labels));
    sgd.step();
    return loss;
  };
  const double first = step();
  for (int i = 0; i < 20; ++i) step();
  CHECK(step() < first / 10);
  CHECK(net.predict(x).tensor().dtype() == DType::Float32);

  const Tensor weight = net.get<Linear>(5).weight;
  const Tensor before = weight.clone();
  sgd.setLearningRate(1e-4);
  step();
  const double change = max(abs(weight - before)).item();
  CHECK(change > 0);
  CHECK(change < max(abs(before)).item() * kOneRounding / 4);

  const TemporaryFolder folder;
  save(net, folder / "net.safetensors");
  for (const auto& [path, tensor] : loadTensors(folder / "net.safetensors")) CHECK(tensor.dtype() == DType::Float32);
}

TEST_CASE("a captured step in mixed precision equals the plain loop, also when that is turned off") {
  const Sequential start = onDevice(Sequential{Linear(4, 8), LayerNorm(8), GELU(), Linear(8, 3)});
  const Tensor x = random32({6, 4});
  const Tensor labels = randint(0, 3, {6}, device());
  const auto lossesOf = [&](bool captured) {
    const ModulePtr net = start.clone();
    enableMixedPrecision(*net, {.bfloat16Output = true});
    CrossEntropyCriterion criterion;
    optim::SGD sgd(*net, {.learningRate = 0.2});
    const auto plain = [&](const Value& input) {
      net->zeroGradParameters();
      const Tensor scores = net->forward(input);
      net->backward(input, criterion.backward(scores, labels));
      sgd.step();
      return criterion.loss(scores, labels);
    };
    auto step = capture(plain);
    std::vector<Tensor> losses;
    for (int i = 0; i < 9; ++i) {
      if (i == 4) net->parameters().first[0] *= -1;
      if (i == 6) disableMixedPrecision(*net);
      losses.push_back(captured ? step(x) : plain(x));
    }
    return stack(losses, 0);
  };
  CHECK_CLOSE(lossesOf(true), lossesOf(false), 1e-5);
}

TEST_CASE("in mixed precision, fused residual blocks equal their separate layers") {
  const auto unit = [] { return Sequential{SpatialConvolution(2, 2, 3, 3, 1, 1, 1), SpatialBatchNormalization(2)}; };
  // The first sum adds the Float32 input to a BFloat16 branch.
  Sequential net = onDevice(Sequential{Residual{unit()}, ReLU(), Residual{unit()}, ReLU6(), ConcatTable{unit(), unit()},
                                       CAddTable(), ReLU()});
  enableMixedPrecision(net);
  const ModulePtr separate = net.clone();
  separate->keepOutputs();
  const Tensor x = random32({2, 2, 3, 3});
  const Tensor dy = random32(x.sizes());
  checkAlike(resultsOfPasses(net, x, dy), resultsOfPasses(*separate, x, dy), kSeveralRoundings);
}

TEST_CASE("every criterion takes a BFloat16 input") {
  for (const CriterionCase& c : criterionCases()) {
    INFO(c.description);
    const auto criterion = buildCriterion(c.description);
    const Value input = exactIn16(c.value("input", DType::Float32));
    const Value input16 = input.to(DType::BFloat16);
    const Value target = c.value("target", DType::Float32);
    const double loss = criterion->forward(input, target);
    TensorMap expected;
    gatherTensors(criterion->backward(input, target), "gradInput", expected);
    CHECK(criterion->forward(input16, target) == doctest::Approx(loss));
    CHECK(criterion->loss(input16, target).dtype() == DType::Float32);
    TensorMap found;
    gatherTensors(criterion->backward(input16, target), "gradInput", found);
    checkAlike(found, expected, 2 * kOneRounding, 0);
    for (const auto& [name, x] : found) CHECK((x.dtype() == DType::BFloat16 || !isFloating(x.dtype())));
  }
}

TEST_CASE("the Jacobian checker, the NaN watch and a summary take a network in mixed precision") {
  Sequential net = onDevice(Sequential{Linear(3, 4), Tanh(), Linear(4, 2)});
  enableMixedPrecision(net);
  const Tensor x = random32({2, 3});
  const auto report = checkJacobian(net, x);
  CHECK_MESSAGE(report.passed(), report);
  CHECK(summary(net, x).find("Tanh") != std::string::npos);
  net.get<Linear>(0).bias.fill(kNaN);
  const NaNWatch watch;
  CHECK_ERROR(net.forward(x), "0 Linear", "bias holds NaN");
}

TEST_CASE("outside mixed precision, BFloat16 is still only for storage") {
  Linear layer = onDevice(Linear(2, 2));
  const Tensor x = ones({1, 2}, DType::BFloat16, device());
  CHECK_ERROR(layer.forward(x), "BFloat16", "Float32");
  enableMixedPrecision(layer);
  CHECK_ERROR(layer.forward(x.narrow(1, 0, 1)), "last dimension");
  CHECK_ERROR(x + x, "only for storage");
  layer.to(DType::Float64);
  CHECK_ERROR(enableMixedPrecision(layer), "weight", "Float64");
}
