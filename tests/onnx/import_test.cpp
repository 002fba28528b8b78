// Networks that PyTorch exported. The scripts in import/ test single operators, and files that are damaged.
#include "support/support.h"

#include <wick/nn.h>
#include <wick/nn/onnx.h>

#include <sstream>

using namespace test;
using namespace wick::nn;

namespace {

const std::filesystem::path kExported = WICK_TESTS_DIR "/../data/onnx";

Value inputAmong(const TensorMap& tensors) {
  return tensors.contains("input") ? Value(tensors.at("input")) : Table{tensors.at("input.0"), tensors.at("input.1")};
}

void checkAgainst(Module& net, const TensorMap& expected, bool hasAllNames) {
  const Value input = inputAmong(expected);
  const DType dtype = net.parameters().first.at(0).dtype();
  const Value given = Value(Table{input}).to(dtype).to(device())[0];
  net.to(device());
  net.zeroGradParameters();
  CHECK_CLOSE(net.forward(given), expected.at("output"), 1e-4, 1);
  const Value gradInput = net.backward(given, expected.at("gradOutput").to(dtype).to(device()));
  if (!input.isTable() && isFloating(input.tensor().dtype())) CHECK_CLOSE(gradInput, expected.at("gradInput"), 1e-4, 1);
  const TensorMap gradients = net.gradDict();
  for (const auto& entry : expected) {
    const std::string& key = entry.first;
    if (!hasAllNames || !key.starts_with("grad.")) continue;
    INFO(key);
    REQUIRE(gradients.contains(key.substr(5)));
    CHECK_CLOSE(gradients.at(key.substr(5)), entry.second, 1e-4, 1);
  }
}

/// Each NAME.EXPORTER.onnx against each NAME.batchN.safetensors. Returns the number of such pairs.
int checkFolder(const std::filesystem::path& folder) {
  const TemporaryFolder scratch;
  int pairs = 0;
  for (const std::filesystem::path& model : std::filesystem::directory_iterator(folder)) {
    if (model.extension() != ".onnx") continue;
    const ModulePtr net = importOnnx(model);
    CHECK(!net->isTraining());
    save(*net, scratch / "net.safetensors");
    const ModulePtr wide = net->clone();
    wide->to(DType::Float64);
    for (const std::filesystem::path& answer : std::filesystem::directory_iterator(folder)) {
      if (answer.extension() != ".safetensors" || answer.stem().stem() != model.stem().stem()) continue;
      INFO(model.filename().string(), " with ", answer.filename().string());
      const TensorMap expected = loadTensors(answer);
      for (const ModulePtr& form : {net, load(scratch / "net.safetensors"), wide})
        checkAgainst(*form, expected, model.stem().extension() == ".unfolded");
      exportOnnx(*net, inputAmong(expected), scratch / "again.onnx");
      checkAgainst(*importOnnx(scratch / "again.onnx"), expected, false);
      ++pairs;
    }
  }
  return pairs;
}

std::string printoutOf(const std::string& file) {
  std::ostringstream text;
  text << *importOnnx(kExported / file);
  return text.str();
}

}  // namespace

TEST_SUITE_BEGIN("onnx");

TEST_CASE("imported networks give PyTorch's results and gradients, also once saved, widened or exported") {
  CHECK(checkFolder(kExported) == 8);
}

SHARED_DATA_TEST("imported perceptrons, ResNets, U-Nets, LSTMs and encoders match PyTorch") {
  CHECK(checkFolder(sharedData("data/onnx")) == 30);
}

TEST_CASE("an imported network prints as its layers") {
  for (const std::string way : {".unfolded.onnx", ".dynamo.onnx"}) {
    for (const std::string layer :
         {" SpatialConvolution(6 -> 6, 3x3, padding 1x1, 6 groups", " ReLU6", " SiLU", " Linear(4 -> 3)"})
      CHECK_MESSAGE(printoutOf("mobilenet" + way).find(layer) != std::string::npos, way, layer);
    for (const std::string family : {"bert", "gpt"}) {
      for (const std::string layer : {" LookupTable(20 -> 8)", " LayerNorm", " Attention", " GELU", "Linear("})
        CHECK_MESSAGE(printoutOf(family + way).find(layer) != std::string::npos, family, way, layer);
    }
  }
}

