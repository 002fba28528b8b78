// Exports cases into the folder WICK_ONNX_CASES, each with wick's own results at two sizes. modules.py runs them.
#include "nn/model/catalogue.h"
#include "onnx/swish.h"

#include <wick/detail/message.h>

#include <algorithm>
#include <cstring>
#include <set>

using namespace test;
using namespace wick::nn;

namespace {

using FreeDims = std::vector<FreeDim>;

Value mapNumbered(const Value& value, const std::function<Tensor(const Tensor&, int64_t)>& function, int64_t& place) {
  if (!value.isTable()) return function(value, place++);
  Table table;
  for (const Value& entry : value.table()) table.push_back(mapNumbered(entry, function, place));
  return table;
}

Value mapNumbered(const Value& value, const std::function<Tensor(const Tensor&, int64_t)>& function) {
  int64_t place = 0;
  return mapNumbered(value, function, place);
}

/// With each free size n changed to 2n + `extra`, and other values of the same signs.
Value grown(const Value& input, const FreeDims& freeDims, int64_t extra) {
  return mapNumbered(input, [&](Tensor x, int64_t place) {
    for (const FreeDim& free : freeDims) {
      if (free.tensor == -1 || free.tensor == place)
        x = indexSelect(x, free.dim, randint(0, x.size(free.dim), {2 * x.size(free.dim) + extra}));
    }
    return isFloating(x.dtype()) ? x * (rand(x.sizes(), x.dtype()) + 0.5) : x;
  });
}

void addNamed(const Value& value, const std::string& name, TensorMap& tensors) {
  if (!value.isTable())
    tensors[name] = value.tensor().to(isFloating(value.tensor().dtype()) ? DType::Float32 : value.tensor().dtype());
  for (size_t i = 0; value.isTable() && i < value.size(); ++i) addNamed(value[i], message(name, ".", i), tensors);
}

Value freshPrediction(Module& module, const Value& input) {
  module.clearState();
  return module.predict(input);
}

/// The names and ranks of the result's tensors, or nothing if the module refuses the input.
std::string formOfResult(Module& module, const Value& input) {
  TensorMap tensors;
  try {
    addNamed(freshPrediction(module, input), "output", tensors);
  } catch (const Error&) {
    return "";
  }
  std::string form;
  for (const auto& [name, x] : tensors) form += message(name, ":", x.dim(), " ");
  return form;
}

/// The most tensors whose dimension `dim` wick lets grow together.
FreeDims findBatch(Module& module, const Value& input, int64_t dim) {
  std::vector<Tensor> tensors;
  mapNumbered(input, [&](const Tensor& x, int64_t /*place*/) { return tensors.emplace_back(x); });
  const std::string form = formOfResult(module, input);
  for (int64_t choice = (1 << tensors.size()) - 1; choice > 0 && !form.empty(); --choice) {
    FreeDims freeDims;
    std::set<int64_t> sizes;
    for (int64_t i = 0; i < std::ssize(tensors); ++i) {
      if ((choice >> i & 1) == 0 || tensors[i].dim() == 0) continue;
      // A vector beside a sequence holds its lengths.
      freeDims.push_back({std::min(dim, tensors[i].dim() - 1), "batch", i});
      sizes.insert(tensors[i].size(freeDims.back().dim));
    }
    if (sizes.size() == 1 && formOfResult(module, grown(input, freeDims, 0)) == form &&
        formOfResult(module, grown(input, freeDims, 1)) == form) {
      return freeDims;
    }
  }
  return {};
}

/// In Float64, and with nothing at a starting value such as 0 or 1 that would hide a mistake.
ModulePtr disturbed(ModulePtr module) {
  module->to(DType::Float64);
  if (module->typeName() == "OneHot") return module;  // its buffer is the 1
  for (const auto& [path, x] : module->stateDict()) {
    if (isFloating(x.dtype())) x.copy(x * (rand(x.sizes(), x.dtype()) + 0.5) + rand(x.sizes(), x.dtype()) * 0.2);
  }
  return module;
}

/// wick must read the file too, and find the same results.
void checkImport(const std::string& path, const TensorMap& tensors, const std::string& title) try {
  const ModulePtr imported = importOnnx(path);
  for (const std::string run : {"first.", "second."}) {
    Table inputs;
    for (const OnnxInput& input : onnxInputs(*imported)) inputs.push_back(tensors.at(run + input.name));
    const Value result = imported->predict(inputs.size() == 1 ? inputs[0] : Value(inputs));
    // The outputs are in the order of their numbers, which is not that of their names.
    std::vector<std::pair<std::string, Tensor>> expected;
    for (const auto& entry : tensors) {
      if (entry.first.starts_with(run + "output")) expected.emplace_back(entry);
    }
    std::sort(expected.begin(), expected.end(),
              [](const auto& a, const auto& b) { return strverscmp(a.first.c_str(), b.first.c_str()) < 0; });
    REQUIRE(expected.size() == (result.isTable() ? result.size() : 1));
    for (size_t i = 0; i < expected.size(); ++i)
      CHECK_MESSAGE(mismatch(result.isTable() ? result[i] : result, expected[i].second, 1e-4, 1) == "", title);
  }
} catch (const Error& error) {
  FAIL_CHECK(title << ": " << std::string(error.what()));
}

void writeCase(Module& module, const Value& input, const OnnxOptions& options = {}) {
  static int count = 0;
  const char* folder = std::getenv("WICK_ONNX_CASES");
  REQUIRE_MESSAGE(folder != nullptr, "modules.py runs this suite");
  const std::string stem = message(folder, "/", count++);
  const std::string title = message(options.rule ? module.label() : describe(module), " on ", shapeOf(input));
  try {
    exportOnnx(module, input, stem + ".onnx", options);
  } catch (const Error& error) {
    FAIL_CHECK(title << ": " << std::string(error.what()));
  }
  TensorMap tensors;
  // Rounding first keeps a value on one side of a threshold.
  for (const auto& [run, given] : {std::pair("first", input), std::pair("second", grown(input, options.freeDims, 1))}) {
    addNamed(given, message(run, ".input"), tensors);
    const Value rounded = mapNumbered(given, [](const Tensor& x, int64_t /*place*/) {
      return isFloating(x.dtype()) ? x.to(DType::Float32).to(DType::Float64) : x;
    });
    addNamed(freshPrediction(module, rounded), message(run, ".output"), tensors);
  }
  checkImport(stem + ".onnx", tensors, title);
  saveTensors(tensors, stem + ".safetensors", {{"case", title}});
}

template <class T>
void writeCase(T module, const Value& input, const FreeDims& freeDims = {{0, "batch"}}) {
  writeCase(*disturbed(module.clone()), input, OnnxOptions{freeDims});
}

const FreeDims kFreeImages{{0, "batch"}, {2, "height"}, {3, "width"}};

}  // namespace

