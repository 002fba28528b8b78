// That the fake GPU runs kernels in blocks as CUDA does and catches their mistakes, and what those kernels launch.
#include "kernels/blocks.h"

#include "cuda/fake_gpu/fake_gpu.h"
#include "cuda/fake_gpu/fibres.h"
#include "kernels/rows.h"
#include "support/experimental_gpu.h"
#include "support/networks.h"

#include <wick/detail/bfloat16.h>
#include <wick/detail/gradients.h>
#include <wick/kernels.h>

using namespace test;

namespace {

template <class Body>
struct KernelOf {
  static constexpr int kMostThreads = 128;
  void operator()(const gpu::Thread& thread) const { to[thread.block * thread.count + thread.index] = body(thread); }

  double* to;
  Body body;
};

/// What each thread returns.
template <class Body>
Tensor resultsOfThreads(const gpu::Grid& grid, const Body& body) {
  auto& backend = dynamic_cast<gpu::GpuBackend&>(backendFor(device()));
  Tensor results = zeros({grid.blocks * grid.threads}, DType::Float64, device());
  launchBlocks(backend, grid, KernelOf<Body>{backend.pointer<double>(results), body});
  return results;
}

template <class Action>
int64_t launchesIn(const Action& action) {
  const int64_t before = fake_gpu::counts.launches;
  action();
  return fake_gpu::counts.launches - before;
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("a missing barrier gives a wrong result") {
  const auto reversed = [](bool waits) {
    return resultsOfThreads({2, 64, 64 * sizeof(double)}, [waits](const gpu::Thread& thread) {
      thread.shared<double>()[thread.index] = thread.block * 64 + thread.index;
      if (waits) thread.barrier();
      return thread.shared<double>()[63 - thread.index];
    });
  };
  std::vector<double> expected(128);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<double>(i ^ 63);
  CHECK_EQUAL(reversed(true), tensor(expected));
  CHECK(!mismatch(reversed(false), tensor(expected)).empty());
}

TEST_CASE("a shuffle is no barrier for other warps") {
  const auto totals = [](bool waits) {
    return resultsOfThreads({1, 64, 2 * sizeof(double)}, [waits](const gpu::Thread& thread) {
      thread.shared<double>()[thread.index / 32] = gpu::sumAmong<double>(thread, 32, thread.index);
      if (waits) thread.barrier();
      return thread.shared<double>()[0] + thread.shared<double>()[1];
    });
  };
  const Tensor expected = full({64}, 63 * 32, DType::Float64, device());
  CHECK_EQUAL(totals(true), expected);
  CHECK(!mismatch(totals(false), expected).empty());
}

TEST_CASE("a launch fails if it breaks one of CUDA's rules") {
  const auto zero = [](const gpu::Thread& /*thread*/) { return 0.0; };
  CHECK_ERROR(resultsOfThreads({1, 129}, zero), "129 threads");
  CHECK_ERROR(resultsOfThreads({1, 1, 228 << 10}, zero), "shared memory");
  CHECK_ERROR(resultsOfThreads({1, 2, 8}, [](const gpu::Thread& t) { return t.shared<double>()[t.index] = 1; }),
              "outside its shared memory");
  CHECK_ERROR(resultsOfThreads({1, 31}, [](const gpu::Thread& t) { return t.exchange(1.0, 1); }), "never come");
  CHECK_ERROR(resultsOfThreads({1, 1, 32}, [](const gpu::Thread& t) { return gpu::load<4>(t.shared<float>() + 1)[0]; }),
              "misaligned");
  const auto divergent = [](const gpu::Thread& thread) {
    if (thread.index > 0) thread.barrier();
    return 0.0;
  };
  CHECK_ERROR(resultsOfThreads({2, 40}, divergent), "never come");
  CHECK_EQUAL(resultsOfThreads({1, 32}, [](const gpu::Thread& t) { return t.exchange(t.index, 5) ^ t.index; }),
              full({32}, 5, DType::Float64, device()));
}

TEST_CASE("only threads that wait take a fibre, and blocks use them again") {
  gpu::HostBlock block;
  block.run([](const gpu::Thread& /*thread*/) {}, {1, 256}, 0, true);
  CHECK(block.fibreCount() == 0);
  for (int i = 0; i < 2; ++i) block.run([](const gpu::Thread& thread) { thread.barrier(); }, {1, 8}, 0, true);
  CHECK(block.fibreCount() == 7);
}

TEST_CASE("each pass of a fused layer is one launch, or two for batch normalisation of many rows") {
  using namespace wick::nn;
  const ExperimentalGpu on;
  const auto launchesOf = [](Module&& module, const Shape& sizes) {
    module.to(device());
    const Tensor x = random(sizes, DType::Float32);
    Tensor y;
    const int64_t forward = launchesIn([&] { y = module.forward(x); });
    return std::vector<int64_t>{forward, launchesIn([&] { module.backward(x, y); })};
  };
  using Launches = std::vector<int64_t>;
  CHECK(launchesOf(LayerNorm(Shape{12}), {300, 12}) == Launches{1, 1});
  CHECK(launchesOf(RMSNorm(Shape{12}), {3, 12}) == Launches{1, 1});
  CHECK(launchesOf(SoftMax(), {2, 300}) == Launches{1, 1});
  CHECK(launchesOf(CMul(12), {300, 12}) == Launches{1, 1});
  CHECK(launchesOf(Sequential{BatchNormalization(32), ReLU6()}, {64, 32}) == Launches{1, 1});
  CHECK(launchesOf(Sequential{BatchNormalization(32), ReLU()}, {1024, 32}) == Launches{2, 2});
  CHECK(launchesOf(Sequential{Residual{BatchNormalization(32)}, ReLU()}, {64, 32}) == Launches{1, 2});
}

TEST_CASE("a broadcast operand's gradient and the gradient of a loss borrow no copy of their terms") {
  const ExperimentalGpu on;
  const auto borrowedBy = [](const auto& action) {
    emptyCache();
    action();
    return memoryUse(device()).cachedBytes;
  };
  const Tensor a = random({8, 6});
  const Tensor b = random({20, 6, 5});
  const Tensor dy = random({20, 8, 5});
  const Tensor gradA = emptyLike(a);
  CHECK(borrowedBy([&] { matmulBackward(dy, a, b, gradA, GradMode::Write, {}, GradMode::Skip); }) == 0);
  CHECK_CLOSE(gradA, sum(matmul(dy, b.transpose(1, 2)), 0));

  const Tensor scores = random({4, 2000}, DType::BFloat16);
  const Tensor labels = zeros({4}, DType::Int64, device());
  kernels::ClassLossAndGradient kept;
  CHECK(borrowedBy([&] { kept = kernels::classLossAndGradient(scores, labels, {.logits = true}); }) < 2000);
}

TEST_CASE("cuBLAS adds large terms of a broadcast operand's gradient in place") {
  const ExperimentalGpu on;
  const fake_gpu::SkippedArithmetic counting;
  const auto big = [](const Shape& sizes) { return empty(sizes, DType::Float32, device()); };
  const Tensor sum = big({512, 512});
  const Tensor terms = big({3, 512, 512});
  emptyCache();
  CHECK(launchesIn([&] { addMatmul(sum, terms, terms); }) == 3);
  CHECK(launchesIn([&] { addMatmul(sum, terms.narrow(2, 0, 511), terms.narrow(1, 0, 511)); }) == 1);
  CHECK(memoryUse(device()).cachedBytes < 512 * 512 * 4 * 3);
}

TEST_CASE("a recurrence whose weights do not fit in shared memory gives the same result") {
  const ExperimentalGpu on;
  nn::SeqLLTM layer = ready(nn::SeqLLTM(2, 60));
  const Tensor x = random({2, 1, 2});
  const Tensor onChip = layer.forward(x);
  const int usual = fake_gpu::computeCapability.exchange(75);
  CHECK_CLOSE(layer.forward(x), onChip);
  fake_gpu::computeCapability = usual;
}

TEST_CASE("max pooling in BFloat16 picks what it picks in Float32") {
  const ExperimentalGpu on;
  const kernels::Window window{{2, 2}, {2, 2}, {0, 0}};
  const Tensor x = random({2, 3, 4, 4}, DType::BFloat16);
  const kernels::MaxPooled found = kernels::maxPool(x, window);
  const kernels::MaxPooled expected = kernels::maxPool(widened(x).to(Device::cpu()), window);
  CHECK_EQUAL(widened(found.output), expected.output);
  CHECK_EQUAL(widened(kernels::maxPoolBackward(found.output, found.choices, x.sizes(), window)),
              kernels::maxPoolBackward(expected.output, expected.choices, x.sizes(), window));
}

TEST_CASE("a locally connected layer on BFloat16 images rounds only its results") {
  using namespace kernels;
  const ExperimentalGpu on;
  for (const int64_t side : {1, 2}) {
    const Window window{{side, side}, {1, 1}, {0, 0}};
    const Tensor x = random({5, 3, 1 + side, 1 + side}, DType::BFloat16);
    const Tensor dy = random({5, 4, 2, 2}, DType::BFloat16);
    const Tensor weight = random({2, 2, 4, 3, side, side}, DType::Float32);
    const auto onCpu = [](const Tensor& t) { return widened(t).to(Device::cpu()); };
    constexpr double kRounding = 1.0 / 256;
    CHECK_CLOSE(widened(locallyConnected(x, weight, window)), locallyConnected(onCpu(x), onCpu(weight), window),
                kRounding);
    CHECK_CLOSE(widened(locallyConnectedBackwardData(dy, weight, x.sizes(), window)),
                locallyConnectedBackwardData(onCpu(dy), onCpu(weight), x.sizes(), window), kRounding);
    const Tensor expected = onCpu(weight);
    locallyConnectedBackwardFilter(expected, onCpu(x), onCpu(dy), window);
    locallyConnectedBackwardFilter(weight, x, dy, window);
    CHECK_CLOSE(weight, expected);
  }
}

TEST_SUITE_END();
