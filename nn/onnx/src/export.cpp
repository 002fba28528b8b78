// Chooses the trial inputs, and puts the graph's inputs and outputs around what the tracer makes.
#include "module/values.h"
#include "tracer.h"

#include <wick/detail/message.h>
#include <wick/nn/finetuning.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace onnx {
namespace {

using FreeSizes = std::map<std::string, int64_t>;

/// Calls `visit(tensor, free)` for each free dimension of each tensor, which it may replace.
template <class Visit>
Value mapFreeDims(const Value& input, const std::vector<FreeDim>& freeDims, const Visit& visit) {
  int64_t place = 0;
  return mapTensors(input, [&](Tensor x) {
    std::map<int64_t, std::string> names;
    for (const FreeDim& free : freeDims) {
      if (free.tensor != -1 && free.tensor != place) continue;
      require(free.dim >= -x.dim() && free.dim < x.dim(), "the example ", x.sizes(), " has no dimension ", free.dim,
              " for \"", free.name, "\"");
      require(names.emplace(x.wrapDim(free.dim), free.name).first->second == free.name, "dimension ",
              x.wrapDim(free.dim), " of the example ", x.sizes(), " has two names");
      visit(x, free);
    }
    ++place;
    return x;
  });
}

FreeSizes freeSizesOf(const Value& example, const std::vector<FreeDim>& freeDims) {
  for (const FreeDim& free : freeDims) {
    require(!free.name.empty(), "a free dimension has no name");
    require(free.tensor >= -1 && free.tensor < static_cast<int64_t>(countTensors(example)), "the example ",
            shapeOf(example), " has no tensor ", free.tensor, " for \"", free.name, "\"");
  }
  FreeSizes sizes;
  mapFreeDims(example, freeDims, [&](const Tensor& x, const FreeDim& free) {
    const int64_t size = x.size(free.dim);
    require(size > 0 && sizes.emplace(free.name, size).first->second == size, "\"", free.name,
            "\" must have one size that is not 0, but the example is ", shapeOf(example));
  });
  return sizes;
}

/// The example's own slices, repeated or cut, so that indices stay in their range.
Value resized(const Value& example, const std::vector<FreeDim>& freeDims, const FreeSizes& sizes) {
  return mapFreeDims(example, freeDims, [&](Tensor& x, const FreeDim& free) {
    std::vector<int64_t> slices(sizes.at(free.name));
    for (int64_t i = 0; i < std::ssize(slices); ++i) slices[i] = i % x.size(free.dim);
    x = indexSelect(x, free.dim, fromData(slices, {std::ssize(slices)}));
  });
}

/// Empty if the network takes the input.
std::string refusalOf(Module& net, const Value& input) {
  std::string reason;
  try {
    net.predict(input);
  } catch (const Error& error) {
    reason = error.what();
  }
  net.clearState();
  return reason;
}

/// The first has the example's sizes, and each other changes one of `sizes`. Halving or doubling also changes what a
/// stride leaves of it. A size of 1 is avoided, for it broadcasts.
std::vector<Value> trialsFor(Module& net, const Value& example, const std::vector<FreeDim>& freeDims, FreeSizes sizes) {
  if (const std::string reason = refusalOf(net, example); !reason.empty()) fail(reason);
  const auto tryOneOf = [&](const std::string& name, FreeSizes& changed, std::initializer_list<int64_t> candidates) {
    std::string reason;
    for (const int64_t size : candidates) {
      changed[name] = size;
      const std::string refusal = refusalOf(net, resized(example, freeDims, changed));
      if (refusal.empty()) return;
      if (reason.empty()) reason = message("\"", name, "\" cannot be free: with a size of ", size, ", ", refusal);
    }
    fail(reason);
  };
  for (const auto& [name, size] : sizes) {
    if (size == 1) tryOneOf(name, sizes, {2});
  }
  std::vector<Value> trials{resized(example, freeDims, sizes)};
  for (const auto& [name, size] : sizes) {
    FreeSizes changed = sizes;
    tryOneOf(name, changed, {2 * size, size / 2});
    trials.push_back(resized(example, freeDims, changed));
  }
  return trials;
}

/// `name` for a tensor, and "name.0", "name.1.0" and so on in a table.
void addPortNames(const Value& value, const Name& name, Names& names) {
  if (!value.isTable()) return names.push_back(name);
  for (size_t i = 0; i < value.size(); ++i) addPortNames(value[i], message(name, ".", i), names);
}

/// Names for free sizes, by what they were in the trial runs.
using DimNames = std::map<std::vector<int64_t>, std::string>;

Port portFor(const Wire& wire, const Name& name, const DimNames& dimNames) {
  Port port{name, wire.dtype(), true};
  for (int64_t d = 0; d < wire.rank(); ++d) {
    if (wire.isFixed(d)) {
      port.dims.emplace_back(wire.size(d));
    } else {
      const auto known = dimNames.find(wire.sizesAlong(d));
      port.dims.emplace_back(known != dimNames.end() ? known->second : message(name, ".size", d));
    }
  }
  return port;
}

void exportCopy(Module& net, const Value& example, const std::filesystem::path& path, const OnnxOptions& options) {
  Names inputNames;
  addPortNames(example, "input", inputNames);
  const Wire input(trialsFor(net, example, options.freeDims, freeSizesOf(example, options.freeDims)), inputNames);

  DimNames dimNames;
  std::map<std::string, std::vector<int64_t>> histories;
  for (const Value& trial : input.trials()) {
    for (const auto& [name, size] : freeSizesOf(trial, options.freeDims)) histories[name].push_back(size);
  }
  for (const auto& [name, sizes] : histories) dimNames[sizes] = name;

  Tracer tracer(net, options.rule);
  const Wire output = tracer.trace(net, input);
  require(tracer.problems.empty(), "these layers have no ONNX form:", tracer.problems);

  Body& graph = tracer.graph;
  for (const Wire& tensor : input.tensors()) graph.inputs.push_back(portFor(tensor, tensor, dimNames));
  Names outputNames;
  addPortNames(output.trials()[0], "output", outputNames);
  require(!outputNames.empty(), "the result has no tensors");
  for (const Wire& tensor : output.tensors()) {
    const Name& name = outputNames[graph.outputs.size()];
    graph.nodes.push_back({"Identity", {tensor}, {name}, {}});
    graph.outputs.push_back(portFor(tensor, name, dimNames));
  }
  writeModel(graph, tracer.constants, path);
}

}  // namespace
}  // namespace onnx

void exportOnnx(const Module& module, const Value& example, const std::filesystem::path& path,
                const OnnxOptions& options) {
  try {
    const ModulePtr net = module.clone();
    mergeLoRA(*net);
    net->clearState();
    net->to(Device::cpu());
    net->to(DType::Float32);
    net->evaluate();
    const Value input = mapTensors(example, [](const Tensor& x) {
      require(x.defined(), "the example is undefined");
      return x.to(Device::cpu()).to(isFloating(x.dtype()) ? DType::Float32 : x.dtype());
    });
    onnx::exportCopy(*net, input, path, options);
  } catch (const Error& error) {
    fail("cannot export ", path.string(), ": ", error.what());
  }
}

}  // namespace wick::nn