TEST_SUITE_BEGIN("cases");

TEST_CASE("every module with a rule is exported, and with a free batch dimension") {
  std::set<std::string> batched;
  for (const ModuleCase& item : moduleCases()) {
    const ModulePtr module = disturbed(build(item.description));
    if (item.has("noOnnx")) {
      const TemporaryFolder folder;
      CHECK_ERROR(exportOnnx(*module, item.input, folder / "net.onnx"), "there is no rule");
      batched.insert(module->typeName());
      continue;
    }
    Value input = item.input;
    FreeDims freeDims = findBatch(*module, input, item.options.batchDim);
    writeCase(*module, input, OnnxOptions{freeDims});
    // Dimension 0 of an input without a batch is something else.
    input = mapNumbered(input, [](const Tensor& x, int64_t /*place*/) { return x.dim() < 6 ? x.unsqueeze(0) : x; });
    if (freeDims.empty() && !(freeDims = findBatch(*module, input, 0)).empty())
      writeCase(*module, input, OnnxOptions{freeDims});
    if (!freeDims.empty()) batched.insert(module->typeName());
  }
  batched.insert({"SpatialConvolutionLocal", "SpatialConvolutionMM"});  // other names of two that are there
  for (const std::string& name : registeredModules()) CHECK_MESSAGE(batched.contains(name), name);
}

