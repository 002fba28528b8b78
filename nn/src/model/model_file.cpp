// A model file is the state dict as safetensors, with the description in its metadata. docs/model-files.md specifies
// it.
#include "model/model_file.h"

#include "import/torch7/import.h"
#include "model/description.h"
#include "model/restore.h"
#include "module/archive_contents.h"
#include "module/tree.h"

#include <wick/nn/model.h>

namespace wick::nn {
namespace {

constexpr const char* kFormatKey = "wick.format";
constexpr const char* kModelKey = "wick.model";
constexpr const char* kProblemKey = "wick.problem";
constexpr std::string_view kTiePrefix = "wick.tie.";
constexpr const char* kFormat = "1";
constexpr const char* kHowToLoadTensors = "Build the network, then use loadStateDict(loadTensors(path)).";

StoredModel openModel(const std::filesystem::path& path) {
  Metadata metadata;
  StoredModel model;
  model.state = wick::detail::openSafetensors(path, metadata);
  std::erase_if(model.state, [](const auto& entry) { return entry.first.starts_with(kReservedPrefix); });
  require(metadata.contains(kModelKey) && metadata.contains(kFormatKey), "it has tensors, but its metadata lacks ",
          kModelKey, " or ", kFormatKey, ". ", kHowToLoadTensors);
  require(metadata[kFormatKey] == kFormat, "its format has version ", metadata[kFormatKey],
          ", and this wick reads version ", kFormat);
  if (metadata.contains(kProblemKey)) {
    fail("it is a checkpoint of a network that no description gives back: ", metadata[kProblemKey],
         ". Build the network, and use Checkpoint::load.");
  }
  model.description = metadata[kModelKey];
  for (const auto& [key, firstPath] : metadata) {
    if (key.starts_with(kTiePrefix)) model.ties[key.substr(kTiePrefix.size())] = firstPath;
  }
  return model;
}

ModulePtr loadAnyFormat(const std::filesystem::path& path) {
  using wick::detail::Format;
  if (wick::detail::requireFormat(path, {Format::Safetensors, Format::Torch7}) == Format::Safetensors)
    return restore(openModel(path));
  const wick::detail::torch7::File file(path);
  return restore(torch7::importModel(file));
}

}  // namespace

void addRefusal(Metadata& metadata, const std::string& reason) {
  metadata[kFormatKey] = kFormat;
  metadata[kModelKey] = "";
  metadata[kProblemKey] = reason;
}

void addModel(const Module& module, TensorMap& tensors, Metadata& metadata) {
  tieAliasedParameters(module);
  bool adapted = false;
  forEachModule(module, [&](Module& part) { adapted = adapted || !coreOf(part).adapters.empty(); });
  if (adapted) return addRefusal(metadata, "it has adapters, which need mergeLoRA first, or saveLoRA");
  metadata[kFormatKey] = kFormat;
  Description description = describeAndCheck(module, TypeNames::Full);
  metadata[kModelKey] = std::move(description.text);
  if (!description.problem.empty()) metadata[kProblemKey] = std::move(description.problem);
  std::map<const Binding*, std::string> firstPaths;
  for (const NamedSlot& named : namedSlots(module)) {
    require(!named.path.starts_with(kReservedPrefix), "the path ", named.path, " is reserved for checkpoints");
    tensors[named.path] = named.value();
    const auto [first, isNew] = firstPaths.emplace(named.slot->value.get(), named.path);
    if (!isNew) metadata[message(kTiePrefix, named.path)] = first->second;
  }
}

void save(const Module& module, const std::filesystem::path& path) {
  TensorMap tensors;
  Metadata metadata;
  addModel(module, tensors, metadata);
  if (metadata.contains(kProblemKey)) {
    fail("cannot save ", path.string(), ", because it would not load as it is now: ", metadata[kProblemKey],
         ". saveTensors(module.stateDict(), path) saves the tensors alone.");
  }
  saveTensors(tensors, path, metadata);
}

ModulePtr load(const std::filesystem::path& path) {
  return wick::detail::readingFile(
      path, [&] { return loadAnyFormat(path); }, "load");
}

}  // namespace wick::nn
