#include "model/model_file.h"
#include "module/archive_contents.h"
#include "module/paths.h"
#include "module/registry.h"
#include "module/step_parts.h"

#include <algorithm>

namespace wick::nn {
namespace {

constexpr const char* kCheckpointKey = "wick.checkpoint";
constexpr const char* kCheckpointVersion = "1";
constexpr std::string_view kPartPrefix = "wick.part.";

/// That of its first parameter or buffer.
Device deviceOf(const Module& module, Device otherwise) {
  std::optional<Device> device;
  forEachModule(module, [&](Module& inner) {
    for (const Slot& slot : slotsOf(inner)) {
      if (!device && slot.value->tensor.defined()) device = slot.value->tensor.device();
    }
  });
  return device.value_or(otherwise);
}

class RecurrentState final : public Fields {
 public:
  RecurrentState(Archive archive, const Module& module, Device otherwise)
      : archive_(std::move(archive)), module_(module), otherwise_(otherwise) {}

  void state(std::string_view name, Tensor& value) override {
    archive_.value(name, value);
    if (!archive_.restoring() || !value.defined()) return;
    if (const Device device = deviceOf(module_, otherwise_); device.isCuda()) value = value.to(device);
  }

 private:
  Archive archive_;
  const Module& module_;
  Device otherwise_;
};

Module& netOf(const std::shared_ptr<Core>& core) {
  require(core != nullptr && core->module != nullptr, "the checkpoint's network no longer exists");
  return *core->module;
}

}  // namespace

void CheckpointAccess::exchangeModule(Archive archive, Module& module) {
  const Device device = deviceOf(module, {});
  if (archive.restoring()) {
    for (const DistinctParameter& parameter : distinctParameters(module)) noteUpdate(parameter);
    noteLoading(module);
  }
  const std::vector<PlacedModule> modules = placedModules(module);
  for (const auto& [path, inner] : modules) {
    Archive own = archive.within(path.empty() ? "root" : "root." + path);
    Core& core = coreOf(*inner);
    own.same("type", registry<Module>().nameOf(typeid(*inner)).value_or(inner->typeName()));
    std::vector<uint64_t> numbers{core.generator.seed(), core.generator.position(), core.copies, core.training,
                                  core.trainable};
    own.value("core", numbers);
    require(numbers.size() == 5, own.prefix_, "core must have 5 numbers");
    core.generator = Generator(numbers[0], numbers[1]);
    core.copies = numbers[2];
    core.training = numbers[3] != 0;
    core.trainable = numbers[4] != 0;
    RecurrentState state(own.within("state"), *inner, device);
    ModuleAccess::declare(*inner, state);
  }
  archive.same("modules", modules.size());
  if (archive.contents_->gradients) archive.contents_->exchangeTensorsOf(archive.prefix_ + "gradients.", module, true);
}

void CheckpointAccess::exchangeAll(const Checkpoint& checkpoint, Archive::Contents& contents) {
  Module& net = netOf(checkpoint.net_);
  contents.gradients = checkpoint.options_.gradients;
  contents.onlyTrained = checkpoint.options_.onlyTrained;
  contents.exchangeTensorsOf("", net);
  Archive reserved(contents, std::string(kReservedPrefix));
  exchangeModule(reserved.within("network"), net);
  reserved.value("generator", defaultGenerator());
  Archive parts(contents, std::string(kPartPrefix));
  for (const auto& [name, visit] : checkpoint.parts_) visit(parts);
}

TensorMap CheckpointAccess::collect(const Checkpoint& checkpoint) {
  Archive::Contents contents;
  exchangeAll(checkpoint, contents);
  return std::move(contents.tensors);
}

void CheckpointAccess::restore(Checkpoint& checkpoint, TensorMap tensors) {
  for (const auto& [key, tensor] : tensors) {
    if (!key.starts_with(kPartPrefix)) continue;
    const std::string name = key.substr(kPartPrefix.size(), key.find('.', kPartPrefix.size()) - kPartPrefix.size());
    require(std::any_of(checkpoint.parts_.begin(), checkpoint.parts_.end(),
                        [&](const Checkpoint::Part& part) { return part.first == name; }),
            "it holds \"", name, "\", which was not added to this Checkpoint");
  }
  Archive::Contents before{collect(checkpoint), true};
  Archive::Contents saved{std::move(tensors), true};
  try {
    exchangeAll(checkpoint, saved);
  } catch (...) {
    exchangeAll(checkpoint, before);
    throw;
  }
  for (const auto& action : saved.whenRestored) action();
}

void CheckpointAccess::write(const Checkpoint& checkpoint, TensorMap tensors, const std::filesystem::path& path) {
  Metadata metadata{{kCheckpointKey, kCheckpointVersion}};
  if (checkpoint.options_.onlyTrained) {
    addRefusal(metadata, "it holds only what is trained");
  } else {
    addModel(netOf(checkpoint.net_), tensors, metadata);
  }
  saveTensors(tensors, path, metadata);
}

TensorMap CheckpointAccess::read(const std::filesystem::path& path) {
  Metadata metadata;
  TensorMap tensors = loadTensors(path, metadata);
  require(metadata.contains(kCheckpointKey), "cannot resume from ", path.string(),
          ": it is not a checkpoint. For a model, use nn::load or loadStateDict.");
  require(metadata[kCheckpointKey] == kCheckpointVersion, "cannot resume from ", path.string(), ": it has version ",
          metadata[kCheckpointKey], ", and this wick reads version ", kCheckpointVersion);
  return tensors;
}

Checkpoint::Checkpoint(Module& net, const CheckpointOptions& options)
    : net_(ModuleAccess::corePointer(net)), options_(options) {}

Checkpoint& Checkpoint::addPart(const std::string& name, std::function<void(Archive&)> visit) {
  require(!name.empty() && name.find('.') == std::string::npos, "Checkpoint: the name \"", name,
          "\" must not be empty or have a dot");
  for (const Part& part : parts_) require(part.first != name, "Checkpoint: \"", name, "\" was added twice");
  parts_.emplace_back(name, std::move(visit));
  return *this;
}

void Checkpoint::save(const std::filesystem::path& path) const {
  CheckpointAccess::write(*this, CheckpointAccess::collect(*this), path);
}

void Checkpoint::load(const std::filesystem::path& path) {
  TensorMap tensors = CheckpointAccess::read(path);
  try {
    CheckpointAccess::restore(*this, std::move(tensors));
  } catch (const Error& error) {
    fail("cannot resume from ", path.string(), ": ", error.what());
  }
}

}  // namespace wick::nn
