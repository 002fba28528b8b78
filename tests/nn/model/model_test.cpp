#include "support/networks.h"

#include <wick/nn/jacobian.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

using namespace test;
using namespace wick::nn;

namespace {

struct Stranger : Layer<Stranger, Scale> {};

struct Backwards : Layer<Backwards, Identity> {
  Backwards(int64_t rows, int64_t columns) : rows(rows), columns(columns) {}
  void declare(Fields& f) {
    f.option("columns", columns);
    f.option("rows", rows);
  }
  int64_t rows, columns;
};

/// A user's layer with a required argument, and with children held by value and by pointer.
struct Block : Layer<Block, JointBackward> {
  explicit Block(int size, std::string note = "", float limit = 1)
      : size(size), note(std::move(note)), limit(limit), inner(size, size) {}

  void declare(Fields& f) {
    f.option("size", size);
    f.option("note", note);
    f.option("limit", limit);
    f.child("inner", inner);
    f.child("after", after);
  }
  Value updateOutput(const Value& x) override { return after->forward(inner.forward(x)); }
  Value backpropagate(const Value& x, const Value& dy, const Pass& pass) override {
    return inner.backward(x, after->backward(inner.output(), dy, {true, pass.gradParameters, pass.scale}), pass);
  }

  int size;
  std::string note;
  float limit;
  Linear inner;
  ModulePtr after = std::make_shared<Tanh>();
};

/// Its constructor makes constants that no file holds, and remembers what it drew.
struct Constants : Layer<Constants, Identity> {
  explicit Constants(int64_t size) : size(size), weight(rand({size}) + 1), gradWeight(zeros({size})) {
    Generator own(7);
    fixed = rand({size}, DType::Float32, {}, own) + full({size}, 2);
    drawn = max(weight).item() - 1;
  }
  void declare(Fields& f) {
    f.option("size", size);
    f.parameter("weight", weight, gradWeight);
  }

