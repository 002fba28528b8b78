// A captured step against the plain loop. On the CPU it only calls its function, so the counts of runs are a GPU's.
#include "nn/optim/optimizer_cases.h"

#include <wick/kernels/updates.h>
#include <wick/nn/all.h>
#include <wick/nn/finetuning.h>
#include <wick/tape.h>

#include <thread>

using namespace test;
using nn::Table;
using nn::Value;

namespace {

/// How often the function has run, if a GPU has had to run it `onGpu` times in `calls` calls.
int expectedRuns(int onGpu, int calls) { return device().isCpu() ? calls : onGpu; }

void checkSameState(nn::Module& found, nn::Module& expected) {
  const TensorMap state = found.stateDict();
  for (const auto& entry : expected.stateDict()) {
    INFO(entry.first);
    CHECK_CLOSE(state.at(entry.first), entry.second);
  }
}

/// Dropout, batch normalisation, Adam, two schedules and clipping. Every fifth batch is short.
struct CapturedRun {
  static nn::Sequential makeNet() {
    manualSeed(7);
    return ready(nn::Sequential{nn::Linear(3, 6).noBias(), nn::BatchNormalization(6), nn::ReLU(), nn::Dropout(0.3),
                                nn::Linear(6, 4)});
  }

  static std::pair<Tensor, Tensor> batch(int number) {
    Generator generator(number);
    const int64_t size = number % 5 == 4 ? 3 : 8;
    return {randn({size, 3}, DType::Float64, device(), generator), randint(0, 4, {size}, device(), generator)};
  }

  /// With the host's loss and norm.
  double plainStep(int number) {
    const auto [x, y] = batch(number);
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    const double loss = criterion.forward(scores, y);
    net.backward(x, criterion.backward(scores, y));
    optim::clipGradNorm(net, 0.8);
    adam.step();
    warmUp.step();
    cosine.step();
    return loss;
  }

  /// One schedule is stepped inside it, and the other outside.
  auto capture() {
    return [this, step = nn::capture([this](const Value& x, const Value& y) {
                    ++runs;
                    net.zeroGradParameters();
                    const Tensor scores = net.forward(x);
                    net.backward(x, criterion.backward(scores, y));
                    optim::clipGradNormOnDevice(net, 0.8);
                    adam.step();
                    warmUp.step();
                    return criterion.loss(scores, y);
                  })](int number) mutable {
      const auto [x, y] = batch(number);
      Tensor loss = step(x, y);
      cosine.step();
      return loss;
    };
  }

  nn::Checkpoint checkpoint() {
    nn::Checkpoint all(net);
    all.add("adam", adam).add("warmUp", warmUp).add("cosine", cosine);
    return all;
  }

  nn::Sequential net = makeNet();
  nn::CrossEntropyCriterion criterion;
  optim::Adam adam{net, {.learningRate = 0.05}};
  optim::WarmUpSchedule warmUp{adam, {.steps = 10}};
  optim::CosineSchedule cosine{adam, {.steps = 50}};
  int runs = 0;
};

/// Two equal networks. `advance` gives one plain steps and the other captured ones, and compares them.
struct CapturedTwins {
  struct Side {
    explicit Side(const std::function<nn::Sequential()>& make)
        : net((manualSeed(3), make())), sgd(net, {.learningRate = 0.1, .momentum = 0.5}) {}

    Tensor operator()(const Value& x, const Value& y) {
      ++runs;
      net.zeroGradParameters();
      const Tensor output = net.forward(x);
      net.backward(x, criterion.backward(output, y));
      sgd.step();
      return criterion.loss(output, y);
    }

    nn::Sequential net;
    optim::SGD sgd;
    nn::MSECriterion criterion;
    int runs = 0;
  };

  explicit CapturedTwins(const std::function<nn::Sequential()>& make, const nn::CaptureOptions& options = {})
      : plain(make), captured(make), step(std::ref(captured), options) {}

  /// Returns how often the captured function ran.
  int advance(int steps, const Shape& input, const Shape& output, DType dtype = DType::Float64) {
    const int before = captured.runs;
    for (int i = 0; i < steps; ++i) {
      const Tensor x = random(input, dtype);
      const Tensor y = random(output, dtype);
      CHECK_CLOSE(step(x, y), plain(x, y));
    }
    checkSameState(captured.net, plain.net);
    return captured.runs - before;
  }

  void change(const std::function<void(Side&)>& action) {
    action(plain);
    action(captured);
  }

