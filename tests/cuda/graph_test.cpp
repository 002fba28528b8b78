// What only the fake GPU can show about graphs: that it keeps CUDA's rules, and which calls a captured step makes.
#include "cuda/fake_gpu/fake_gpu.h"
#include "kernels/gpu_backend.h"
#include "support/networks.h"

#include <thread>

using namespace test;

namespace {

/// Returns what ending the capture gives.
cudaError_t outcomeOfCapture(cudaStreamCaptureMode mode, const std::function<void(cudaStream_t)>& body) {
  cudaStream_t stream = gpu::Stream::on(0).activate();
  REQUIRE(cudaStreamBeginCapture(stream, mode) == cudaSuccess);
  body(stream);
  cudaGraph_t graph = nullptr;
  const cudaError_t outcome = cudaStreamEndCapture(stream, &graph);
  cudaGraphDestroy(graph);
  return outcome;
}

int64_t launchesDuring(const std::function<void()>& action) {
  const int64_t before = fake_gpu::counts.launches;
  action();
  return fake_gpu::counts.launches - before;
}

struct ExperimentalPathsSetting {
  explicit ExperimentalPathsSetting(bool on) { setExperimentalGpuPaths(on); }
  ~ExperimentalPathsSetting() { setExperimentalGpuPaths(before); }

  bool before = experimentalGpuPaths();
};

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("graph: it runs nothing until it is launched, and its arguments are frozen") {
  const Tensor total = tensor({0});
  cudaStream_t stream = gpu::Stream::on(0).activate();
  double rate = 1;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  total += rate;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess);
  cudaGraphDestroy(graph);
  CHECK(total.item() == 0);
  for (; rate < 4; ++rate) CHECK(launchesDuring([&] { cudaGraphLaunch(executable, stream); }) == 1);
  CHECK(total.item() == 3);
  cudaGraphExecDestroy(executable);
}

TEST_CASE("graph: the fake GPU refuses what CUDA refuses during a capture") {
  const Tensor x = tensor({0});
  static cudaEvent_t event = nullptr;
  static cudaStream_t other = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  void* block = nullptr;
  const auto allocate = [&](cudaStream_t /*stream*/) { cudaMalloc(&block, 8); };
  const auto allocateElsewhere = [&](cudaStream_t stream) { std::thread(allocate, stream).join(); };
  CHECK(outcomeOfCapture(cudaStreamCaptureModeThreadLocal, allocate) == cudaErrorStreamCaptureInvalidated);
  CHECK(outcomeOfCapture(cudaStreamCaptureModeGlobal, allocateElsewhere) == cudaErrorStreamCaptureInvalidated);
  CHECK(outcomeOfCapture(cudaStreamCaptureModeRelaxed, allocate) == cudaSuccess);

  double pageable = 1;
  const std::vector<std::function<void(cudaStream_t)>> forbidden{
      cudaStreamSynchronize,
      [](cudaStream_t) { std::thread(cudaDeviceSynchronize).join(); },
      [&](cudaStream_t) { cudaFree(block); },
      [&](cudaStream_t s) { cudaMemcpyAsync(addressOf(x), &pageable, sizeof pageable, cudaMemcpyHostToDevice, s); },
      [](cudaStream_t s) { cudaEventRecord(event, other), cudaStreamWaitEvent(s, event, 0); },
      [](cudaStream_t s) { cudaEventRecord(event, s), cudaStreamWaitEvent(other, event, 0); },
      [](cudaStream_t s) { cudaEventRecord(event, s), cudaEventSynchronize(event); }};
  for (size_t i = 0; i < forbidden.size(); ++i) {
    INFO("call ", i);
    CHECK(outcomeOfCapture(cudaStreamCaptureModeRelaxed, forbidden[i]) != cudaSuccess);
  }
  CHECK(cudaFree(block) == cudaSuccess);
}

TEST_CASE("graph: a replay is one graph, with no wait and no allocation") {
  nn::Sequential net = ready(nn::Sequential{nn::Linear(3, 4), nn::Dropout(), nn::Linear(4, 2)});
  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    net.backward(x, criterion.backward(scores, y));
    optim::clipGradNormOnDevice(net, 1);
    adam.step();
    return criterion.loss(scores, y);
  });
  const Tensor x = random({2, 3});
  const Tensor y = tensor({0, 1}, {}, DType::Int64);
  for (int i = 0; i < 3; ++i) step(x, y);
  synchronize(device());
  const fake_gpu::Counts& counts = fake_gpu::counts;
  const std::array<int64_t, 3> before{counts.waits, counts.allocations, counts.replayedGraphs};
  step(x, y);
  CHECK(counts.waits == before[0]);
  CHECK(counts.allocations == before[1]);
  CHECK(counts.replayedGraphs == before[2] + 1);
  // Its passes would be overwritten by the next replay, so none is left.
  CHECK(!net.output().defined());
}

TEST_CASE("graph: one launch zeroes all gradients, three clip them, and one updates all parameters") {
  nn::Sequential net = smallNet();
  optim::Adam adam(net);
  adam.step();
  for (const bool on : {false, true}) {
    const ExperimentalPathsSetting setting(on);
    CHECK(launchesDuring([&] { net.zeroGradParameters(); }) == (on ? 1 : 4));
    CHECK(launchesDuring([&] { optim::clipGradNormOnDevice(net, 1); }) == 3);
    CHECK(launchesDuring([&] { adam.step(); }) == (on ? 1 : 4));
  }
}

TEST_CASE("graph: a class loss that follows its backward pass costs no launch") {
  const ExperimentalPathsSetting setting(true);
  nn::CrossEntropyCriterion criterion;
  const Tensor scores = random({2, 3});
  const Tensor labels = tensor({0, 1}, {}, DType::Int64);
  const auto replayed = [&](bool withLoss) {
    auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
      const Tensor gradient = criterion.backward(x, y);
      return withLoss ? criterion.loss(x, y) : gradient;
    });
    for (int i = 0; i < 2; ++i) step(scores, labels);
    if (withLoss) CHECK(step(scores, labels).item() == doctest::Approx(criterion.forward(scores, labels)));
    return launchesDuring([&] { step(scores, labels); });
  };
  CHECK(replayed(true) == replayed(false));
}

TEST_CASE("graph: a step that uses two GPUs is refused, and one records again when the switch changes") {
  const Tensor second = ones({1}, DType::Float32, Device::cuda(1));
  auto both = nn::capture([&](const Tensor& /*x*/) { second += 1; });
  both(tensor({1}));
  CHECK_ERROR(both(tensor({1})), "works on cuda:1 too");

  int runs = 0;
  auto step = nn::capture([&](const Tensor& /*x*/) { ++runs; });
  for (const bool on : {false, true}) {
    const ExperimentalPathsSetting setting(on);
    for (int i = 0; i < 3; ++i) step(tensor({1}));
  }
  CHECK(runs == 4);
}

TEST_CASE("a GPU that the build does not cover is an error that says how to build for it") {
  const int before = fake_gpu::computeCapability.exchange(61);
  gpu::GpuBackend* const old = [] {
    static auto* const backend = new gpu::GpuBackend(0);
    return backend;
  }();
  CHECK_ERROR(old->allocate(8), "cuda:0", "sm_61", "built for sm_75, sm_80, sm_90", "-DCMAKE_CUDA_ARCHITECTURES=61");
  fake_gpu::computeCapability = before;
}

TEST_SUITE_END();