  int64_t size;
  Tensor weight, gradWeight, fixed;
  double drawn;
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("an argument that is left out has its constructor's default") {
  CHECK(describe(*build(
            R"({"type":"SpatialConvolution","nInputPlane":1,"nOutputPlane":2,"kW":3,"kH":3,"padW":1,"bias":false})")) ==
        describe(SpatialConvolution(1, 2, 3, 3, 1, 1, 1, 1).noBias()));
  CHECK(describe(*build(R"({"type":"SpatialMaxPooling","kW":3,"kH":2,"padH":1})")) ==
        describe(SpatialMaxPooling(3, 2, 3, 2, 0, 1)));
  CHECK(describe(*build(
            R"({"type":"LocallyConnected","nInputPlane":1,"nOutputPlane":1,"iW":2,"iH":2,"kW":3,"kH":3,"padW":1})")) ==
        describe(LocallyConnected(1, 1, 2, 2, 3, 3, 1, 1, 1, 1)));
  CHECK(describe(*build("\xEF\xBB\xBF{\r\n\t\"type\": \"ELU\"\r\n}\r\n")) == R"({"alpha":1.0,"type":"ELU"})");
}

TEST_CASE("a bad description names the place and the cause") {
  CHECK_ERROR(build(R"({"type":"Sequential","modules":[{"type":"Tanh"},{"type":"Linear","inputSize":2}]})"),
              "Sequential > 1 Linear", "\"outputSize\" is missing");
  CHECK_ERROR(build(R"({"type":"Linear","inputSize":2,"outputSize":2,"bais":true})"), "\"bais\"",
              "inputSize, outputSize, bias");
  CHECK_ERROR(build(R"({"type":"Linear","inputSize":2.5,"outputSize":2})"), "\"inputSize\"", "whole number");
  CHECK_ERROR(build(R"({"type":"Linear","inputSize":1e30,"outputSize":2})"), "overflow");
  CHECK_ERROR(build(R"({"type":"Dropout","p":"half"})"), "\"p\"", "a number");
  CHECK_ERROR(build(R"({"type":"Tanh","modules":[]})"), "\"modules\"");
  CHECK_ERROR(build(R"({"type":"Mine"})"), "registerModule<Mine>");
  CHECK_ERROR(build("[1]"), "\"type\"");
  CHECK_ERROR(build("{\"type\":\n"), "line 2");
  CHECK_ERROR(buildCriterion(R"({"type":"MSECriterion","weights":[1]})"), "MSECriterion", "\"weights\"");
}

TEST_CASE("a saved model loads on the CPU, in evaluation mode and in its dtype") {
  Sequential net = ready(Sequential{SpatialBatchNormalization(2), Dropout(), Flatten(), Linear(4, 2, false)});
  const Tensor x = random({3, 2, 1, 2});
  net.forward(x);
  const TemporaryFolder folder;
  save(net, folder / "net");
  const ModulePtr loaded = load(folder / "net");
  CHECK(!loaded->isTraining());
  CHECK_CLOSE(loaded->forward(x.to(Device::cpu())), net.predict(x));
  CHECK(loadTensors(folder / "net").size() == 5);
}

TEST_CASE("a user's layer is built, saved and loaded once it is registered") {
  const TemporaryFolder folder;
  CHECK_ERROR(save(Sequential{Stranger()}, folder / "net"), "registerModule<Stranger>(\"Stranger\")");
  CHECK(!std::filesystem::exists(folder / "net"));
  registerModule<Scale>("Scale");
  CHECK(build(R"({"type":"Scale","size":4})")->stateDict().at("beta").sizes() == Shape{4});
  CHECK_ERROR(registerModule<Scale>("Linear"), "already registered");

  registerModule<Block>("Block");
  Block block(2, "a \"quoted\"\nline", INFINITY);
  block.after = std::make_shared<Scale>(2);
  save(block, folder / "block");
  const auto loaded = std::dynamic_pointer_cast<Block>(load(folder / "block"));
  CHECK(loaded->note == block.note);
  CHECK(loaded->limit == block.limit);
  CHECK_EQUAL(loaded->stateDict().at("inner.weight"), block.inner.weight);
  const JacobianReport report = checkJacobian(*loaded, randn({3, 2}));
  CHECK_MESSAGE((report.passed() && report.notes.empty()), report);

  registerModule<Backwards>("Backwards");
  CHECK_ERROR(build(R"({"type":"Backwards","rows":2,"columns":3})"), "constructor's order");
}

TEST_SUITE_BEGIN("host");

TEST_CASE("a file of format version 1 loads") {
  const ModulePtr net = load(std::filesystem::path(WICK_TESTS_DIR) / "data/version-1.safetensors");
  // Two tied Linear(2, 2) with the weight [[1, 2], [3, 4]] and the bias [0.5, -0.5], and a ReLU between them.
  CHECK_EQUAL(net->forward(fromData({1.0F, -0.5F}, {2})), tensor({2, 3}));
  CHECK(net->parameters().first.size() == 2);
}

TEST_CASE("a bad model file is refused with its name and the cause") {
  const TemporaryFolder folder;
  Linear layer(2, 3);
  save(layer, folder / "good");
  const std::string bytes = readFile(folder / "good");
  for (size_t size = 0; size < bytes.size(); size += 7) {
    writeFile(folder / "short", bytes.substr(0, size));
    CHECK_ERROR(load(folder / "short"), "short", "truncated");
  }
  const auto loadWith = [&](const TensorMap& tensors, const Metadata& metadata) {
    saveTensors(tensors, folder / "bad", metadata);
    load(folder / "bad");
  };
  CHECK_ERROR(loadWith(layer.stateDict(), {}), "bad", "loadStateDict");
  CHECK_ERROR(loadWith(layer.stateDict(), {{"wick.format", "2"}, {"wick.model", describe(layer)}}), "version 2");
  CHECK_ERROR(loadWith({{"weight", layer.bias}}, {{"wick.format", "1"}, {"wick.model", describe(layer)}}),
              "missing: bias", "(3, 2)");
}

TEST_CASE("a description that asks for terabytes is refused before any of it is touched") {
  const std::string huge = R"({"type":"Linear","inputSize":5000000,"outputSize":5000000})";
  CHECK_ERROR(build(huge), "Linear", "100000000000000 bytes", "this machine");

  std::string many = R"({"type":"Sequential","modules":[{"type":"Tanh"})";
  for (int i = 0; i < 10000; ++i) many += R"(,{"type":"Linear","inputSize":5000,"outputSize":5000})";
  std::string tiny = R"({"type":"Sequential","modules":[{"type":"Tanh"})";
  for (int i = 0; i < 1100; ++i) tiny += R"(,{"type":"Linear","inputSize":1,"outputSize":1})";
  const TemporaryFolder folder;
  for (const std::string& description : {huge, many + "]}", tiny + "]}"}) {
    saveTensors({{"weight", ones({1})}}, folder / "net", {{"wick.format", "1"}, {"wick.model", description}});
    const size_t before = memoryUse().liveBytes;
    CHECK_ERROR(load(folder / "net"), "net", "Linear", "far more than the tensors in the file");
    CHECK(memoryUse().liveBytes == before);
  }
}

TEST_CASE("loading draws no parameter, and leaves a constructor's constants as they are") {
  registerModule<Constants>("Constants");
  const TemporaryFolder folder;
  for (const int64_t size : {3, 20000}) {
    const Constants layer(size);
    save(layer, folder / "net");
    const auto loaded = std::dynamic_pointer_cast<Constants>(load(folder / "net"));
    CHECK((layer.drawn > 0 && loaded->drawn == 0));
    CHECK_EQUAL(loaded->weight, layer.weight);
    CHECK_EQUAL(loaded->fixed, layer.fixed);
    CHECK_EQUAL(loaded->gradWeight += 1, ones({size}));
    CHECK(std::dynamic_pointer_cast<Constants>(build(describe(layer)))->drawn > 0);
  }
}

TEST_CASE("a loaded model's gradients take no memory until they are written to") {
  const TemporaryFolder folder;
  save(Linear(1024, 1024), folder / "net");
  const ModulePtr net = load(folder / "net");
  const Tensor gradient = net->gradDict().at("weight");
  std::vector<unsigned char> resident(gradient.nElement() * sizeof(float) / sysconf(_SC_PAGESIZE));
  REQUIRE(mincore(gradient.data<float>(), gradient.nElement() * sizeof(float), resident.data()) == 0);
  CHECK(std::none_of(resident.begin(), resident.end(), [](unsigned char page) { return page & 1; }));
}

TEST_CASE("mutated descriptions are built or refused, and nothing else") {
  const std::string seed =
      describe(Sequential{CMul(2, 3), Transpose({0, 1}), ConcatTable{SpatialMaxPooling(2, 2), Linear(2, 1)}});
  int refused = 0;
  for (int round = 0; round < 500; ++round) refused += errorMismatch([&] { build(mutated(seed)); }, {}).empty() ? 1 : 0;
  CHECK(refused > 250);
  CHECK(refused < 500);
}

TEST_CASE("mutated model files are loaded or refused, and nothing else") {
  const std::string seed = readFile(std::filesystem::path(WICK_TESTS_DIR) / "data/version-1.safetensors");
  const TemporaryFolder folder;
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    writeFile(folder / "m", mutated(seed));
    refused += errorMismatch([&] { load(folder / "m"); }, {"cannot load"}).empty() ? 1 : 0;
  }
  CHECK(refused > 250);
  CHECK(refused < 500);
}
