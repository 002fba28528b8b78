#include "support/support.h"

#include <wick/nn.h>
#include <wick/nn/pytorch.h>

using namespace test;

namespace {

nn::Sequential torchLikeNet() {
  nn::Sequential net{nn::Sequential{nn::Linear(2, 3), nn::BatchNormalization(3)}, nn::Linear(3, 1)};
  net.to(device());
  return net;
}

/// Quarters, which every floating type holds exactly.
Tensor torchQuarters(const Shape& sizes, DType dtype = DType::Float32) {
  return (randint(1, 32, sizes) * 0.25).to(dtype);
}

TensorMap torchLikeState() {
  return {{"fc1.weight", torchQuarters({3, 2}, DType::Float16)},
          {"fc1.bias", torchQuarters({3}, DType::BFloat16)},
          {"fc1.bn.weight", torchQuarters({3}, DType::Float64)},
          {"fc1.bn.bias", torchQuarters({3})},
          {"fc1.bn.running_mean", torchQuarters({3})},
          {"fc1.bn.running_var", torchQuarters({3})},
          {"fc1.bn.num_batches_tracked", full({}, 7, DType::Int64)},
          {"fc10.weight", torchQuarters({1, 3})},
          {"fc10.bias", torchQuarters({1})}};
}

const std::map<std::string, std::string> kTorchNames{{"fc1", "0.0"}, {"fc1.bn.", "0.1."}, {"fc10", "1"}};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a PyTorch file loads under new names, in the module's dtype") {
  const TemporaryFolder folder;
  TensorMap state = torchLikeState();
  saveTensors(state, folder / "weights.safetensors");
  nn::Sequential net = torchLikeNet();
  nn::loadPyTorch(net, folder / "weights.safetensors", {.rename = kTorchNames});
  TensorMap own = net.stateDict();
  CHECK_EQ(own["0.0.weight"].dtype(), DType::Float32);
  CHECK_EQUAL(own["0.0.weight"], state["fc1.weight"].to(DType::Float32));
  CHECK_EQUAL(own["0.0.bias"], state["fc1.bias"].to(DType::Float32));
  CHECK_EQUAL(own["0.1.running_var"], state["fc1.bn.running_var"]);
  CHECK_EQUAL(own["1.weight"], state["fc10.weight"]);
}

TEST_CASE("a PyTorch mismatch lists every key, under both names, and changes nothing") {
  TensorMap state = torchLikeState();
  state.erase("fc1.bias");
  state["fc10.weight"] = torchQuarters({5, 3});
  state["fc1.extra"] = torchQuarters({1});
  nn::Sequential net = torchLikeNet();
  const TensorMap before = net.snapshot();
  CHECK_ERROR(nn::loadPyTorch(net, state, {.rename = kTorchNames}), "missing: 0.0.bias", "unexpected: 0.0.extra",
              "1.weight must have the shape (1, 3), but it has (5, 3)", "1.weight is PyTorch's fc10.weight");
  for (const auto& [path, tensor] : net.stateDict()) CHECK_EQUAL(tensor, before.at(path));
  CHECK_ERROR(nn::loadPyTorch(net, state, {.rename = {{"fc1", "1"}, {"fc10", "1"}}}),
              "fc1.weight and fc10.weight both become 1.weight");
}

TEST_CASE("a new head keeps its values while PyTorch's is ignored") {
  TensorMap state = torchLikeState();
  state["fc10.weight"] = torchQuarters({5, 3});
  nn::Sequential net = torchLikeNet();
  TensorMap before = net.snapshot();
  nn::loadPyTorch(net, state, {.rename = {{"fc1", "0.0"}, {"fc1.bn", "0.1"}}, .ignore = {"fc10"}, .keep = {"1"}});
  CHECK_EQUAL(net.stateDict()["1.weight"], before["1.weight"]);
  CHECK_EQUAL(net.stateDict()["0.1.bias"], state["fc1.bn.bias"]);
}

TEST_CASE("a prefix can be stripped or added, a tensor adapted, and a tied one left out") {
  nn::Sequential net{nn::LookupTable(4, 2), nn::Linear(2, 4, false)};
  net.get(1)->share(*net.get(0), "weight");
  const Tensor weight = torchQuarters({4, 2});
  nn::loadPyTorch(net, {{"module.0.weight", weight}}, {.rename = {{"module", ""}}});
  CHECK_EQUAL(net.stateDict()["1.weight"], weight);
  nn::loadPyTorch(net, {{"weight", weight.t() * 2}},
                  {.rename = {{"", "1"}}, .adapt = [](std::string& /*path*/, Tensor& x) { x = x.t(); }});
  CHECK_EQUAL(net.stateDict()["0.weight"], weight * 2);
}

TEST_CASE("Conv1d's filters load into TemporalConvolution") {
  nn::TemporalConvolution layer(2, 1, 3);
  const Tensor filters = torchQuarters({1, 2, 3});
  nn::loadPyTorch(layer, {{"weight", filters}, {"bias", zeros({1})}});
  const Tensor frames = torchQuarters({3, 2});
  CHECK_EQUAL(layer.forward(frames).tensor()[0][0], sum(filters[0] * frames.t()));
}

TEST_CASE("a pickle is refused with what to do") {
  const TemporaryFolder folder;
  writeFile(folder / "model.pth", "PK\x03\x04 and so on");
  nn::Sequential net = torchLikeNet();
  CHECK_ERROR(nn::loadPyTorch(net, folder / "model.pth"), "model.pth", "safetensors.torch.save_file");
}

TEST_SUITE_END();
