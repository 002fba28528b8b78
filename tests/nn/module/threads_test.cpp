// One model in several threads, and in the child of a fork.
#include "support/networks.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

using namespace test;
using namespace wick::nn;

namespace {

constexpr int kServiceThreads = 4;

/// Reads its scratch some time after it wrote it, so that two passes at once would mix even on one core.
struct Lingering : Layer<Lingering, Identity> {
  void declare(Fields& f) { f.scratch("kept", kept); }
  Value updateOutput(const Value& input) override {
    kept = input;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    return kept * 2;
  }

  Tensor kept;
};

/// With fused layers, running statistics, dropout and a recurrence, loaded from a file as a service would.
ModulePtr servedModel() {
  Sequential net{SpatialConvolution(1, 8, 3, 3),
                 SpatialBatchNormalization(8),
                 ReLU(),
                 SpatialMaxPooling(2, 2),
                 Reshape(8, 25),
                 Transpose({0, 1}),
                 SeqLLTM(25, 16),
                 LastStep(),
                 Dropout(),
                 Linear(16, 3)};
  net.forward(randn({8, 1, 12, 12}));
  const TemporaryFolder folder;
  save(net, folder / "model.safetensors");
  ModulePtr model = std::make_shared<Sequential>(load(folder / "model.safetensors"), Lingering());
  model->to(device());
  return model;
}

/// Each thread answers every request with what `moduleFor(thread)` gives it, and must get what one thread alone does.
void checkService(Module& model, const std::function<ModulePtr(int)>& moduleFor) {
  std::vector<Tensor> requests;
  std::vector<Tensor> expected;
  // The last is large enough for the thread pool.
  for (const int64_t batch : {1, 2, 3, 1, 5, 2, 1, 128}) {
    requests.push_back(random({batch, 1, 12, 12}, DType::Float32));
    expected.push_back(model.clone()->predict(requests.back()));
  }

  constexpr size_t kAnswers = 16;
  std::array<std::vector<std::string>, kServiceThreads> faults;
  std::vector<std::thread> threads;
  threads.reserve(kServiceThreads);
  for (int thread = 0; thread < kServiceThreads; ++thread) {
    threads.emplace_back([&, thread] {
      for (size_t i = 0; i < kAnswers; ++i) {
        const size_t which = (i + thread) % requests.size();
        try {
          faults[thread].push_back(mismatch(moduleFor(thread)->predict(requests[which]), expected[which], 0));
        } catch (const Error& error) {
          faults[thread].emplace_back(error.what());
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const auto& own : faults) {
    REQUIRE(own.size() == kAnswers);
    for (const std::string& fault : own) CHECK(fault == "");
  }
}

/// Whether `net`, from 200 inputs to 200 outputs, learns a little. The products are large enough for the thread pool.
bool learnsFrom(Module& net, data::Loader& loader) {
  MSECriterion criterion;
  optim::SGD sgd(net, {.learningRate = 10});
  std::vector<double> losses;
  for (int epoch = 0; epoch < 2; ++epoch) {
    losses.push_back(0);
    for (const auto& [x, y] : loader) {
      net.zeroGradParameters();
      const Tensor guess = net.forward(x);
      losses.back() += criterion.forward(guess, y);
      net.backward(x, criterion.backward(guess, y));
      sgd.step();
    }
  }
  return losses[1] < 0.9 * losses[0];
}

/// Whether `body` returns true in a child, and in time.
bool worksInChild(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

TEST_SUITE_BEGIN("threads");

TEST_CASE("a service runs one model from four threads") {
  ModulePtr model = servedModel();
  SUBCASE("each with a shared clone") {
    std::array<ModulePtr, kServiceThreads> clones;
    checkService(*model, [&](int thread) {
      if (clones[thread] == nullptr) clones[thread] = model->sharedClone();
      return clones[thread];
    });
  }
  SUBCASE("taking turns at the model itself") {
    checkService(*model, [&](int /*thread*/) { return model; });
  }
  SUBCASE("cloning it while others use it") {
    checkService(*model, [&](int thread) { return thread % 2 == 0 ? model : model->sharedClone(); });
  }
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("fork");

TEST_CASE("a child trains after a fork made while another thread copies modules") {
  Sequential net{Linear(200, 200), Tanh(), Linear(200, 200)};
  data::Loader loader(randn({128, 200}), ones({128, 200}), {.batchSize = 64, .shuffle = true});
  REQUIRE(learnsFrom(*net.clone(), loader));

  const ModulePtr other = net.clone();
  std::atomic<bool> stop = false;
  std::thread busy([&] {
    while (!stop) {
      other->clone();
      for (int i = 0; i < 100; ++i) registeredModules();
    }
  });
  for (int round = 0; round < 5; ++round)
    CHECK(worksInChild([&] { return net.typeName() == "Sequential" && learnsFrom(net, loader); }));
  stop = true;
  busy.join();
  CHECK(learnsFrom(net, loader));
}

TEST_CASE("a child goes on with a loader whose workers stayed in the parent") {
  Linear net(200, 200);
  const auto options = data::LoaderOptions{.batchSize = 64, .shuffle = true, .workers = 2};
  auto loader = std::make_unique<data::Loader>(randn({128, 200}), ones({128, 200}), options);
  loader->begin();
  CHECK(worksInChild([&] { return learnsFrom(net, *loader); }));
  CHECK(worksInChild([&] {
    loader = nullptr;
    return true;
  }));
  CHECK(learnsFrom(net, *loader));
}

TEST_SUITE_END();
