#include "module/tree.h"

#include <wick/detail/loading.h>
#include <wick/detail/storage.h>
#include <wick/nn/pytorch.h>
#include <wick/tensor/runtime.h>

#include <algorithm>

namespace wick::nn {
namespace {

std::string_view withoutLastDot(std::string_view prefix) {
  return prefix.ends_with('.') ? prefix.substr(0, prefix.size() - 1) : prefix;
}

bool prefixCovers(std::string_view prefix, std::string_view name) {
  prefix = withoutLastDot(prefix);
  return prefix.empty() || (name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '.'));
}

bool anyPrefixCovers(const std::vector<std::string>& prefixes, std::string_view name) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](const auto& prefix) { return prefixCovers(prefix, name); });
}

std::string renamedKey(const std::string& name, const std::map<std::string, std::string>& rename) {
  // Of the prefixes that cover a name, the longest sorts last.
  const auto rule =
      std::find_if(rename.rbegin(), rename.rend(), [&](const auto& entry) { return prefixCovers(entry.first, name); });
  if (rule == rename.rend()) return name;
  std::string rest = name.substr(withoutLastDot(rule->first).size());
  if (rest.starts_with('.')) rest.erase(0, 1);
  const std::string_view path = withoutLastDot(rule->second);
  return message(path, path.empty() || rest.empty() ? "" : ".", rest);
}

/// A tensor of a file that is read only when it is copied into its slot, so that few are in memory at a time.
struct Deferred {
  NamedSlot slot;
  wick::detail::StoredTensor stored;
};

/// The state dict of a file. Where a tensor fits a slot as it is, and no check needs its values, the module's own
/// tensor takes its place and it goes into `deferred`.
TensorMap readState(const std::filesystem::path& path, const Module& module, const PyTorchOptions& options,
                    std::vector<Deferred>& deferred) {
  std::map<std::string, NamedSlot> slots;
  std::map<const void*, int> users;
  for (const NamedSlot& slot : namedSlots(module)) {
    slots.emplace(slot.path, slot);
    ++users[addressOf(slot.value())];
  }
  Metadata metadata;
  TensorMap state;
  for (const auto& [name, stored] : wick::detail::openTensors(path, metadata)) {
    if (anyPrefixCovers(options.ignore, name)) continue;
    const auto found = slots.find(renamedKey(name, options.rename));
    const Tensor own = found == slots.end() ? Tensor() : found->second.value();
    const bool defers = own.defined() && !options.adapt && !anyPrefixCovers(options.keep, found->first) &&
                        users[addressOf(own)] == 1 && own.sizes() == stored.sizes &&
                        isFloating(own.dtype()) == isFloating(stored.dtype);
    state[name] = defers ? own : stored.read();
    if (defers) deferred.push_back({found->second, stored});
  }
  // A damaged file must change nothing.
  for (const Deferred& later : deferred) {
    if (later.stored.mayBeRefused) later.stored.read();
  }
  return state;
}

}  // namespace

void loadPyTorch(Module& module, const TensorMap& state, const PyTorchOptions& options) {
  const TensorMap own = module.stateDict();
  TensorMap mapped;
  std::map<std::string, std::string> origins;
  std::string clashes;
  for (const auto& [name, given] : state) {
    if (anyPrefixCovers(options.ignore, name)) continue;
    std::string path = renamedKey(name, options.rename);
    Tensor tensor = given;
    if (options.adapt) options.adapt(path, tensor);
    const bool isCounter = ("." + name).ends_with(".num_batches_tracked") && !own.contains(path);
    if (isCounter || anyPrefixCovers(options.keep, path)) continue;
    const auto [first, isNew] = origins.emplace(path, name);
    if (!isNew) clashes += message("\n  ", first->second, " and ", name, " both become ", path);
    mapped[path] = tensor;
  }
  require(clashes.empty(), "the new names are not distinct:", clashes);

  const std::vector<NamedSlot> slots = namedSlots(module);
  std::map<const Binding*, Tensor> byBinding;
  for (const NamedSlot& slot : slots) {
    const auto given = mapped.find(slot.path);
    if (given == mapped.end()) continue;
    given->second = slot.module->fromPyTorchLayout(slot.slot->name, given->second);
    byBinding.emplace(slot.slot->value.get(), given->second);
  }
  for (const NamedSlot& slot : slots) {
    if (const auto tied = byBinding.find(slot.slot->value.get()); tied != byBinding.end()) {
      mapped.emplace(slot.path, tied->second);
    } else if (anyPrefixCovers(options.keep, slot.path)) {
      mapped.emplace(slot.path, slot.value());
    }
  }

  try {
    module.loadStateDict(mapped);
  } catch (const Error& error) {
    std::string notes;
    for (const auto& [path, name] : origins) {
      const bool fits = own.contains(path) && own.at(path).sizes() == mapped[path].sizes();
      if (!fits && path != name) notes += message("\n  (", path, " is PyTorch's ", name, ")");
    }
    fail(error.what(), notes);
  }
}

void loadPyTorch(Module& module, const std::filesystem::path& path, const PyTorchOptions& options) {
  std::vector<Deferred> deferred;
  const TensorMap state = wick::detail::readingFile(path, [&] { return readState(path, module, options, deferred); });
  const auto load = [&] {
    loadPyTorch(module, state, options);
    for (const auto& [slot, stored] : deferred) {
      slot.value().copy(slot.module->fromPyTorchLayout(slot.slot->name, stored.read()));
    }
    emptyCache();  // or it would keep a block of each size that was read
  };
  wick::detail::readingFile(path, load, "load");
}

}  // namespace wick::nn
