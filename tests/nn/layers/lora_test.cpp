#include "support/networks.h"

#include <wick/nn/finetuning.h>
#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

/// Every kind of matrix: a table, attention's own, and those of both linear layers.
Sequential languageModel() {
  manualSeed(3);
  return ready(Sequential{LookupTable(7, 4), TransformerEncoderLayer(4, 2, 5, 0), TransposedLinear(4, 3)});
}

Tensor someTokens() { return tensor({1, 6, 0, 3, 3, 2}, {2, 3}, DType::Int64); }

void randomizeAdapters(Module& net) {
  for (const auto& [path, x] : net.stateDict()) {
    if (path.ends_with("_lora.B")) x.copy(random(x.sizes()) * 0.2);
  }
}

/// A network without adapters, whose matrices are W + scale B A.
Sequential byDefinition(Module& adapted, double scale) {
  TensorMap state = adapted.snapshot(), plain;
  for (const auto& [path, x] : state) {
    if (path.find("_lora.") != std::string::npos) continue;
    const auto a = state.find(path + "_lora.A");
    plain[path] = a == state.end() ? x : x + scale * matmul(state.at(path + "_lora.B"), a->second);
  }
  Sequential net = languageModel();
  net.loadStateDict(plain);
  return net;
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("LoRA starts as the network was, computes W + scale B A, and trains only A and B") {
  Sequential net = languageModel();
  const Tensor x = someTokens(), dy = random({2, 3, 3});
  const Tensor before = net.predict(x);
  CHECK(addLoRA(net, "*weight", {.rank = 2, .alpha = 3}).size() == 6);
  CHECK_CLOSE(net.predict(x), before);
  randomizeAdapters(net);
  Sequential plain = byDefinition(net, 1.5);
  CHECK_CLOSE(net.forward(x), plain.forward(x));
  net.backward(x, dy, 0.5);
  plain.backward(x, dy, 0.5);

  const TensorMap state = net.snapshot(), gradients = net.gradDict();
  for (const auto& [path, whole] : plain.gradDict()) {
    const std::string name = path;
    INFO(name);
    CHECK(norm(gradients.at(path)).item() == 0);
    if (whole.dim() != 2) continue;
    CHECK_CLOSE(gradients.at(path + "_lora.A"), 1.5 * matmul(state.at(path + "_lora.B").t(), whole));
    CHECK_CLOSE(gradients.at(path + "_lora.B"), 1.5 * matmul(whole, state.at(path + "_lora.A").t()));
  }
  optim::AdamW(net, {.learningRate = 0.1}).step();
  for (const auto& entry : net.stateDict()) {
    const bool changed = norm(entry.second - state.at(entry.first)).item() > 0;
    CHECK_MESSAGE(changed == (entry.first.find("_lora.") != std::string::npos), entry.first);
  }
}

TEST_CASE("LoRA beside trainable matrices passes the Jacobian checker, also with two on one layer") {
  Sequential net = ready(Sequential{Linear(3, 3), SeqGRU(3, 2), TransposedLinear(2, 2)});
  CHECK(addLoRA(net, "*weight*", {.rank = 1, .alpha = 1, .freezeRest = false}).size() == 4);
  randomizeAdapters(net);
  const JacobianReport report = checkJacobian(net, random({2, 2, 3}), {.batchDim = 1});
  CHECK_MESSAGE(report.passed(), report);
}

TEST_CASE("adapters are saved alone, loaded into another network, and merged") {
  const TemporaryFolder folder;
  Sequential net = languageModel(), other = languageModel();
  const Tensor x = someTokens();
  CHECK_ERROR(saveLoRA(net, folder / "lora"), "no adapters");
  CHECK_ERROR(addLoRA(net, "*query*"), "\"*query*\"", "0.weight");
  CHECK_ERROR(addLoRA(net, "*", {.rank = 0}), "rank");
  addLoRA(net, "1.self_attn.*weight", {.rank = 3, .alpha = 1});
  addLoRA(net, "2.weight", {.rank = 1});
  CHECK_ERROR(addLoRA(net, "2.weight"), "2.weight", "already");
  CHECK(net.findModules("LoRA").size() == 3);
  for (Module* adapter : net.findModules("LoRA")) CHECK(adapter->isTrainable());
  randomizeAdapters(net);
  const Tensor y = net.predict(x);

  saveLoRA(net, folder / "lora");
  CHECK(loadTensors(folder / "lora").size() == 6);
  Sequential wrong = smallNet();
  CHECK_ERROR(loadLoRA(wrong, folder / "lora"), "lora", "no such matrix");
  loadLoRA(other, folder / "lora");
  loadLoRA(other, folder / "lora");
  CHECK_EQUAL(other.predict(x), y);
  CHECK_EQUAL(other.clone()->predict(x), y);

  CHECK_ERROR(save(net, folder / "net"), "mergeLoRA", "saveLoRA");
  mergeLoRA(net);
  CHECK(net.stateDict().size() == languageModel().stateDict().size());
  save(net, folder / "net");
  CHECK_CLOSE(load(folder / "net")->predict(x.to(Device::cpu())), y);
  CHECK_ERROR(loadLoRA(other, folder / "net"), "no adapters");
}

TEST_CASE("merging an adapter leaves a tied layer that has none as it was") {
  Sequential net = tiedNet();
  addLoRA(net, "0.weight", {.rank = 1});
  randomizeAdapters(net);
  const Tensor x = random({2, 3});
  const Tensor y = net.predict(x);
  mergeLoRA(net);
  CHECK_CLOSE(net.predict(x), y);
}

TEST_CASE("a checkpoint of what is trained resumes to the same bits") {
  const TemporaryFolder folder;
  const auto run = [&](int first, int last) {
    Sequential net = languageModel();
    addLoRA(net, "1.*weight", {.rank = 2});
    optim::Adam adam(net, {.learningRate = 0.01});
    Checkpoint checkpoint(net, {.gradients = true, .onlyTrained = true});
    checkpoint.add("adam", adam);
    if (first > 0) checkpoint.load(folder / "run");
    const Tensor x = someTokens();
    for (int step = first; step < last; ++step) {
      net.zeroGradParameters();
      net.backward(x, net.forward(x));
      adam.step();
    }
    checkpoint.save(folder / "run");
    return net.predict(x).tensor();
  };
  const Tensor expected = run(0, 4);
  run(0, 2);
  CHECK_EQUAL(run(2, 4), expected);
  const TensorMap saved = loadTensors(folder / "run");
  CHECK(saved.contains("1.linear1.weight_lora.A"));
  CHECK(!saved.contains("1.linear1.weight"));
  CHECK_ERROR(load(folder / "run"), "only what is trained", "Checkpoint::load");
}

TEST_SUITE_END();