  Side plain;
  Side captured;
  nn::CapturedStep<std::reference_wrapper<Side>> step;
};

/// The first call runs, and on a GPU the second throws. The thread can use the GPU afterwards.
void checkRefused(const std::function<void(const Tensor&)>& body, const std::vector<std::string>& parts) {
  auto step = nn::capture(body);
  const Tensor x = tensor({1, 2, 3}, {1, 3});
  step(x);
  if (device().isCpu()) return step(x);
  CHECK_EQ(errorMismatch([&] { step(x); }, parts), std::string());
  CHECK(step.graphs() == 0);
  CHECK(sum(x).item() == 6);
}

struct HostLossCriterion : nn::MSECriterion {
  double updateOutput(const Value& x, const Value& y) override { return 2 * MSECriterion::updateOutput(x, y); }
};

struct TensorLossCriterion : HostLossCriterion {
  Tensor updateLoss(const Value& x, const Value& y) override { return 2 * mean(forwardEach(x, y)); }
};

struct AveragingOptimizer : optim::Optimizer {
  AveragingOptimizer(nn::Module& net, bool withKernel) : Optimizer(net, 0.1, 0), withKernel(withKernel) {}

  void update(const Parameter& p) override {
    const double rate = p.learningRate / static_cast<double>(p.steps);
    if (withKernel) return kernels::sgdUpdate(p.value, p.gradient, {}, {.learningRate = rate});
    p.value.add(p.gradient, -rate);
  }