TEST_CASE("windows of random geometry are exported, for images of any size") {
  for (int i = 0; i < 16; ++i) {
    const int64_t kW = draw(1, 4), kH = draw(1, 4), dW = draw(1, 4), dH = draw(1, 3);
    const int64_t padW = draw(0, kW / 2), padH = draw(0, kH / 2);
    const Tensor images = random({2, 2, draw(8, 11), draw(8, 11)});
    SpatialMaxPooling largest(kW, kH, dW, dH, padW, padH);
    SpatialAveragePooling mean(kW, kH, dW, dH, padW, padH);
    largest.ceil_mode = mean.ceil_mode = i % 4 != 0;
    mean.count_include_pad = i % 3 != 0;
    writeCase(
        ConcatTable{std::move(largest), std::move(mean),
                    SpatialDilatedConvolution(2, 4, kW, kH, dW, dH, padW, padH, draw(1, 2), draw(1, 2), draw(1, 2)),
                    SpatialFullConvolution(2, 3, kW, kH, dW, dH, padW, padH, draw(0, dW - 1), draw(0, dH - 1)),
                    SpatialReflectionPadding(draw(-3, 6), draw(-3, 6), draw(-3, 6), draw(-3, 6)),
                    SpatialReplicationPadding(draw(-3, 6), draw(-3, 6), draw(-3, 6), draw(-3, 6)),
                    Sequential{SpatialZeroPadding(padW, kW, padH, -1), SpatialMaxPooling(5, 5)},
                    SpatialUpSamplingNearest(dW), SpatialUpSamplingBilinear(dH), SpatialCrossMapLRN(draw(1, 5), 0.5),
                    SpatialAdaptiveAveragePooling(1, 1), InstanceNorm(2, 0.1, 0.1, true)},
        images, kFreeImages);
    writeCase(ConcatTable{LocallyConnected(2, 3, images.size(3), images.size(2), kW, kH, dW, dH, padW, padH),
                          SpatialAdaptiveAveragePooling(draw(1, 13), draw(1, 13)),
                          SpatialAdaptiveMaxPooling(draw(1, 13), draw(1, 13))},
              images);
  }
}

TEST_CASE("interpolation and circular padding are exported, for images of any size") {
  for (const std::string mode : {"nearest", "nearest-exact", "bilinear", "bicubic"}) {
    for (int i = 0; i < 8; ++i) {
      const bool aligned = i % 2 == 1 && mode.starts_with("bi");
      const auto scale = [] { return static_cast<double>(draw(3, 12)) / 4; };
      writeCase(ConcatTable{UpsampleTo({draw(1, 40), draw(1, 40)}, mode, aligned),
                            UpsampleBy({scale(), scale()}, mode, aligned),
                            SpatialCircularPadding(draw(-2, 9), draw(-2, 9), draw(-2, 9), draw(-2, 9))},
                random({1, 2, draw(5, 14), draw(5, 14)}), kFreeImages);
    }
  }
}

TEST_CASE("Torch7's rules for a weight of the input's rank, and for one image, are exported") {
  CMul rows(3, 1);
  CAdd shifts(3, 1);
  rows.expandFirst = shifts.expandFirst = true;
  writeCase(Sequential{std::move(rows), std::move(shifts)}, random({3, 3}), {});
  writeCase(SpatialBatchNormalization(2), random({2, 3, 3}), {{1, "height"}});
}

TEST_CASE("slices and reshapes follow several free sizes") {
  writeCase(ConcatTable{Narrow(1, -2, 2), Narrow(1, -3, 2), Narrow(1, 1, -1), Narrow(1, 1, -2), Select(1, -1),
                        Reshape(-1, 2), Flatten(), Sequential{Transpose({0, 1}), Reshape(2, -1)}, CMul(4)},
            random({2, 3, 4}), {{0, "batch"}, {1, "time"}});
}

TEST_CASE("a recurrent network takes any length, whatever state it had") {
  const ModulePtr net = disturbed(Sequential{LookupTable(5, 3), SeqLLTM(3, 4).remember(), Linear(4, 5)}.clone());
  net->forward(randint(0, 5, {2, 7}));
  writeCase(*net, randint(0, 5, {1, 1}).to(DType::UInt8), OnnxOptions{{{0, "time"}, {1, "batch"}}});
}

TEST_CASE("sequences of different lengths take any time and batch") {
  const FreeDims free{{0, "time", 0}, {1, "batch", 0}, {0, "batch", 1}};
  const Table input{random({4, 5, 2}), tensor({4, 0, 1, 3, 4}, {}, DType::Int32)};
  writeCase(ConcatTable{SeqLSTM(2, 3), SeqGRU(2, 3), SeqLLTM(2, 3), Sequencer(GRU(2, 3)), Sequencer(LLTM(2, 3)),
                        Bidirectional{SeqGRU(2, 3), Sequencer(LSTM(2, 2))}, LastStep()},
            input, free);
  writeCase(Sequential{Bidirectional{SeqLSTM(2, 3), SeqLSTM(2, 3)}, Bottle(BatchNormalization(6)), LastStep()},
            input[0], {free[0], free[1]});
}

TEST_CASE("attention takes any time and number of keys, and a query that sees none") {
  const Tensor mask = tensor({1, 1, 1, 1, 0, 0, 0, 0, 1}, {3, 3}, DType::Int64);
  const Tensor keys = random({3, 3, 6});
  writeCase(MultiheadAttention(6, 2, 0.5, true), Table{random({3, 2, 6}), keys, random({3, 3, 6}), mask},
            {{0, "batch"}, {1, "time", 0}, {1, "keys", 1}, {1, "keys", 2}, {1, "keys", 3}});
  writeCase(ConcatTable{TransformerEncoderLayer(6, 3, 5), TransformerEncoderLayer(6, 2, 5, 0.1, "gelu", true, true)},
            Table{keys, mask}, {{0, "batch"}, {1, "time"}});
}

