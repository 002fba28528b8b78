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

TEST_CASE("a network that is loaded from any of PyTorch's files gives PyTorch's output") {
  const std::filesystem::path data = std::filesystem::path(WICK_TESTS_DIR) / "data/pytorch";
  const TensorMap expected = loadTensors(data / "expected.safetensors");
  const auto gives = [&](const char* file, const nn::PyTorchOptions& options = {}) {
    nn::Sequential net{nn::Linear(2, 3), nn::BatchNormalization(3), nn::Linear(3, 1)};
    net.to(device());
    nn::loadPyTorch(net, data / file, options);
    CHECK_CLOSE(net.predict(expected.at("input").to(device())), expected.at("output"));
  };
  gives("state.pth");
  gives("state.pth", {.adapt = [](std::string& /*path*/, Tensor& x) { x = x.clone(); }});
  gives("checkpoint.pt", {.rename = {{"model", ""}}, .ignore = {"optimizer"}});
  gives("bin/pytorch_model.bin.index.json");
  gives("safetensors/model.safetensors.index.json");
  CHECK_ERROR(gives("older.pth"), "older.pth", "older format", "Save it again");
}

TEST_CASE("a PyTorch file that is damaged, or does not fit, changes nothing") {
  const std::filesystem::path path = std::filesystem::path(WICK_TESTS_DIR) / "data/pytorch/state.pth";
  const TemporaryFolder folder;
  std::string bytes = readFile(path);
  const Tensor last = loadTensors(path).at("2.weight");
  bytes.at(bytes.find(reinterpret_cast<const char*>(last.data<float>()), 0, 3 * sizeof(float))) ^= 1;
  writeFile(folder / "damaged", bytes);
  nn::Sequential net{nn::Linear(2, 3), nn::BatchNormalization(3), nn::Linear(3, 1)};
  const TensorMap before = net.snapshot();
  CHECK_ERROR(nn::loadPyTorch(net, folder / "damaged"), "damaged", "checksum");
  CHECK_ERROR(nn::loadPyTorch(net, path, {.ignore = {"2.bias"}}), "missing: 2.bias");
  for (const auto& [name, x] : net.stateDict()) CHECK_EQUAL(x, before.at(name));
}

TEST_CASE("a file's tensors for one tied weight must agree") {
  const TemporaryFolder folder;
  nn::Sequential net{nn::Linear(1, 1).noBias(), nn::Linear(1, 1).noBias()};
  net.get<nn::Linear>(1).share(net.get<nn::Linear>(0));
  saveTensors({{"0.weight", ones({1, 1})}, {"1.weight", zeros({1, 1})}}, folder / "t");
  CHECK_ERROR(nn::loadPyTorch(net, folder / "t"), "0.weight", "1.weight");
  saveTensors({{"1.weight", full({1, 1}, 3)}}, folder / "t");
  nn::loadPyTorch(net, folder / "t");
  CHECK(net.stateDict().at("0.weight").item() == 3);
}

TEST_SUITE_END();
