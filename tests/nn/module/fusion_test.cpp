// Each network is compared with a copy whose layers run one by one.
#include "support/networks.h"

using namespace test;
using namespace wick::nn;

namespace {

Sequential normalizedConvolution(int64_t planes = 3) {
  return Sequential{SpatialConvolution(3, planes, 1, 1), SpatialBatchNormalization(planes)};
}

/// A fused layer has stored no output.
bool isComputedAnew(const Module& module) { return !module.output().tensor().sharesStorage(module.output()); }

/// Returns whether the layer before its last ReLU was fused with that.
bool fusesAndAgrees(Sequential network, const Shape& sizes = {3, 3, 2, 2}) {
  Sequential net = ready(std::move(network));
  // A large weight takes results past both ends of a clamp.
  for (BatchNormalization* layer : net.findModules<BatchNormalization>()) layer->weight += 4;
  const ModulePtr plain = net.clone();
  plain->keepOutputs();
  const Tensor x = random(sizes);
  for (const bool training : {true, false}) {
    for (Module* module : {static_cast<Module*>(&net), plain.get()}) training ? module->training() : module->evaluate();
    const Tensor y = net.forward(x);
    const Tensor dy = random(y.sizes());
    CHECK_CLOSE(y, plain->forward(x));
    CHECK_CLOSE(net.predict(x), plain->predict(x));
    const SavedPass pass = net.takePass();
    for (Module* module : {static_cast<Module*>(&net), plain.get()}) module->zeroGradParameters();
    CHECK_CLOSE(pass.backward(dy, {.scale = 0.5}), plain->backward(x, dy, 0.5));
    CHECK_CLOSE(net.getParameters().second, plain->getParameters().second);
  }

  for (Module* module : {static_cast<Module*>(&net), plain.get()}) {
    module->training();
    module->backward(x, onesLike(module->forward(x)));
    module->updateParameters(1);
  }
  const std::vector<Module*> found = net.listModules();
  const std::vector<Module*> expected = plain->listModules();
  for (size_t i = 0; i < found.size(); ++i) {
    const Value output = found[i]->output();
    const Value wanted = expected[i]->output();
    REQUIRE(output.isTable() == wanted.isTable());
    CHECK_CLOSE(output.isTable() ? output[1] : output, wanted.isTable() ? wanted[1] : wanted);
  }
  return isComputedAnew(*net.get(net.size() - 2));
}

}  // namespace

TEST_CASE("batch normalisation takes over a clamp that follows it") {
  CHECK(fusesAndAgrees(Sequential{normalizedConvolution(), ReLU6()}));
  CHECK(fusesAndAgrees(Sequential{BatchNormalization(3), HardTanh(-2, 1)}, {9, 3}));
  CHECK(fusesAndAgrees(Sequential{SpatialBatchNormalization(3), Clamp(-1, 3)}));
}

TEST_CASE("batch normalisation takes over a residual sum and its ReLU") {
  CHECK(fusesAndAgrees(Sequential{Residual{normalizedConvolution(), ReLU(), normalizedConvolution()}, ReLU()}));
  CHECK(fusesAndAgrees(Sequential{Residual{SpatialBatchNormalization(3)}, ReLU6()}));
  CHECK(
      fusesAndAgrees(Sequential{Residual{Residual{normalizedConvolution()}, ReLU(), normalizedConvolution()}, ReLU()}));
  CHECK(fusesAndAgrees(Sequential{ConcatTable{normalizedConvolution(), Identity()}, CAddTable(), ReLU()}));
  CHECK(fusesAndAgrees(Sequential{ConcatTable{Tanh(), normalizedConvolution()}, CAddTable(), ReLU()}));
  CHECK(fusesAndAgrees(
      Sequential{ConcatTable{normalizedConvolution(2), normalizedConvolution(2)}, CAddTable(), ReLU6()}));
  CHECK(fusesAndAgrees(Sequential{Sequential{ConcatTable{normalizedConvolution(), Identity()}, CAddTable()}, ReLU()}));
  CHECK(!fusesAndAgrees(Sequential{ConcatTable{normalizedConvolution(), Identity()}, CMulTable(), ReLU()}));
  CHECK(!fusesAndAgrees(Sequential{ConcatTable{normalizedConvolution(), Identity(), Tanh()}, CAddTable(), ReLU()}));

  CAddTable broadcasting;
  broadcasting.broadcast = true;
  CHECK(
      !fusesAndAgrees(Sequential{ConcatTable{normalizedConvolution(1), Identity()}, std::move(broadcasting), ReLU()}));
}

TEST_CASE("a fused sum reports a wrong shape as a plain one does") {
  Sequential residual = ready(Sequential{Residual{normalizedConvolution(2)}, ReLU()});
  CHECK_ERROR(residual.forward(random({2, 3, 2, 2})), "must keep the input's shape");
  Sequential table = ready(Sequential{ConcatTable{normalizedConvolution(2), Identity()}, CAddTable(), ReLU()});
  CHECK_ERROR(table.forward(random({2, 3, 2, 2})), "CAddTable", "one shape");
}

TEST_CASE("a shortcut learns when the branch that added it is frozen, and so skipped") {
  Sequential net =
      ready(Sequential{ConcatTable{normalizedConvolution(), SpatialConvolution(3, 3, 1, 1)}, CAddTable(), ReLU()});
  net.get<ConcatTable>(0).get(0)->setTrainable(false);
  net.setNeedsGradInput(false);
  const ModulePtr plain = net.clone();
  plain->keepOutputs();
  const Tensor x = random({3, 3, 2, 2});
  for (Module* module : {static_cast<Module*>(&net), plain.get()}) module->backward(x, onesLike(module->forward(x)));
  CHECK(isComputedAnew(*net.get(1)));
  CHECK_CLOSE(net.gradDict().at("0.1.weight"), plain->gradDict().at("0.1.weight"));
}
