// Whole training steps, large enough for the thread pool and OpenBLAS. This program replaces malloc to count its calls.
#include "nn/model/catalogue.h"
#include "nn/optim/optimizer_cases.h"
#include "support/networks.h"

#include <wick/tape.h>

#include <unistd.h>

#include <atomic>
#include <fstream>

using namespace test;
using namespace wick::nn;

namespace {

std::atomic<int64_t> allocations = 0;

void* counted(void* block) {
  ++allocations;
  return block;
}

struct Training {
  Training(Sequential network, const Tensor& inputs, const Tensor& labels)
      : net(std::move(network)),
        adam(net),
        sgd(net, {.momentum = 0.9}),
        loader(inputs, labels, {.batchSize = inputs.size(0) / 2, .shuffle = true}) {}

  void epoch() {
    for (const auto& [x, y] : loader) {
      net.zeroGradParameters();
      const Tensor scores = net.forward(x);
      criterion.forward(scores, y);
      net.backward(x, criterion.backward(scores, y));
      optim::clipGradNorm(net, 1);
      adam.step();
      sgd.step();
      net.predict(x);
    }
  }

  Sequential net;
  CrossEntropyCriterion criterion;
  optim::Adam adam;
  optim::SGD sgd;
  data::Loader loader;
};

Training makeTraining(int which) {
  if (which == 0) {
    return {Sequential{SpatialConvolution(3, 16, 3, 3, 1, 1, 1), ConcatTable{SpatialBatchNormalization(16), Identity()},
                       CAddTable(), ReLU(), SpatialMaxPooling(2, 2), LocallyConnected(16, 8, 8, 8, 3, 3), CMul(8, 1, 1),
                       Flatten(), Dropout(), Linear(288, 10)},
            randn({64, 3, 16, 16}), randint(0, 10, {64})};
  }
  if (which == 1) {
    return {Sequential{LookupTable(20, 16), Transpose({0, 1}), SeqLLTM(16, 96), Transpose({0, 1}),
                       ConcatTable{Identity(), Transpose({1, 2})}, MatMul(), Select(1, -1), Scale(12), LogSoftMax()},
            randint(0, 20, {64, 12}), randint(0, 10, {64})};
  }
  return {Sequential{Linear(400, 400), Tanh(), Linear(400, 10)}, randn({800, 400}), randint(0, 10, {800})};
}

int64_t residentBytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

// NOLINTBEGIN: glibc's names
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t bytes) noexcept { return counted(__libc_malloc(bytes)); }
void* calloc(size_t count, size_t bytes) noexcept { return counted(__libc_calloc(count, bytes)); }
void* realloc(void* block, size_t bytes) noexcept { return counted(__libc_realloc(block, bytes)); }
void* aligned_alloc(size_t alignment, size_t bytes) noexcept { return counted(__libc_memalign(alignment, bytes)); }
int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  *block = aligned_alloc(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}
}
// NOLINTEND

TEST_CASE("the count sees an allocation") {
  emptyCache();
  const int64_t before = allocations;
  const Tensor x = ones({100});
  const int64_t after = allocations;
  CHECK(after > before);
}

TEST_CASE("a warmed-up training step does not allocate") {
  for (const int threads : {1, 2}) {
    for (int which = 0; which < 3; ++which) {
      setNumThreads(threads);
      emptyCache();
      Training training = makeTraining(which);
      for (int epoch = 0; epoch < 2; ++epoch) training.epoch();
      const int64_t before = allocations;
      for (int epoch = 0; epoch < 10; ++epoch) training.epoch();
      const int64_t during = allocations - before;
      CHECK_MESSAGE(during == 0, "network ", which, " on ", threads, " threads");
    }
  }
}

TEST_CASE("no module or criterion allocates once it is warm") {
  const auto allocationsOf = [](const std::function<void()>& step) {
    for (int round = 0; round < 3; ++round) step();
    const int64_t before = allocations;
    step();
    return allocations - before;
  };
  for (const ModuleCase& c : moduleCases()) {
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    const int64_t count = allocationsOf([&] { module->backward(c.input, module->forward(c.input)); });
    CHECK_MESSAGE(count == 0, c.description);
  }
  for (const CriterionCase& c : criterionCases()) {
    const auto criterion = buildCriterion(c.description);
    const int64_t count = allocationsOf([&] {
      criterion->forward(c.input, c.target);
      criterion->backward(c.input, c.target);
    });
    CHECK_MESSAGE(count == 0, c.description);
  }
}

