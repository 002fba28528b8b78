#include "support/networks.h"

#include <wick/nn/finetuning.h>

#include <unistd.h>

#include <fstream>

using namespace test;
using namespace wick::nn;

namespace {

bool takesNoMemory(const Tensor& x) { return x.stride(0) == 0 && x.stride(-1) == 0; }

int64_t residentBytes() {
  int64_t size = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a frozen network has no gradients in memory, passes gradients on, and can be thawed") {
  Sequential net = ready(Sequential{Linear(4, 4), MultiheadAttention(4, 2), Linear(4, 2)});
  const ModulePtr twin = net.clone();
  const Tensor x = random({2, 3, 4});
  const Tensor gradInput = bothPasses(*twin, x);
  freeze(net);
  auto& attention = net.get<MultiheadAttention>(1);
  attention.out_proj.setTrainable(true);
  net.zeroGradParameters();
  CHECK_CLOSE(bothPasses(net, x), gradInput);
  CHECK_CLOSE(attention.out_proj.gradWeight, twin->gradDict().at("1.out_proj.weight"));
  CHECK(optim::clipGradNorm(net, 1e9) > 0);

  const ModulePtr copy = net.clone();
  copy->to(DType::Float32);
  for (const ModulePtr& other : {copy, net.replica(), net.sharedClone()}) {
    for (const auto& entry : other->gradDict())
      CHECK_MESSAGE(takesNoMemory(entry.second) == !entry.first.starts_with("1.out_proj"), entry.first);
  }

  net.setTrainable(true);
  net.zeroGradParameters();
  bothPasses(net, x);
  CHECK_CLOSE(net.getParameters().second, twin->getParameters().second);
}

TEST_CASE("a layer that shares a frozen one's weight still gets its gradient") {
  Linear frozen = ready(Linear(3, 2)), before = ready(Linear(3, 2)), after = ready(Linear(3, 2));
  before.share(frozen, "bias");
  freeze(frozen);
  after.share(frozen, "weight");
  const Tensor x = random({4, 3});
  bothPasses(before, x);
  bothPasses(after, x);
  CHECK_CLOSE(before.gradBias, tensor({4, 4}));
  CHECK_CLOSE(after.gradWeight, sum(x, 0).expand({2, 3}));
}

TEST_SUITE_BEGIN("host");

TEST_CASE("a network that skips its initialisation draws nothing, takes no memory, and loads") {
  Sequential source{Linear(3, 4), BatchNormalization(4), LookupTable(2, 2)};
  std::optional<Sequential> net, large;
  const int64_t before = residentBytes();
  {
    const SkipInitialization skip;
    net.emplace(Linear(3, 4), BatchNormalization(4), LookupTable(2, 2));
    large.emplace(LookupTable(1 << 15, 1024), TransformerEncoderLayer(1024, 8, 8192));
  }
  CHECK(residentBytes() - before < 100 << 20);  // of 218 MB of weights, and as many gradients
  CHECK(norm(net->get<Linear>(0).weight).item() == 0);
  CHECK(norm(Linear(3, 4).weight).item() > 0);
  net->loadStateDict(source.stateDict());
  CHECK_EQUAL(net->getParameters().first, source.getParameters().first);
}

TEST_SUITE_END();
