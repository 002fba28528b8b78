// Which calls the back end makes of cuDNN and cuBLASLt, and what the installed cuDNN says to its graphs.
#include "cuda/fake_gpu/libraries.h"
#include "cuda/library_checks.h"
#include "kernels/gpu_backend.h"
#include "kernels/recurrence.h"
#include "libraries/cudnn_descriptors.h"
#include "libraries/plan_cache.h"

#include <wick/nn/capture.h>
#include <wick/nn/precision.h>

#include <dlfcn.h>

using namespace test;

namespace {

using fake_gpu::Engine;
using fake_gpu::libraries;

template <class Action>
int64_t riseOf(const std::atomic<int64_t>& count, const Action& action) {
  const int64_t before = count;
  action();
  return count - before;
}

/// Gives a variable another value until the end of the scope.
template <class Variable, class T>
class Changed {
 public:
  Changed(Variable& variable, T value) : variable_(variable), before_(variable) { variable = value; }
  Changed(const Changed&) = delete;
  Changed& operator=(const Changed&) = delete;
  ~Changed() { variable_ = before_; }

 private:
  Variable& variable_;
  T before_;
};

/// Plans are cached, so each test that changes the fake takes lengths of its own.
ConvolutionCase lineOf(int64_t length) { return {{1, 2, length}, {2, 2, 2}, {{2}, {1}, {0}}}; }

void convolveLine(int64_t length, DType dtype = DType::Float32) {
  const ConvolutionCase c = lineOf(length);
  kernels::convolution(coarse(c.input, dtype), coarse(c.weight, DType::Float32), {}, c.window);
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("a product and its bias are one launch with the switch on, and else two") {
  const LibrariesOn on;
  const auto launchesOf = [](int64_t rows) {
    const Tensor x = coarse({rows, 4}, DType::Float32);
    const Tensor bias = coarse({rows}, DType::Float32);
    Tensor y;
    const int64_t launches = riseOf(fake_gpu::counts.launches, [&] { y = linear(x, x, bias); });
    checkNear(y, linear(exactOnCpu(x), exactOnCpu(x), exactOnCpu(bias)), DType::Float32);
    return launches;
  };
  CHECK(launchesOf(6) == 1);
  CHECK(riseOf(fake_gpu::counts.productsInTF32, [&] { launchesOf(6); }) == 0);
  setAllowTF32(true);
  CHECK(riseOf(fake_gpu::counts.productsInTF32, [&] { launchesOf(6); }) == 1);
  {
    const Changed none(libraries.haveEngines, false);
    CHECK(launchesOf(23) == 2);
  }
  setExperimentalGpuPaths(false);
  CHECK(launchesOf(6) == 2);
}

TEST_CASE("attention keeps no matrix of weights, and takes one launch forward and two backward") {
  const LibrariesOn on;
  const fake_gpu::SkippedArithmetic skipped;
  const auto heads = [] { return empty({1, 2, 4096, 8}, DType::Float32, device()); };
  const kernels::AttentionOperands x{heads(), heads(), heads()};
  const kernels::AttentionOperands dx{heads(), heads(), heads()};
  const kernels::AttentionOptions options{.causal = true, .dropout = 0.1};
  const size_t before = memoryUse(device()).liveBytes;
  kernels::AttentionPass pass;
  CHECK(riseOf(fake_gpu::counts.launches, [&] { pass = kernels::attend(x, options); }) == 1);
  CHECK(riseOf(fake_gpu::counts.launches, [&] { kernels::attendBackward(dx, x.query, x, options, pass); }) == 2);
  CHECK(memoryUse(device()).liveBytes + memoryUse(device()).cachedBytes - before < 4096 * 4096 / 8);
}

#if WICK_CUDNN

TEST_CASE("each pass of a convolution is one graph of cuDNN, whatever its groups") {
  const LibrariesOn on;
  for (const ConvolutionCase& c : convolutionCases())
    CHECK(riseOf(libraries.graphsRun, [&] { checkConvolution(c, DType::Float32); }) == 3);
}

TEST_CASE("without the switch, cuDNN or an engine, a convolution runs on wick's own kernels") {
  const LibrariesOn on;
  const auto graphsFor = [](int64_t length) {
    return riseOf(libraries.graphsRun, [&] {
      checkConvolution(lineOf(length), DType::Float32);
      checkConvolution(lineOf(length), DType::BFloat16);
    });
  };
  CHECK(cudnnDescription() == "9.19.0");
  {
    const Changed none(libraries.haveEngines, false);
    CHECK(graphsFor(32) == 0);
  }
  {
    const Changed missing(fake_gpu::fakeCudnn().problem, std::string("it is not installed"));
    CHECK(cudnnDescription() == "none: it is not installed");
    CHECK(graphsFor(33) == 0);
  }
  CHECK(graphsFor(33) == 6);
  setExperimentalGpuPaths(false);
  CHECK(graphsFor(33) == 0);
}

TEST_CASE("an engine is repeatable and exact unless the user allows more") {
  const LibrariesOn on;
  const auto engineFor = [](DType dtype) {
    convolveLine(5, dtype);
    return libraries.lastEngine.load();
  };
  CHECK(engineFor(DType::Float32) == Engine::Plain);
  CHECK(engineFor(DType::BFloat16) == Engine::TensorCores);
  setAllowTF32(true);
  CHECK(engineFor(DType::Float32) == Engine::TensorCores);
  setAllowFastestAlgorithms(true);
  CHECK(engineFor(DType::Float32) == Engine::Nondeterministic);
}

TEST_CASE("plans are made once for each shape, and the least recently used is dropped") {
  const LibrariesOn on;
  const Changed few(gpu::mostPlans, size_t{2});
  const auto plansFor = [](int64_t length) { return riseOf(libraries.plansMade, [&] { convolveLine(length); }) > 0; };
  CHECK(plansFor(41));
  CHECK(plansFor(42));
  const int64_t alive = libraries.plansAlive;
  CHECK(!plansFor(41));
  CHECK(plansFor(43));
  CHECK(!plansFor(41));
  CHECK(plansFor(42));
  CHECK(libraries.plansAlive == alive);
}

TEST_CASE("attention in BFloat16 goes to cuDNN where that can do it") {
  const LibrariesOn on;
  const auto graphsFor = [](const AttentionCase& c) {
    return riseOf(libraries.graphsRun, [&] { checkAttentionCase(c); });
  };
  const std::vector<AttentionCase> cases = attentionCases();
  for (const AttentionCase& c : cases) CHECK(graphsFor(c) == (c.onCudnn ? 2 : 0));

  const Changed ampere(fake_gpu::computeCapability, 80);
  CHECK(graphsFor(cases[4]) == 1);
  setAllowFastestAlgorithms(true);
  CHECK(graphsFor(cases[3]) == 2);
  const Changed old(fake_gpu::fakeCudnn().version, size_t{91500});
  CHECK(graphsFor(cases[0]) == 0);
}

TEST_CASE("an LSTM and a GRU on cuDNN have all the options of the layers") {
  const LibrariesOn on;
  const Changed small(gpu::fewestWeightsForCudnn, int64_t{0});
  const Tensor x = randn({5, 2, 3});
  const Tensor lengths = fromData({int64_t{5}, int64_t{2}}, {2});
  const auto callsOf = [](nn::Module&& module, const nn::Value& input) {
    return riseOf(libraries.recurrenceCalls, [&] { checkModuleOnDevice(module, input); });
  };
  // For each layer and direction: forward, back to the input alone, and twice back to the weights too.
  constexpr int64_t kCalls = 1 + 1 + 2 * 2;
  CHECK(callsOf(nn::SeqLSTM(3, 4, {.nLayers = 2, .bidirectional = true}), nn::Table{x, lengths}) == 4 * kCalls);
  CHECK(callsOf(nn::SeqLSTM(3, 4, {.bias = false, .returnState = true}), x) == kCalls);
  CHECK(callsOf(nn::SeqLSTM(3, 4, {.returnState = true}),
                nn::Table{x, nn::Table{randn({1, 2, 4}), randn({1, 2, 4})}}) == kCalls);
  CHECK(callsOf(nn::SeqGRU(3, 2, {.nLayers = 2, .returnState = true}), nn::Table{x, lengths}) == 2 * kCalls);
  CHECK(!libraries.lastRecurrenceInTF32);

  // cuDNN gives only the very last cell state, and each step's state must be aligned.
  CHECK(callsOf(nn::SeqLSTM(3, 4, {.returnState = true}), nn::Table{x, lengths}) == 0);
  CHECK(callsOf(nn::SeqGRU(3, 3), x) == 0);
  CHECK(callsOf(nn::SeqGRU(3, 2), x.narrow(0, 0, gpu::kFewestStepsForCudnn - 1)) == 0);
  CHECK(callsOf(nn::SeqGRU(3, 2), x.narrow(0, 0, gpu::kFewestStepsForCudnn)) == kCalls);
  const Changed none(libraries.haveEngines, false);
  CHECK(callsOf(nn::SeqGRU(3, 6), x) == 0);
}

TEST_CASE("a captured step on the libraries equals the plain loop, even after the cache has dropped its plans") {
  const LibrariesOn on;
  const Changed small(gpu::fewestWeightsForCudnn, int64_t{0});
  nn::Sequential net{nn::SeqGRU(2, 4), nn::Transpose({{0, 1}}), nn::TemporalConvolution(4, 8, 2), nn::Linear(8, 8),
                     nn::MultiheadAttention(8, 1)};
  nn::enableMixedPrecision(net);
  net.to(device());
  const auto train = [](nn::Module& module, const nn::Value& x) {
    module.zeroGradParameters();
    Tensor y = module.forward(x);
    module.backward(x, y);
    module.updateParameters(0.01);
    return y;
  };
  const nn::ModulePtr plain = net.clone();
  auto step = nn::capture([&](const nn::Value& x) { return train(net, x); });
  for (int i = 0; i < 4; ++i) {
    const Tensor x = coarse({33, 1, 2}, DType::Float32);
    Tensor y;
    CHECK(riseOf(libraries.graphsRun, [&] { y = step(x); }) == (i < 2 ? 5 : 0));
    CHECK_EQUAL(y, train(*plain, x));
    if (i != 2) continue;
    const Changed one(gpu::mostPlans, size_t{1});
    convolveLine(44);
  }
}

namespace {

/// Every kind of graph that the back end builds, at the sizes of real networks.
std::vector<gpu::CudnnGraph> graphsOfRealSize() {
  std::vector<gpu::CudnnGraph> graphs;
  for (const DType dtype : {DType::Float32, DType::BFloat16}) {
    for (const WindowPass pass : {WindowPass::Forward, WindowPass::BackwardData, WindowPass::BackwardFilter}) {
      const WindowGeometry geometry("a test", {64, 64, 32, 32}, 64, {{3, 3}, {1, 1}, {1, 1}});
      for (const int64_t groups : {1, 4, 64}) graphs.push_back(gpu::convolutionGraph(pass, geometry, groups, dtype));
    }
  }
  const auto heads = [](int64_t count) { return empty({2, 256, count, 64}, DType::BFloat16).transpose(1, 2); };
  for (int variant = 0; variant < 4; ++variant) {
    const Tensor query = heads(4);
    const Tensor key = heads(variant == 1 ? 2 : 4);
    const Tensor bias = variant == 2 ? empty({2, 1, 256, 256}, DType::BFloat16) : Tensor();
    gpu::CudnnAttention a{
        query, key, key, query, empty({2, 4, 256, 1}), bias, 0.125, variant != 1, variant == 3 ? 8 : 0};
    graphs.push_back(gpu::attentionGraph(a, true));
    a.gradOutput = a.gradQuery = query;
    a.gradKey = a.gradValue = key;
    for (const bool repeatable : {true, false}) graphs.push_back(gpu::attentionGraph(a, repeatable));
  }
  return graphs;
}

bool lacksCudnn() { return !fake_gpu::installedCudnn().problem.empty(); }

std::filesystem::path savedDevices() { return std::filesystem::path(WICK_TESTS_DIR) / "../data/cudnn"; }

/// cuDNN suggests an engine that it must compile only if it can open a driver, for which the toolkit's stub will do.
bool openDriver() {
  return dlopen("libcuda.so.1", RTLD_NOW) != nullptr ||
         dlopen("/usr/local/cuda/lib64/stubs/libcuda.so", RTLD_NOW) != nullptr;
}

}  // namespace

TEST_CASE("the installed cuDNN accepts every graph that we build, and refuses a wrong one" *
          doctest::skip(lacksCudnn()) * doctest::description("needs cuDNN, and no sanitizer")) {
  const gpu::CudnnTarget installed{fake_gpu::installedCudnn()};
  const std::vector<gpu::CudnnGraph> graphs = graphsOfRealSize();
  for (const gpu::CudnnGraph& graph : graphs) CHECK_NOTHROW(gpu::describe(installed, graph));

  gpu::CudnnGraph wrong = graphs.front();
  wrong.padding[0] = 0;
  CHECK_ERROR(gpu::describe(installed, wrong), "cuDNN", "BAD_PARAM");
  wrong = graphs.back();
  wrong.values[1].sizes[2] = 32;  // the keys' size
  CHECK_ERROR(gpu::describe(installed, wrong), "cuDNN");

  // The fake shows it the graphs of all other tests.
  const LibrariesOn on;
  CHECK(riseOf(libraries.graphsValidated, [] { convolveLine(45); }) == 1);
  CHECK_THROWS_AS(gpu::describe({gpu::cudnn()}, wrong), std::logic_error);
}

// `make gpu-check` asks for this one. The installed cuDNN has a CUDA runtime of its own, so it sees the real GPU.
TEST_CASE("saving cuDNN's device properties" * doctest::skip()) {
  REQUIRE_EQ(fake_gpu::installedCudnn().problem, std::string());
  gpu::Descriptor properties(fake_gpu::installedCudnn(), CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
  properties.set(CUDNN_ATTR_DEVICEPROP_DEVICE_ID, CUDNN_TYPE_INT32, int32_t{0}).finalize();
  std::string json(properties.get(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR, 0, nullptr), '\0');
  properties.get(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR, std::ssize(json), json.data());
  REQUIRE(json.starts_with("{"));
  writeFile(savedDevices() / "saved.json", json.c_str());
}

TEST_CASE("the installed cuDNN has engines for our graphs on each GPU whose properties are in tests/data/cudnn" *
          doctest::skip(lacksCudnn()) * doctest::description("needs cuDNN, and no sanitizer")) {
  const bool compiles = openDriver();
  if (!compiles) MESSAGE("attention is left out, since there is neither a driver nor the toolkit's stub of one");
  const std::vector<gpu::CudnnGraph> graphs = graphsOfRealSize();
  for (const auto& file : std::filesystem::directory_iterator(savedDevices())) {
    const std::string json = readFile(file.path());
    gpu::CudnnTarget target{
        fake_gpu::installedCudnn(), nullptr, {fake_gpu::installedCudnn(), CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR}};
    target.properties
        .set(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR, std::ssize(json) + 1, json.c_str())
        .finalize();
    const auto rulesFor = [](const gpu::CudnnGraph& graph) {
      return gpu::EngineRules{graph.values[0].type == gpu::CudnnGraph::Type::BFloat16, false, int64_t{1} << 30};
    };
    const auto hasEngine = [&](const gpu::CudnnGraph& graph) {
      return !gpu::allowedEngines(target, gpu::describe(target, graph), CUDNN_HEUR_MODE_A, rulesFor(graph)).empty();
    };
    for (size_t i = 0; i < graphs.size(); ++i) {
      INFO(file.path().filename().string(), ", graph ", i);
      const gpu::CudnnGraph& graph = graphs[i];
      if (graph.stride.empty()) {
        if (compiles) CHECK(hasEngine(graph));
      } else if (graph.values[0].sizes[1] != graph.values[1].sizes[1]) {
        CHECK(hasEngine(graph));  // its plan may be compiled, and only a GPU can load that
      } else {
        CHECK(gpu::choosePlan(target, gpu::describe(target, graph), rulesFor(graph)).defined());
      }
    }
    // Any other pattern is a valid graph, but not one that cuDNN can fuse.
    gpu::CudnnGraph other = graphs.back();
    for (gpu::CudnnGraph::Operation& o : other.operations) {
      if (o.kind == gpu::CudnnGraph::Kind::Exp) o.kind = gpu::CudnnGraph::Kind::Log;
    }
    CHECK(!hasEngine(other));
  }
}

#endif