TEST_CASE("a warm step with a tape does not allocate") {
  struct Gate : Layer<Gate, Traced> {
    void declare(Fields& f) { f.parameter("gain", gain, gradGain); }
    Var trace(Tape& tape, const Var& x) override { return x * sigmoid(x * tape.parameter(gain)); }
    Tensor gain = ones({8}), gradGain = zeros({8});
  };
  Sequential smooth{Linear(4, 8), Gate(), Residual{Linear(8, 8), GELU()}, Linear(8, 4)};
  Sequential other{LayerNorm(4), Linear(4, 3)};
  LLTM cell(4, 4);
  optim::Adam adam(smooth);
  const Tensor points = randn({16, 4});
  const Tensor labels = randint(0, 3, {16});
  const auto step = [&] {
    Tape tape;
    const Var x = tape.watch(points);
    const Var slope = tape.gradient(tape(smooth, x), x);
    const auto halves = split(tape(cell, {x, slope, x})[0], 2, 1);
    const Var drawn = TanhNormal(halves[0], exp(halves[1])).rsample();
    const Var scores = tape(other, cat({drawn, drawn}, 1), {{"1.weight", 2 * tape.parameter(other, "1.weight")}});
    const Var loss = tape(CrossEntropyCriterion(), scores, labels) + mean(Categorical(scores).entropy());
    tape.gradient(loss, drawn);
    tape.backward(loss, smooth, {.keep = true});
    tape.backward(loss);
    adam.step();
  };
  for (int round = 0; round < 3; ++round) step();
  const int64_t before = allocations;
  for (int round = 0; round < 3; ++round) step();
  const int64_t during = allocations - before;
  CHECK(during == 0);
}

TEST_CASE("memory stays flat over 100,000 steps with changing batch sizes and sequence lengths") {
  constexpr int kRounds = 10;
  constexpr int kStepsInRound = 10'000;
  constexpr int64_t kMostGrowth = 256 << 10;  // of the resident set: under 3 bytes a step

  manualSeed(3);
  emptyCache();
  Sequential net{LookupTable(6, 3), SeqLLTM(3, 4), LastStep(), Dropout(0.1), Linear(4, 6)};
  CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  const auto step = [&](int64_t batch, int64_t time) {
    const Tensor x = randint(0, 6, {time, batch});
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    const double loss = criterion.forward(scores, x[-1]);
    net.backward(x, criterion.backward(scores, x[-1]));
    adam.step();
    return loss;
  };

  MemoryUse first{};
  int64_t firstResident = 0;
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kStepsInRound; ++i) step(draw(1, 16), draw(1, 12));
    // The network holds its latest results, so each round ends on one shape.
    const double loss = step(16, 5);
    const MemoryUse use = memoryUse();
    const int64_t resident = residentBytes();
    if (round == 0) {
      first = use;
      firstResident = resident;
      REQUIRE(resident > 0);
    }
    INFO("round ", round, ", loss ", loss);
    CHECK(use.liveBytes == first.liveBytes);
    // The cache may still meet a rare pair of shapes.
    CHECK(use.cachedBytes <= first.cachedBytes + first.cachedBytes / 10);
    CHECK(resident <= firstResident + kMostGrowth);
    if (round == kRounds - 1) CHECK(loss < 1);  // guessing gives 1.79
  }
}

TEST_CASE("two runs with one seed give the same bits, on several threads") {
  for (int which = 0; which < 3; ++which) {
    const auto run = [&] {
      manualSeed(9);
      Training training = makeTraining(which);
      for (int epoch = 0; epoch < 3; ++epoch) training.epoch();
      return values(training.net.getParameters().first);
    };
    CHECK(run() == run());
  }
}
TEST_CASE("no optimizer, schedule or loader of a dataset allocates once it is warm") {
  const Tensor x = random({8, 3});
  const Tensor y = random({8, 2});
  for (const std::string& name : OptimizerCase::names()) {
    if (name == "lbfgs-search" || name == "lbfgs-short") continue;  // their history grows for a hundred steps
    Sequential net = smallNet();
    OptimizerCase c(name, net);
    for (int step = 0; step < 10; ++step) c.step(x, y);
    const int64_t before = allocations;
    for (int step = 0; step < 5; ++step) c.step(x, y);
    const int64_t during = allocations - before;
    CHECK_MESSAGE(during == 0, name);
  }
  data::Loader loader(randn({8, 3, 6, 6}), y,
                      {.batchSize = 4, .shuffle = true, .transforms = {data::randomCrop(6, 6, 1), data::randomFlip()}});
  for (int epoch = 0; epoch < 20; ++epoch) (void)std::ranges::distance(loader.begin(), loader.end());
  const int64_t before = allocations;
  const int64_t batches = std::ranges::distance(loader.begin(), loader.end());
  const int64_t during = allocations - before;
  CHECK(batches == 2);
  CHECK(during == 0);
}
