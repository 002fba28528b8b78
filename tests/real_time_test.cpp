// What a warm predictor must not do. This program replaces malloc and the locks, to count one thread's calls of them.
#include "nn/deploy/fusible_networks.h"
#include "nn/model/catalogue.h"

#if WICK_ONNX
#include <wick/nn/onnx.h>
#endif

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <thread>

using namespace test;
using namespace wick::nn;

namespace {

struct Counts {
  int64_t allocations = 0;  ///< and releases
  int64_t locks = 0;        ///< and other ways to wait for a thread
};
thread_local Counts counts;

template <class Work>
Counts countsOf(const Work& work) {
  counts = {};
  work();
  return counts;
}

/// Empty if the work is fit for a real-time thread.
template <class Work>
std::string faultsOf(const Work& work) {
  const Counts c = countsOf(work);
  if (c.allocations + c.locks == 0) return "";
  return std::to_string(c.allocations) + " allocations and " + std::to_string(c.locks) + " locks";
}

void* countedBlock(void* block) {
  ++counts.allocations;
  return block;
}

/// With as many results held as a predictor allows by default.
std::string faultsOfCalls(Predictor& predictor, const Value& input, int calls = 5) {
  return faultsOf([&] {
    Value held[2];
    for (int i = 0; i < calls; ++i) held[i % 2] = predictor.predict(input);
  });
}

}  // namespace

// NOLINTBEGIN: glibc's names
#define COUNTED_LOCK(name, Lock, ...)                           \
  int name(Lock* lock) __VA_ARGS__ {                            \
    static std::atomic<void*> next = nullptr;                   \
    if (next == nullptr) next = dlsym(RTLD_NEXT, #name);        \
    ++counts.locks;                                             \
    return reinterpret_cast<int (*)(Lock*)>(next.load())(lock); \
  }

extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);

void* malloc(size_t bytes) noexcept { return countedBlock(__libc_malloc(bytes)); }
void* calloc(size_t count, size_t bytes) noexcept { return countedBlock(__libc_calloc(count, bytes)); }
void* realloc(void* block, size_t bytes) noexcept { return countedBlock(__libc_realloc(block, bytes)); }
void* aligned_alloc(size_t alignment, size_t bytes) noexcept { return countedBlock(__libc_memalign(alignment, bytes)); }
int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  *block = aligned_alloc(alignment, bytes);
  return *block != nullptr ? 0 : ENOMEM;
}
void free(void* block) noexcept { __libc_free(block != nullptr ? countedBlock(block) : block); }

COUNTED_LOCK(pthread_mutex_lock, pthread_mutex_t, noexcept)
COUNTED_LOCK(pthread_mutex_trylock, pthread_mutex_t, noexcept)
COUNTED_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t, noexcept)
COUNTED_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t, noexcept)
COUNTED_LOCK(pthread_spin_lock, pthread_spinlock_t, noexcept)
COUNTED_LOCK(sem_wait, sem_t, )
}
// NOLINTEND