  bool withKernel;
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("capture: 50 steps with dropout, batch normalisation, Adam, schedules and clipping equal the plain loop's") {
  CapturedRun plain;
  CapturedRun captured;
  auto step = captured.capture();
  std::vector<Tensor> losses;
  std::vector<double> expected;
  for (int i = 0; i < 50; ++i) {
    losses.push_back(step(i));
    expected.push_back(plain.plainStep(i));
  }
  // Each result is a tensor of its own, which no later step has written to.
  CHECK_CLOSE(stack(losses, 0), tensor(expected));
  checkSameState(captured.net, plain.net);
  CHECK(captured.runs == expectedRuns(4, 50));
  CHECK(captured.warmUp.steps() == 50);
}

TEST_CASE("capture: a run resumes from a checkpoint, in a new step or in one that has graphs") {
  const TemporaryFolder folder;
  CapturedRun plain;
  for (int i = 0; i < 12; ++i) plain.plainStep(i);

  CapturedRun first;
  auto step = first.capture();
  for (int i = 0; i < 7; ++i) step(i);
  first.checkpoint().save(folder / "run");

  CapturedRun second;
  auto resumed = second.capture();
  second.checkpoint().load(folder / "run");
  for (int i = 7; i < 12; ++i) resumed(i);
  checkSameState(second.net, plain.net);

  for (int i = 20; i < 22; ++i) step(i);
  first.checkpoint().load(folder / "run");
  for (int i = 7; i < 12; ++i) step(i);
  checkSameState(first.net, plain.net);
}

TEST_CASE("capture: a replay sees the current learning rate") {
  nn::Linear layer = ready(nn::Linear(1, 1));
  layer.bias.zero();
  layer.gradBias.fill(1);
  optim::SGD sgd(layer);
  auto step = nn::capture([&] { sgd.step(); });
  for (const double rate : {1, 2, 4, 8, 16}) {
    sgd.setLearningRate(rate);
    step();
  }
  CHECK(layer.bias.item() == -31);
  CHECK(step.graphs() == (device().isCpu() ? 0 : 1));
}

TEST_CASE("capture: every optimizer and schedule goes on as in the plain loop") {
  for (const std::string& name : OptimizerCase::names()) {
    INFO(name);
    manualSeed(1);
    nn::Sequential plainNet = smallNet();
    manualSeed(1);
    nn::Sequential net = smallNet();
    OptimizerCase plain(name, plainNet);
    OptimizerCase captured(name, net);
    if (dynamic_cast<optim::LBFGS*>(plain.optimizer.get()) != nullptr) continue;
    auto step = nn::capture([&] { captured.optimizer->step(); });
    for (int i = 0; i < 5; ++i) {
      const TensorMap gradients = net.gradDict();
      for (const auto& [path, gradient] : plainNet.gradDict())
        gradients.at(path).copy(gradient.copy(random(gradient.sizes())));
      plain.optimizer->step();
      step();
      for (const OptimizerCase* one : {&plain, &captured}) {
        for (const auto& stepSchedule : one->scheduleSteps) stepSchedule(1);
      }
    }
    checkSameState(net, plainNet);
  }
}

TEST_CASE("capture: it records again after any change to the network") {
  using Side = CapturedTwins::Side;
  CapturedTwins twins([] { return ready(nn::Sequential{nn::Linear(3, 4), nn::Dropout(), nn::Linear(4, 2)}); });
  const auto runs = [&](DType dtype = DType::Float64) { return twins.advance(3, {2, 3}, {2, 2}, dtype); };
  CHECK(runs() == expectedRuns(2, 3));
  CHECK(runs() == expectedRuns(0, 3));
  const std::vector<std::function<void(Side&)>> changes{
      [](Side& side) { side.net.getParameters(); },
      [](Side& side) { side.net.evaluate(); },
      [](Side& side) { side.net.training(); },
      [](Side& side) { side.net.get(0)->setTrainable(false); },
      [](Side& side) { nn::freeze(*side.net.get(0)); },
      [](Side& side) { side.net.setTrainable(true); },
      [](Side& side) { side.net.loadStateDict(side.net.snapshot()); },
      [](Side& side) { side.net.get<nn::Dropout>(1).p = 0.1; },
      [](Side& side) { side.sgd = optim::SGD(side.net, {.learningRate = 0.2, .momentum = 0.9}); },
      [](Side& side) {
        side.net.to(DType::Float32);
        side.net.to(DType::Float64);
      }};
  for (size_t i = 0; i < changes.size(); ++i) {
    INFO("change ", i);
    twins.change(changes[i]);
    CHECK(runs() == expectedRuns(2, 3));
  }
  // Neither of these changes the graph.
  twins.change([](Side& side) { side.net.seed(5); });
  twins.change([](Side& side) { side.net.predict(random({1, 3})); });
  CHECK(runs() == expectedRuns(0, 3));
  twins.change([](Side& side) { side.net.to(DType::Float32); });
  CHECK(runs(DType::Float32) == expectedRuns(2, 3));
}

TEST_CASE("capture: recurrent state goes on through replays, forget and setState") {
  CapturedTwins twins([] { return ready(nn::Sequential{nn::SeqLLTM(2, 3).remember(), nn::Linear(3, 2)}); });
  const auto runs = [&](int steps) { return twins.advance(steps, {2, 2, 2}, {2, 2, 2}); };
  const auto lltmOf = [](CapturedTwins::Side & side) -> auto& { return side.net.get<nn::SeqLLTM>(0); };
  CHECK(runs(5) == expectedRuns(3, 5));
  CHECK_CLOSE(lltmOf(twins.captured).state()[1], lltmOf(twins.plain).state()[1]);
  const Table state{random({2, 3}), random({2, 3})};
  twins.change([&](CapturedTwins::Side& side) { lltmOf(side).setState(state); });
  CHECK(runs(2) == expectedRuns(0, 2));
  for (const int onGpu : {1, 0}) {
    twins.change([&](CapturedTwins::Side& side) { lltmOf(side).forget(); });
    CHECK(runs(2) == expectedRuns(onGpu, 2));
  }
}

TEST_CASE("capture: attention's dropout and pooling tables made on the host are replayed") {
  CapturedTwins twins([] {
    return ready(nn::Sequential{nn::TransformerEncoderLayer(4, 2, 4, 0.3), nn::Reshape(1, 3, 4),
                                nn::SpatialAdaptiveMaxPooling(3, 2)});
  });
  CHECK(twins.advance(4, {2, 3, 4}, {2, 1, 2, 3}) == expectedRuns(2, 4));
}

TEST_CASE("capture: the number of graphs is bounded, and further shapes run plainly") {
  CapturedTwins twins(smallNet, {.maxGraphs = 2});
  for (const int64_t size : {1, 2, 3})
    CHECK(twins.advance(3, {size, 3}, {size, 2}) == expectedRuns(size < 3 ? 2 : 3, 3));
  CHECK(twins.step.graphs() == (device().isCpu() ? 0 : 2));
  CHECK(twins.advance(1, {1, 3}, {1, 2}) == expectedRuns(0, 1));
  twins.step.reset();
  CHECK(twins.step.graphs() == 0);
  CHECK_ERROR(nn::capture([] {}, {.maxGraphs = -1}), "maxGraphs");
}

TEST_CASE("capture: a graph that has gone unused for long makes room") {
  int runs = 0;
  auto step = nn::capture([&](const Tensor& x) { return ++runs, x; }, {.maxGraphs = 1});
  const Tensor unused = random({0});
  const Tensor x = random({0, 1});
  for (int i = 0; i < 2; ++i) step(unused);
  for (int i = 0; i < 1010; ++i) step(x);
  CHECK(runs == expectedRuns(1002, 1012));
}

TEST_CASE("capture: a step has its own memory") {
  const Tensor x = random({5});
  auto step = nn::capture([](const Tensor& a) { return (a + 1) * (a + 2); });
  for (int i = 0; i < 2; ++i) step(x);
  emptyCache();
  std::vector<Tensor> others;
  others.reserve(8);
  for (int i = 0; i < 8; ++i) others.push_back(full({5}, i, DType::Float64, device()));
  CHECK_CLOSE(step(x), x * x + 3 * x + 2);
  for (int i = 0; i < 8; ++i) CHECK(sum(others[i]).item() == 5 * i);
}

TEST_CASE("capture: tables, any strides, one tensor twice, and a step inside a step") {
  auto inner = nn::capture([](const Tensor& a) { return a * 2; });
  auto step = nn::capture([&](const Value& pair, const Tensor& c) {
    return Table{inner(pair[0]) + pair[1].tensor(), Value(Table{c + (c.isSetTo(pair[0]) ? 1 : 0)})};
  });
  for (int i = 0; i < 8; ++i) {
    const Tensor a = random({3, 4}).narrow(1, 1, 2).t();
    const Tensor b = random({3}).expand({2, 3});
    const Tensor c = i % 2 == 0 ? a : random({3, 2}).t();
    const Table result = step(Table{a, b}, c);
    CHECK_CLOSE(result[0], a + a + b);
    CHECK_CLOSE(result[1][0], c + (i % 2 == 0 ? 1 : 0));
  }
}

TEST_CASE("capture: tensors and generators that the function refers to are followed") {
  Tensor offset = tensor({1});
  auto generator = std::make_unique<Generator>(4);
  auto step = nn::capture([&](const Tensor& x) { return x + offset + rand({3}, x.dtype(), x.device(), *generator); });
  Generator twin(4);
  for (int i = 0; i < 10; ++i) {
    if (i == 3) offset += 1;
    if (i == 4) offset = tensor({7});
    if (i == 7) generator = std::make_unique<Generator>(twin = Generator(9));
    const Tensor x = random({3});
    CHECK_CLOSE(step(x), x + offset + rand({3}, x.dtype(), x.device(), twin));
  }
}

TEST_CASE("capture: a tape works inside a step") {
  CapturedTwins twins(smallNet);
  auto& [net, sgd, criterion, runs] = twins.captured;
  auto step = nn::capture([&side = twins.captured](const Tensor& x, const Tensor& y) {
    ++side.runs;
    side.net.zeroGradParameters();
    nn::Tape tape;
    const Var loss = tape(side.criterion, tape(side.net, Var(x)), Var(y));
    tape.backward(loss);
    side.sgd.step();
    return loss.value();
  });
  for (int i = 0; i < 4; ++i) {
    const Tensor x = random({2, 3});
    const Tensor y = random({2, 2});
    CHECK_CLOSE(step(x, y), twins.plain(x, y));
  }
  checkSameState(net, twins.plain.net);
  CHECK(runs == expectedRuns(2, 4));
}

TEST_CASE("capture: another thread may call the step, or use its tensors while it is recorded") {
  const Tensor shared = tensor({1, 2});
  Tensor doubled;
  auto step = nn::capture([&](const Tensor& x) {
    Tensor result = x + shared;
    std::thread([&] {
      doubled = shared * 2;
      emptyCache();
    }).join();
    return result;
  });
  for (int i = 0; i < 3; ++i) CHECK_EQUAL(step(tensor({1.0 * i, 0})), tensor({1.0 + i, 2}));
  CHECK_EQUAL(doubled, tensor({2, 4}));
  Tensor result;
  const Tensor x = tensor({5, 5});
  std::thread([&] { result = step(x); }).join();
  CHECK_EQUAL(result, tensor({6, 7}));
}

TEST_CASE("capture: a bad label in a replay is reported at the next wait") {
  nn::CrossEntropyCriterion criterion;
  auto step = nn::capture([&](const Value& x, const Value& y) { return criterion.loss(x, y); });
  const Tensor scores = zeros({2, 3}, DType::Float64, device());
  for (int i = 0; i < 3; ++i) step(scores, tensor({0, 2}, {}, DType::Int64));
  CHECK_ERROR(step(scores, tensor({0, 3}, {}, DType::Int64)), "label 3 at position 1");
  CHECK(step(scores, tensor({1, 1}, {}, DType::Int64)).item() == doctest::Approx(std::log(3)));
}

TEST_CASE("capture: the loss is that of the scores as they are, even if they changed after backward") {
  nn::CrossEntropyCriterion criterion;
  auto step = nn::capture([&](const Tensor& x, const Value& y) {
    const Tensor scores = x.clone();
    criterion.backward(scores, y);
    return criterion.loss(scores.zero(), y);
  });
  for (int i = 0; i < 3; ++i)
    CHECK(step(random({2, 3}), tensor({0, 2}, {}, DType::Int64)).item() == doctest::Approx(std::log(3)));
}

TEST_CASE("capture: what cannot be replayed is an error that names it") {
  nn::Sequential net = smallNet();
  optim::SGD sgd(net);
  nn::MSECriterion mse;
  checkRefused([](const Tensor& x) { sum(x).item(); }, {"captured step", "reads a value", "item"});
  checkRefused([&](const Tensor& x) { mse.forward(x, x); }, {"MSECriterion", "reads a value", "loss"});
  checkRefused([&](const Tensor&) { optim::clipGradNorm(net, 1); }, {"clipGradNormOnDevice"});
  checkRefused([](const Tensor& x) { synchronize(x.device()); }, {"waits for the GPU"});

  checkRefused([](const Tensor& x) { randint(0, 3, {2}, x.device()); }, {"random numbers on the host", "randint"});
  checkRefused([](const Tensor& x) { randn({2}).to(x.device()); }, {"random numbers on the host"});
  const auto drawFrom = [](Generator&& own) { rand({2}, DType::Float32, device(), own); };
  checkRefused([&](const Tensor&) { drawFrom(Generator(1)); }, {"a generator that it makes"});
  checkRefused([&](const Tensor& x) { manualSeed(1), rand({2}, x.dtype(), x.device()); }, {"or seeds"});

  AveragingOptimizer own(net, false);
  checkRefused([&](const Tensor&) { own.step(); }, {"AveragingOptimizer", "host counters"});
  checkRefused([&](const Tensor&) { net.updateParameters(sgd.learningRate()); }, {"reads a learning rate"});
  checkRefused([&](const Tensor&) { sgd.setLearningRate(1); }, {"sets a learning rate"});
  optim::PlateauSchedule plateau(sgd);
  checkRefused([&](const Tensor&) { plateau.step(1); }, {"PlateauSchedule"});

  HostLossCriterion hostLoss;
  checkRefused([&](const Tensor& x) { hostLoss.loss(x, x); }, {"HostLossCriterion", "no Tensor loss", "updateLoss"});

  Tensor total = tensor({0});
  checkRefused([&](const Tensor& x) { total = total + sum(x); }, {"replaces a tensor", "+="});
  CHECK(total.item() == 12);
  const Tensor host = ones({3}, DType::Float64);
  checkRefused([&](const Tensor& x) { host.to(x.device()); }, {"shape (3)", "from the CPU"});
  nn::Linear onHost(1, 1);
  checkRefused([&](const Tensor&) { onHost.forward(ones({1})); }, {"Linear(1 -> 1)", "is on cpu"});

  if (device().isCpu()) return;
  auto mixed = nn::capture([](const Tensor& x, const Tensor& /*other*/) { return x; });
  mixed(total, host);
  CHECK_ERROR(mixed(total, host), "an argument of shape (3) is on cpu");
  auto toHost = nn::capture([](const Tensor& /*x*/) { return ones({2}); });
  toHost(total);
  CHECK_ERROR(toHost(total), "a result of shape (2) is on cpu");
}

TEST_CASE("capture: a call that throws has done the work before the throw") {
  const Tensor count = tensor({0});
  bool fails = false;
  auto step = nn::capture([&](const Tensor& x) {
    count += x;
    if (fails) throw Error("stop");
  });
  step(tensor({1}));
  fails = true;
  CHECK_ERROR(step(tensor({2})), "stop");
  fails = false;
  for (int i = 0; i < 3; ++i) step(tensor({4}));
  CHECK(count.item() == 15);
}

TEST_CASE("capture: a user's optimizer made of update kernels, and a criterion with updateLoss, are replayed") {
  nn::Linear layer = ready(nn::Linear(1, 1));
  layer.bias.zero();
  layer.gradBias.fill(1);
  AveragingOptimizer own(layer, true);
  TensorLossCriterion criterion;
  auto step = nn::capture([&](const Value& x, const Value& y) { return own.step(), criterion.loss(x, y); });
  for (int i = 0; i < 4; ++i) CHECK(step(tensor({1.0 * i, 0}), tensor({0, 0})).item() == i * i);
  CHECK(layer.bias.item() == doctest::Approx(-0.1 * (1 + 1 / 2.0 + 1 / 3.0 + 1 / 4.0)));
  CHECK(HostLossCriterion().loss(tensor({3, 0}), tensor({0, 0})).item() == 9);
}

TEST_SUITE_END();
