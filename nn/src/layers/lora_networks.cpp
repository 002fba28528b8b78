// Attaching, merging, saving and loading a network's adapters.
#include "layers/lora.h"
#include "module/checks.h"
#include "module/paths.h"

#include <wick/detail/loading.h>
#include <wick/nn/finetuning.h>

#include <fnmatch.h>

#include <charconv>
#include <cmath>

namespace wick::nn {
namespace {

constexpr const char* kSuffix = "_lora";
/// A file's metadata has each adapter's scale under this, followed by the path of its matrix.
constexpr std::string_view kLoRAPrefix = "wick.lora.";

struct PlacedLoRA {
  std::string path;  ///< of its matrix
  Module* layer;
  std::shared_ptr<LoRA> adapter;
};

std::vector<PlacedLoRA> adaptersIn(const Module& net) {
  std::vector<PlacedLoRA> found;
  for (const auto& [path, layer] : placedModules(net)) {
    for (const auto& [name, module] : coreOf(*layer).adapters) {
      const auto adapter = std::static_pointer_cast<LoRA>(module);
      found.push_back({message(path, path.empty() ? "" : ".", adapter->target), layer, adapter});
    }
  }
  return found;
}

/// The matrices that can take an adapter, by their layers' paths, which an imported model's state dict does not use.
std::map<std::string, NamedSlot> matricesIn(const Module& net) {
  std::map<const Module*, std::string> prefixes;
  for (const auto& [path, layer] : placedModules(net)) prefixes[layer] = path.empty() ? path : path + ".";
  std::map<std::string, NamedSlot> found;
  for (const NamedSlot& named : namedSlots(net)) {
    if (named.slot->isParameter() && named.value().dim() == 2 && dynamic_cast<LoRA*>(named.module) == nullptr)
      found.emplace(prefixes.at(named.module) + named.slot->name, named);
  }
  return found;
}

void attach(const PlacedLoRA& placed) {
  coreOf(*placed.adapter).training = coreOf(*placed.layer).training;
  coreOf(*placed.layer).adapters.emplace_back(placed.adapter->target + kSuffix, placed.adapter);
  noteEdit(*placed.layer);
}

void detachAll(const std::vector<PlacedLoRA>& adapters) {
  for (const PlacedLoRA& placed : adapters) {
    coreOf(*placed.layer).adapters.clear();
    noteEdit(*placed.layer);
  }
}

void attachAdapters(Module& net, const Metadata& metadata, const wick::detail::StoredTensors& stored) {
  const auto tensorAt = [&](const std::string& name) {
    require(stored.contains(name), "it has no ", name);
    return stored.at(name).read();
  };
  const std::map<std::string, NamedSlot> matrices = matricesIn(net);
  std::vector<PlacedLoRA> added;
  for (const auto& [key, text] : metadata) {
    if (!key.starts_with(kLoRAPrefix)) continue;
    const std::string path = key.substr(kLoRAPrefix.size());
    require(matrices.contains(path), "it has an adapter for ", path, ", but the network has no such matrix");
    double scale = 0;
    const char* end = text.data() + text.size();
    require(!text.empty() && std::from_chars(text.data(), end, scale).ptr == end && std::isfinite(scale),
            "the scale of the adapter for ", path, " must be a finite number, but it is \"", text, "\"");
    const NamedSlot& named = matrices.at(path);
    const Tensor& w = named.value();
    const Tensor a = tensorAt(path + kSuffix + ".A"), b = tensorAt(path + kSuffix + ".B");
    require(a.dim() == 2 && a.size(0) > 0 && a.size(1) == w.size(1) && b.sizes() == Shape{w.size(0), a.size(0)} &&
                isFloating(a.dtype()) && isFloating(b.dtype()),
            "the adapter for ", path, " ", w.sizes(), " must be floating, with A of (rank, ", w.size(1), ") and B of (",
            w.size(0), ", rank), but they are ", a.dtype(), " ", a.sizes(), " and ", b.dtype(), " ", b.sizes());
    const auto like = [&](const Tensor& x) { return x.to(w.dtype()).to(w.device()).contiguous(); };
    added.push_back({path, named.module, std::make_shared<LoRA>(named.slot->name, like(a), like(b), scale)});
  }
  require(!added.empty(), "it has no adapters that saveLoRA wrote");
  detachAll(adaptersIn(net));
  for (const PlacedLoRA& placed : added) attach(placed);
}

}  // namespace

std::vector<std::string> addLoRA(Module& net, const std::string& pattern, const LoRAOptions& options) {
  requirePositive("addLoRA", "rank", options.rank);
  require(std::isfinite(options.alpha), "addLoRA: alpha must be finite, but it is ", options.alpha);
  std::set<std::string> adapted;
  const std::vector<PlacedLoRA> earlier = adaptersIn(net);
  for (const PlacedLoRA& placed : earlier) adapted.insert(placed.path);

  const std::map<std::string, NamedSlot> matrices = matricesIn(net);
  std::vector<PlacedLoRA> added;
  std::vector<std::string> paths;
  for (const auto& [path, named] : matrices) {
    if (fnmatch(pattern.c_str(), path.c_str(), 0) != 0 && fnmatch(pattern.c_str(), named.path.c_str(), 0) != 0)
      continue;
    require(!adapted.contains(path), "addLoRA: ", path, " has an adapter already");
    const Tensor& w = named.value();
    const auto adapter = std::make_shared<LoRA>(
        named.slot->name, empty({options.rank, w.size(1)}, w.dtype(), w.device()),
        empty({w.size(0), options.rank}, w.dtype(), w.device()), options.alpha / static_cast<double>(options.rank));
    adapter->reset();
    added.push_back({path, named.module, adapter});
    paths.push_back(path);
  }
  require(!added.empty(), "addLoRA: no matrix has a path that matches \"", pattern, "\"",
          matrices.empty() ? "" : ". The first one's path is " + matrices.begin()->first);

  if (options.freezeRest) {
    freeze(net);
    for (const PlacedLoRA& placed : earlier) placed.adapter->setTrainable(true);
  }
  for (const PlacedLoRA& placed : added) attach(placed);
  return paths;
}

void mergeLoRA(Module& net) {
  const std::vector<PlacedLoRA> adapters = adaptersIn(net);
  const std::map<std::string, NamedSlot> matrices = matricesIn(net);
  for (const PlacedLoRA& placed : adapters) {
    // Other layers, and shared clones, that have this matrix must not get this layer's adapter: it gets its own.
    Slot& slot = *matrices.at(placed.path).slot;
    const bool released = slot.hasReleasedGradient();
    const Tensor sum = placed.adapter->merged(*placed.layer);
    if (slot.value->owners.size() == 1) {
      slot.value->tensor.copy(sum);
      continue;
    }
    const auto value = std::make_shared<Binding>(), gradient = std::make_shared<Binding>();
    value->tensor = sum;
    gradient->tensor = released ? expandedZeroLike(sum) : zerosLike(sum);
    moveBinding(*placed.layer, slot.value, value);
    moveBinding(*placed.layer, slot.gradient, gradient);
  }
  detachAll(adapters);
}

void saveLoRA(const Module& net, const std::filesystem::path& path) {
  TensorMap tensors;
  Metadata metadata;
  for (const PlacedLoRA& placed : adaptersIn(net)) {
    char scale[32];
    metadata[message(kLoRAPrefix, placed.path)].assign(
        scale, std::to_chars(scale, std::end(scale), placed.adapter->scale).ptr);
    tensors[placed.path + kSuffix + ".A"] = placed.adapter->a;
    tensors[placed.path + kSuffix + ".B"] = placed.adapter->b;
  }
  require(!tensors.empty(), "cannot write ", path.string(), ": the network has no adapters. Call addLoRA first.");
  saveTensors(tensors, path, metadata);
}

void loadLoRA(Module& net, const std::filesystem::path& path) {
  wick::detail::readingFile(
      path,
      [&] {
        wick::detail::requireFormat(path, {wick::detail::Format::Safetensors});
        Metadata metadata;
        const wick::detail::StoredTensors stored = wick::detail::openSafetensors(path, metadata);
        attachAdapters(net, metadata, stored);
      },
      "load");
}

}  // namespace wick::nn