TEST_CASE("lengths and masks reach the later layers of nested containers") {
  writeCase(Sequential{Sequential{SeqGRU(2, 4)}, Residual{Linear(4, 3), Bidirectional{SeqGRU(3, 2), SeqLSTM(3, 2)}},
                       LastStep()},
            Table{random({4, 3, 2}), tensor({4, 1, 2}, {}, DType::Int64)},
            {{0, "time", 0}, {1, "batch", 0}, {0, "batch", 1}});
  writeCase(Sequential{Sequential{LookupTable(5, 2)}, SeqGRU(2, 3), LastStep()},
            Table{randint(0, 5, {4, 3}), tensor({4, 1, 2}, {}, DType::Int64)},
            {{0, "time", 0}, {1, "batch", 0}, {0, "batch", 1}});
  writeCase(Sequential{TransformerEncoderLayer(4, 2, 3), Residual{LayerNorm(4), MultiheadAttention(4, 2)}},
            Table{random({2, 3, 4}), tensor({0, 0, 1, 0, 1, 1}, {2, 3}, DType::Int64)}, {{0, "batch"}, {1, "time"}});
}

TEST_CASE("overlapping windows are unpooled, and slices go in anywhere") {
  writeCase(Sequential{ConcatTable{SpatialMaxPooling(3, 3, 2, 1, 1, 0).ceil(), Identity()},
                       SpatialMaxUnpooling(3, 3, 2, 1, 1, 0).ceil()},
            random({2, 2, 4, 6}), {{0, "batch"}});
  writeCase(ConcatTable{Padding(1, 2), Padding(1, -2, 0, 5), Padding(1, -1, 0, 5, 3), Padding(-1, 2, 0, 5, 2),
                        Replicate(2, -1), Replicate(3), Unsqueeze(1), View(2, 2), WeightNorm(Linear(4, 2), 1)},
            random({2, 3, 4}), {{0, "batch"}, {1, "time"}});
}

TEST_CASE("activations hold for large inputs") {
  writeCase(ConcatTable{SoftPlus(3), LogSigmoid(), GELU("tanh"), SiLU(), ELU(), SoftMax(), LogSoftMax(), SoftMin(),
                        Mish(), SELU(), Hardswish(), Hardsigmoid()},
            random({2, 9}) * 200);
}

TEST_CASE("the network of custom_layer is exported by a rule of its own") {
  const Sequential net{Linear(1, 32), Swish(32), Linear(32, 32), Swish(32), Linear(32, 1)};
  writeCase(*disturbed(net.clone()), random({4, 1}), OnnxOptions{.rule = swishRule});
}

TEST_CASE("the network of attention is exported by a rule for a layer that takes a table") {
  struct MaskedSoftMax : Layer<MaskedSoftMax, Identity> {
    Value updateOutput(const Value& input) override {
      const Tensor& scores = input[0].tensor();
      return softmax(scores - 1e9 * (input[1].tensor() == 0).to(scores.dtype()));
    }
  };
  const auto rule = [](const Module& layer, const std::vector<std::string>& x, OnnxBuilder& graph) {
    if (dynamic_cast<const MaskedSoftMax*>(&layer) == nullptr) return std::vector<std::string>();
    const std::string padding = graph.node("Equal", {x[1], graph.constant(zeros({}, DType::Int64))});
    return std::vector{graph.node("Softmax", {graph.node("Where", {padding, graph.constant(full({}, -1e9)), x[0]})})};
  };

  Graph net;
  const auto words = net.input();
  const auto states =
      net.add(Sequential{Transpose({0, 1}), LookupTable(6, 4), SeqLLTM(4, 4), Transpose({0, 1})}, words);
  const auto weights = net.add(MaskedSoftMax(), {net.add(Sequential{CMul(4), Sum(-1)}, states), words});
  net.add(Sequential{Flatten(), Linear(4, 3)}, net.add(MatMul(), {net.add(Unsqueeze(1), weights), states}));
  writeCase(*disturbed(net.clone()), fromData<int64_t>({2, 1, 5, 0, 0, 3, 4, 1, 2, 0}, {2, 5}),
            {.freeDims = {{0, "batch"}, {1, "time"}}, .rule = rule});
}

TEST_SUITE_END();