TEST_CASE("100,000 calls of a predictor allocate nothing and take no lock, while another thread trains") {
  setNumThreads(2);
  Sequential net{Transpose({0, 1}), TemporalConvolution(4, 8, 1), ReLU(), Residual{Linear(8, 8)}, Transpose({0, 1}),
                 SeqGRU(8, 4)};
  const Tensor frame = randn({1, 1, 4});
  CHECK(countsOf([&] { net.predict(frame); }).allocations > 0);
  CHECK(countsOf([&] { net.predict(frame); }).locks > 0);

  Predictor predictor(net, frame, {.remember = true});
  const Tensor expected = net.predict(frame);
  std::atomic<bool> done = false;
  std::atomic<int> steps = 0;
  std::thread trainer([&] {
    optim::SGD sgd(net, {.learningRate = 1e-4});
    const Tensor x = randn({4, 512, 4});
    for (; !done; ++steps) {
      net.zeroGradParameters();
      net.backward(x, net.forward(x));
      sgd.step();
      emptyCache();
    }
  });
  while (steps == 0) std::this_thread::yield();
  const int stepsBefore = steps;
  CHECK(faultsOfCalls(predictor, frame, 100'000) == "");
  CHECK(steps > stepsBefore);
  done = true;
  trainer.join();
  CHECK(faultsOf([&] { predictor.reset(); }) == "");
  CHECK_CLOSE(predictor.predict(frame), expected);
}

TEST_CASE("every module's predictor is warm from its first call") {
  for (const ModuleCase& c : moduleCases()) {
    const ModulePtr module = build(c.description);
    module->to(DType::Float64);
    Predictor predictor(*module);
    predictor.prepare(c.input, 5);
    CHECK_MESSAGE(faultsOfCalls(predictor, c.input) == "", c.description);
  }
  for (const FusibleNetwork& c : fusibleNetworks()) {
    const Predictor first(*c.net, c.input);
    Predictor copy = first;
    CHECK_MESSAGE(faultsOfCalls(copy, c.input) == "", c.name);
  }
}

TEST_CASE("without an example, a predictor is warm after one call of each shape") {
  Predictor predictor(Sequential{SpatialConvolution(16, 16, 3, 3), ReLU(), Flatten(), SoftMax()});
  const std::vector<Value> inputs{randn({1, 16, 3, 3}), randn({2, 16, 20, 20})};
  for (const Value& x : inputs) CHECK(countsOf([&] { predictor.predict(x); }).locks > 0);
  for (const Value& x : inputs) CHECK(faultsOfCalls(predictor, x) == "");
  inputs[1].tensor()[0][0][5][5].fill(kNaN);
  CHECK(faultsOfCalls(predictor, inputs[1]) == "");
}

TEST_CASE("large work stays on the calling thread, and out of OpenBLAS") {
  setNumThreads(2);
  MatMul product;
  const Table input{randn({400, 400}, DType::Float64), randn({400, 400}, DType::Float64)};
  Predictor predictor(product, input);
  CHECK(faultsOf([&] { predictor.predict(input); }) == "");
  Predictor shared(product, input, {.useThreadPool = true});
  CHECK(countsOf([&] { shared.predict(input); }).locks > 0);
}

TEST_CASE("a cell's state can go round through the caller") {
  const Tensor x = randn({1, 3});
  Value state = Table{zeros({1, 4}), zeros({1, 4})};
  const Value first = state;
  Predictor predictor(LSTM(3, 4), Table{x, first[0], first[1]});
  state = predictor.predict({x, first[0], first[1]});
  CHECK(faultsOf([&] {
          for (int i = 0; i < 10; ++i) state = predictor.predict({x, state[0], state[1]});
        }) == "");
}

TEST_CASE("attention's cache has room for the calls that were prepared") {
  const Tensor frame = randn({1, 1, 8});
  Predictor predictor(Sequential{SinusoidalPositions(), TransformerEncoderLayer(8, 2, 8, {.causal = true})},
                      {.remember = true});
  predictor.prepare(frame, 100);
  for (int round = 0; round < 2; ++round) {
    CHECK(faultsOfCalls(predictor, frame, 100) == "");
    CHECK(faultsOf([&] { predictor.reset(); }) == "");
  }
  CHECK(faultsOfCalls(predictor, frame, 400) != "");
}

#if WICK_ONNX
TEST_CASE("the predictor of an imported network is right, and warm") {
  for (const std::string name : {"bert", "gpt", "gru", "mobilenet"}) {
    const TensorMap tensors = loadTensors(testsFolder() / "data/onnx" / (name + ".batch3.safetensors"));
    const Value input =
        tensors.contains("input") ? Value(tensors.at("input")) : Table{tensors.at("input.0"), tensors.at("input.1")};
    for (const char* exporter : {".dynamo.onnx", ".unfolded.onnx"}) {
      INFO(name, exporter);
      Predictor predictor(*importOnnx(testsFolder() / "data/onnx" / (name + exporter)), input);
      CHECK(faultsOfCalls(predictor, input) == "");
      CHECK_CLOSE(predictor.predict(input), tensors.at("output"), 1e-4, 1);
    }
  }
}
#endif