TEST_CASE("an imported network takes a new head, and trains its weights and running statistics") {
  const ModulePtr net = importOnnx(kExported / "mobilenet.unfolded.onnx");
  net->replace([](const ModulePtr& layer) { return layer->typeName() == "Linear" ? Linear(4, 2).clone() : nullptr; });
  net->training();
  const TensorMap before = net->snapshot();
  CHECK(!net->gradDict().contains("1.widen.1.running_mean"));
  const Tensor x = randn({6, 3, 8, 8});
  const Tensor labels = randint(0, 2, {6});
  CrossEntropyCriterion criterion;
  optim::Adam adam(*net, {.learningRate = 0.03});
  double loss = 0;
  for (int step = 0; step < 60; ++step) {
    net->zeroGradParameters();
    const Tensor scores = net->forward(x);
    loss = criterion.forward(scores, labels);
    net->backward(x, criterion.backward(scores, labels));
    adam.step();
  }
  CHECK(loss < 0.05);
  for (const auto& entry : net->stateDict())
    CHECK_MESSAGE(max(abs(entry.second - before.at(entry.first))).item() > 0, entry.first);

  const TemporaryFolder folder;
  save(*net, folder / "net.safetensors");
  exportOnnx(*net, x, folder / "net.onnx");
  CHECK_CLOSE(load(folder / "net.safetensors")->predict(x), net->predict(x));
  CHECK_CLOSE(importOnnx(folder / "net.onnx")->predict(x), net->predict(x));
}

TEST_CASE("a weight that an imported graph uses twice stays one parameter") {
  const TemporaryFolder folder;
  save(*importOnnx(kExported / "gpt.unfolded.onnx"), folder / "net.safetensors");
  const ModulePtr net = load(folder / "net.safetensors")->clone();
  CHECK(net->findModules<Linear>().back()->weight.isSetTo(net->stateDict().at("model.transformer.wte.weight")));
}

TEST_CASE("an imported network says what it takes, and refuses anything else") {
  const ModulePtr bert = importOnnx(kExported / "bert.dynamo.onnx");
  const std::vector<OnnxInput> inputs = onnxInputs(*bert);
  REQUIRE(inputs.size() == 2);
  CHECK(inputs[1].name == "input1");
  CHECK(inputs[1].dtype == DType::Int64);
  CHECK(inputs[1].sizes == Shape{-1, -1});
  CHECK(inputs[1].dimNames[1] == "time");
  CHECK(onnxInputs(ReLU()).empty());

  const Tensor tokens = ones({2, 3}, DType::Int32);
  CHECK(bert->predict(Table{tokens, tokens}).sizes() == Shape{2, 3, 8});
  CHECK_ERROR(bert->predict(tokens), "Table{input0, input1}");
  CHECK_ERROR(bert->predict(Table{tokens, ones({2, 3})}), "\"input1\" must be integers");
  CHECK_ERROR(bert->predict(Table{tokens * 20, tokens}), "word_embeddings LookupTable", "20");
  CHECK_ERROR(importOnnx(kExported / "gru.dynamo.onnx")->predict(ones({2, 4, 5})), "(batch, 3, 5)", "(2, 4, 5)");
}

TEST_CASE("an ONNX file with a few bytes changed is imported or refused") {
  const TemporaryFolder folder;
  const std::string sound = readFile(kExported / "mobilenet.dynamo.onnx");
  manualSeed(1);
  int refused = 0;
  for (int i = 0; i < 200; ++i) {
    writeFile(folder / "net.onnx", mutated(sound));
    try {
      importOnnx(folder / "net.onnx")->predict(ones({1, 3, 8, 8}));
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 50);
}

TEST_SUITE_END();
