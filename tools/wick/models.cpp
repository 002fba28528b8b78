// The commands that read a model.
#include "commands.h"
#include "inputs.h"

#include <wick/detail/loading.h>
#include <wick/detail/message.h>
#include <wick/nn/finetuning.h>
#include <wick/nn/predictor.h>
#if WICK_ONNX
#include <wick/nn/onnx.h>
#endif

#include <algorithm>
#include <iostream>

namespace command {
namespace {

using namespace wick;

std::string extensionOf(const std::filesystem::path& path) {
  std::string ending = path.extension().string();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending;
}

void requireDistinct(const std::string& output, const std::string& input) {
  std::error_code ignored;
  require(!std::filesystem::equivalent(output, input, ignored), "writing ", output, " would replace the input ", input);
}

/// Names come from the file, and must not steer the terminal.
std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

void reportSkipped(const Metadata& metadata) {
  const std::string_view prefix = detail::kSkippedPrefix;
  for (const auto& [key, reason] : metadata) {
    if (key.starts_with(prefix))
      std::cerr << printable(message("passed over ", key.substr(prefix.size()), ": ", reason)) << '\n';
  }
}

bool isOnnx(const std::string& path) {
  const detail::Format format = detail::readingFile(path, [&] { return detail::formatOf(path); });
  return format == detail::Format::Onnx || (format == detail::Format::Unknown && extensionOf(path) == ".onnx");
}

nn::ModulePtr importModel(const std::string& path) {
#if WICK_ONNX
  return nn::importOnnx(path);
#else
  fail("cannot read ", path, ": this wick was built without ONNX. Build it with -DWICK_ONNX=ON.");
#endif
}

TensorMap readTensors(const std::string& path) {
  if (isOnnx(path)) return importModel(path)->stateDict();
  Metadata metadata;
  TensorMap tensors = loadTensors(path, metadata);
  reportSkipped(metadata);
  return tensors;
}

/// Reads no more of the file than it must, so the weights may be larger than the memory.
void listTensors(const std::string& path) {
  Metadata metadata;
  detail::StoredTensors tensors;
  if (isOnnx(path)) {
    for (const auto& [name, x] : readTensors(path)) tensors[name] = {x.sizes(), x.dtype(), {}};
  } else {
    tensors = detail::readingFile(path, [&] { return detail::openTensors(path, metadata); });
  }
  for (const auto& [name, stored] : tensors)
    std::cout << printable(name) << "  " << stored.dtype << ' ' << stored.sizes << '\n';
  reportSkipped(metadata);
}

bool hasTensors(const std::string& path) {
  try {
    Metadata metadata;
    return !detail::openTensors(path, metadata).empty();
  } catch (const Error&) {
    return false;
  }
}

nn::ModulePtr loadModel(const std::string& path) {
  if (std::filesystem::is_regular_file(path) && isOnnx(path)) return importModel(path);
  try {
    return nn::load(path);
  } catch (const Error& error) {
    fail(error.what(), hasTensors(path) ? "\nIts tensors can be read: give --tensors to show or convert." : "");
  }
}

/// In a dtype that layers compute in.
nn::ModulePtr loadToCompute(const std::string& path) {
  nn::ModulePtr model = loadModel(path);
  if (elementSize(dtypeOf(*model)) == 2) model->to(DType::Float32);
  return model;
}

/// A tensor, or those of an archive as a table. If they have the names of the model's inputs, they take those places.
/// Otherwise they come in the order of their names, with "arr_2" before "arr_10".
nn::Value loadInput(const std::string& path, const std::vector<DeclaredInput>& declared) {
  const TensorMap tensors = readTensors(path);
  require(!tensors.empty(), path, " has no tensors");
  std::vector<std::pair<std::string, Tensor>> ordered(tensors.begin(), tensors.end());
  const auto keyOf = [](const std::string& name) {
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    return std::pair(name.substr(0, digits), name.size() - digits);
  };
  std::stable_sort(ordered.begin(), ordered.end(),
                   [&](const auto& a, const auto& b) { return keyOf(a.first) < keyOf(b.first); });
  const auto isGiven = [&](const DeclaredInput& input) { return tensors.contains(input.name); };
  const bool byName = declared.size() > 1 && std::any_of(declared.begin(), declared.end(), isGiven);
  nn::Table table;
  for (size_t i = 0; i < (byName ? declared.size() : ordered.size()); ++i) {
    require(!byName || isGiven(declared[i]), path, " has no tensor for the input ", byName ? declared[i].name : "");
    const Tensor x = byName ? tensors.at(declared[i].name) : ordered[i].second;
    const bool mustFloat = i < declared.size() && isFloating(declared[i].dtype) && !isFloating(x.dtype());
    table.push_back(mustFloat ? x.to(declared[i].dtype) : x);
  }
  return table.size() == 1 ? table[0] : nn::Value(table);
}

/// Integers are indices for a model that looks something up, and otherwise numbers, such as pixels.
nn::Value convertedFor(nn::Module& model, const nn::Value& input) {
  const Tensor first = input.isTable() ? input[0] : input;
  const DType dtype = dtypeOf(model, first.dtype() == DType::Float64 ? DType::Float64 : DType::Float32);
  const bool looksUp = !declaredInputs(model).empty() || !model.findModules("LookupTable").empty() ||
                       !model.findModules("OneHot").empty();
  if (input.isTable()) return input.to(dtype);
  return looksUp && !isFloating(first.dtype()) ? first : first.to(dtype);
}

void addOutputs(const nn::Value& value, const std::string& name, TensorMap& outputs) {
  if (!value.isTable()) outputs[name] = value.tensor();
  for (size_t i = 0; value.isTable() && i < value.size(); ++i) addOutputs(value[i], message(name, ".", i), outputs);
}

void convertToOnnx([[maybe_unused]] const Arguments& arguments) {
#if WICK_ONNX
  const nn::ModulePtr model = loadToCompute(arguments.model);
  const InputShapes shapes = inputShapesFor(*model, arguments.inputShapes);
  nn::OnnxOptions options{.freeDims = {}};
  for (int64_t i = 0; i < std::ssize(shapes); ++i) {
    for (int64_t d = 0; d < shapes[i].sizes.rank(); ++d) {
      if (!shapes[i].names[d].empty()) options.freeDims.push_back({d, shapes[i].names[d], i});
    }
  }
  nn::exportOnnx(*model, exampleFor(*model, shapes), arguments.output, options);
  std::cout << "wrote " << arguments.output << ", which takes " << toText(shapes) << '\n';
#else
  fail("this wick was built without the export to ONNX. Build it with -DWICK_ONNX=ON.");
#endif
}

}  // namespace

void show(const Arguments& arguments) {
  require(int{arguments.tensors} + int{arguments.json} + int{!arguments.inputShapes.empty()} <= 1,
          "give only one of --tensors, --json and --input-shape");
  if (arguments.tensors) {
    listTensors(arguments.model);
  } else if (arguments.json) {
    std::cout << nn::describe(*loadModel(arguments.model)) << '\n';
  } else if (!arguments.inputShapes.empty()) {
    const nn::ModulePtr model = loadToCompute(arguments.model);
    std::cout << nn::summary(*model, exampleFor(*model, inputShapesFor(*model, arguments.inputShapes)));
  } else {
    const nn::ModulePtr model = loadModel(arguments.model);
    int64_t count = 0;
    for (const Tensor& parameter : model->parameters().first) count += parameter.nElement();
    std::cout << *model << '\n'
              << count << " parameters" << (count > 0 ? message(" in ", dtypeOf(*model)) : "") << '\n';
  }
}

void run(const Arguments& arguments) {
  const std::string format = extensionOf(arguments.output);
  require(arguments.output.empty() || format == ".npy" || format == ".npz", "cannot write ", arguments.output,
          ": the output must end in .npy or .npz");
  requireDistinct(arguments.output, arguments.input);
  requireDistinct(arguments.output, arguments.model);
  const Device device = Device::parse(arguments.device);
  nn::ModulePtr model = loadToCompute(arguments.model);
  nn::freeze(*model);  // so that no gradients are copied
  model->to(device);
  const nn::Value input = convertedFor(*model, loadInput(arguments.input, declaredInputs(*model)).to(device));
  nn::Predictor predictor(*model, {.useThreadPool = true, .heldResults = 0});
  model = nullptr;
  const nn::Value output = predictor.predict(input).to(Device::cpu());

  if (arguments.output.empty()) {
    std::cout << output << '\n';
    return;
  }
  if (format == ".npy") {
    require(!output.isTable(), "the output is the table ", nn::shapeOf(output), ", which needs an .npz file");
    saveNpy(output, arguments.output);
  } else {
    TensorMap outputs;
    addOutputs(output, "output", outputs);
    saveNpz(outputs, arguments.output);
  }
  std::cout << "wrote " << arguments.output << ", of shape " << nn::shapeOf(output) << '\n';
}

void convert(const Arguments& arguments) {
  const std::string format = extensionOf(arguments.output);
  const char* other = arguments.tensors ? ".npz" : ".onnx";
  require(format == ".safetensors" || format == other, "cannot write ", arguments.output,
          ": the output must end in .safetensors or ", other);
  requireDistinct(arguments.output, arguments.model);
  if (format == ".onnx") return convertToOnnx(arguments);
  if (!arguments.tensors) {
    nn::save(*loadModel(arguments.model), arguments.output);
  } else if (format == ".npz") {
    saveNpz(readTensors(arguments.model), arguments.output);
  } else {
    saveTensors(readTensors(arguments.model), arguments.output);
  }
  std::cout << "wrote " << arguments.output << '\n';
}

}  // namespace command
