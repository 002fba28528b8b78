// Usage: wick-onnx-import FOLDER
// Imports each NAME.onnx in the folder, and runs it on the tensors "input.N" of NAME.given. The scripts beside this
// file judge what it writes to NAME.found. The metadata of NAME.given can ask for more: "gradients"; "lora", which
// first trains adapters for the queries; and "export", which writes NAME.again.
#include <wick/detail/message.h>
#include <wick/nn.h>
#include <wick/nn/finetuning.h>
#include <wick/nn/jacobian.h>
#include <wick/nn/onnx.h>

#include <iostream>
#include <sstream>

using namespace wick;

namespace {

using Path = std::filesystem::path;

Path withEnding(Path path, const char* ending) { return path.replace_extension(ending); }

template <class T>
std::string printed(const T& thing) {
  std::ostringstream text;
  text << thing;
  return text.str();
}

std::string keysOf(const TensorMap& tensors) {
  std::string keys;
  for (const auto& [key, tensor] : tensors) keys += key + "\n";
  return keys;
}

void addOutputs(const nn::Value& output, const std::string& prefix, TensorMap& found) {
  for (size_t i = 0; i < (output.isTable() ? output.size() : 1); ++i)
    found[message(prefix, i)] = output.isTable() ? output[i] : output;
}

/// Those that the file names.
nn::OnnxOptions withFreeDims(const nn::Module& net) {
  nn::OnnxOptions options{.freeDims = {}};
  const std::vector<nn::OnnxInput> inputs = nn::onnxInputs(net);
  for (int64_t i = 0; i < std::ssize(inputs); ++i) {
    for (int64_t d = 0; d < inputs[i].sizes.rank(); ++d) {
      if (!inputs[i].dimNames[d].empty()) options.freeDims.push_back({d, inputs[i].dimNames[d], i});
    }
  }
  return options;
}

/// Returns the loss before each step.
Tensor trainAdapters(nn::Module& net, const nn::Value& input) {
  nn::addLoRA(net, "*query*");
  nn::MSECriterion criterion;
  optim::Adam adam(net, {.learningRate = 0.002});
  const Tensor target = net.predict(input).tensor() / 2;
  std::vector<double> losses(6);
  for (double& loss : losses) {
    net.zeroGradParameters();
    const Tensor output = net.forward(input);
    loss = criterion.forward(output, target);
    net.backward(input, criterion.backward(output, target));
    adam.step();
  }
  return fromData(losses, {std::ssize(losses)});
}

void examine(const Path& path, TensorMap& found, Metadata& notes) {
  Metadata asked;
  const TensorMap given = loadTensors(withEnding(path, ".given"), asked);
  notes["stage"] = "import";
  const nn::ModulePtr net = nn::importOnnx(path);
  notes["printout"] = printed(*net);
  notes["state"] = keysOf(net->stateDict());
  notes["parameters"] = keysOf(net->gradDict());
  notes["distinct"] = message(net->parameters().first.size());

  notes["stage"] = "run";
  nn::Table inputs;
  for (size_t i = 0; i < given.size(); ++i) inputs.push_back(given.at(message("input.", i)));
  const nn::Value input = inputs.size() == 1 ? inputs[0] : nn::Value(inputs);
  if (asked.contains("lora")) found["losses"] = trainAdapters(*net, input);
  addOutputs(net->forward(input), "output.", found);

  notes["stage"] = "save";
  const Path saved = withEnding(path, ".saved");
  const nn::ModulePtr merged = net->clone();
  if (asked.contains("lora")) nn::mergeLoRA(*merged);
  nn::save(*merged, saved);
  addOutputs(nn::load(saved)->predict(input), "loaded.", found);
  std::filesystem::remove(saved);

  if (asked.contains("gradients")) {
    const nn::JacobianReport report =
        nn::checkJacobian(*net, input, {.expectZero = true, .batchOfOne = false, .mostElements = 20});
    if (!report.passed()) notes["jacobian"] = printed(report);
  }
  notes["stage"] = "export";
  if (asked.contains("export")) nn::exportOnnx(*net, input, withEnding(path, ".again"), withFreeDims(*net));
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 2, "usage: wick-onnx-import FOLDER");
  for (const Path& path : std::vector<Path>(std::filesystem::directory_iterator(argv[1]), {})) {
    if (path.extension() != ".onnx") continue;
    std::cout << path.filename().string() << std::endl;  // so that a crash can be placed
    TensorMap found;
    Metadata notes;
    try {
      examine(path, found, notes);
    } catch (const Error& error) {
      notes["error"] = error.what();
    }
    saveTensors(found, withEnding(path, ".found"), notes);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
