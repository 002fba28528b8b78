// A process of its own, since it measures the peak of the process's memory.
#include "support/support.h"

#include <wick/nn.h>
#include <wick/nn/finetuning.h>
#include <wick/nn/pytorch.h>

#include <sys/resource.h>

using namespace test;
using namespace wick::nn;

namespace {

constexpr int64_t kWords = 8192, kWidth = 768;

/// 120 million parameters, in the shape of a small language model.
Sequential emptyModel() {
  const SkipInitialization skip;
  Sequential net{LookupTable(kWords, kWidth)};
  for (int i = 0; i < 16; ++i) net.add(TransformerEncoderLayer(kWidth, 12, 4 * kWidth, 0, "gelu", true, true));
  net.add(Linear(kWidth, kWords, false));
  net.get(net.size() - 1)->share(*net.get(0), "weight");
  return net;
}

}  // namespace

TEST_CASE("LoRA on short inputs peaks at 1.3 times the weights, and its checkpoint is under 5% of them") {
  const TemporaryFolder folder;
  Sequential net = emptyModel();
  double weightBytes = 0;
  for (const Tensor& weight : net.parameters().first) weightBytes += 4 * static_cast<double>(weight.nElement());
  {
    // Each tensor repeats a few numbers, so that writing the file takes little memory.
    TensorMap weights;
    for (const auto& [path, x] : net.stateDict()) {
      if (path == "17.weight") continue;
      const Tensor numbers = randn({x.size(0) + x.size(-1)}) * 0.02 + (path.ends_with("norm1.weight") ? 1 : 0);
      weights[path] = x.dim() == 2 ? numbers.asStrided(x.sizes(), {1, 1}, 0) : numbers.narrow(0, 0, x.size(0));
    }
    saveTensors(weights, folder / "weights");
    emptyCache();
  }
  loadPyTorch(net, folder / "weights");
  addLoRA(net, "*.self_attn.*weight");

  optim::AdamW adamW(net, {.learningRate = 1e-3});
  CrossEntropyCriterion criterion;
  const Tensor tokens = randint(0, kWords, {1, 16});
  std::vector<double> losses;
  for (int step = 0; step < 3; ++step) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(tokens);
    losses.push_back(criterion.forward(scores, tokens));
    net.backward(tokens, criterion.backward(scores, tokens));
    adamW.step();
  }
  CHECK(losses.back() < losses.front());
  Checkpoint(net, {.onlyTrained = true}).add("adamW", adamW).save(folder / "checkpoint");

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double peak = 1024 * static_cast<double>(usage.ru_maxrss) / weightBytes;
  const double checkpoint = static_cast<double>(std::filesystem::file_size(folder / "checkpoint")) / weightBytes;
  MESSAGE("as shares of ", weightBytes / 1e6, " MB of weights: the peak is ", peak, ", the checkpoint ", checkpoint);
  CHECK(peak <= 1.3);
  CHECK(checkpoint < 0.05);
}
