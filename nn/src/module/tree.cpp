#include "module/tree.h"

#include "module/registry.h"
#include "module/saved_pass.h"
#include "module/slot_names.h"

#include <wick/detail/storage.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <unordered_map>

namespace wick::nn {
namespace {

void collect(const Module& module, const std::string& prefix, std::vector<NamedSlot>& found) {
  for (Slot& slot : slotsOf(module)) {
    if (slot.value->tensor.defined()) found.push_back({prefix + slot.name, const_cast<Module*>(&module), &slot});
  }
  const size_t first = found.size();
  forEachChild(module, [&](Module& child, const Place& place) { collect(child, prefix + place.key() + ".", found); });
  if (const auto* names = dynamic_cast<const SlotNames*>(&module)) {
    for (size_t i = first; i < found.size(); ++i)
      found[i].path = message(prefix, names->nameOfSlot(std::string_view(found[i].path).substr(prefix.size())));
  }
}

/// Equal for two views of the very same elements, and seldom otherwise.
size_t hashOfView(const Tensor& x) { return reinterpret_cast<uintptr_t>(addressOf(x)) * 0x9E3779B97F4A7C15 >> 32; }

void markPlaced(const Module& module) {
  forEachModule(module, [](Module& part) { coreOf(part).placed = true; });
}

/// True only if no part of `addition` can be in `root`: it has never been placed, and nothing else holds its parts.
bool isFresh(const Module& addition, const Module& root) {
  bool fresh = !coreOf(addition).placed;
  forEachModule(addition, [&](Module& part) {
    fresh = fresh && &part != &root;
    forEachChild(part, [&](Module&, const Place& place) {
      fresh = fresh && (place.pointer == nullptr || place.pointer->use_count() == 1);
    });
  });
  return fresh;
}

using Replaced = std::vector<std::tuple<Module*, ModulePtr*, ModulePtr>>;  // the parent, its place, what was there

void replaceInside(Module& parent, const std::function<ModulePtr(const ModulePtr&)>& replacement, Replaced& replaced) {
  forEachChild(parent, [&](Module& child, const Place& place) {
    const ModulePtr other = place.pointer != nullptr ? replacement(*place.pointer) : nullptr;
    if (other == nullptr || other.get() == &child) return replaceInside(child, replacement, replaced);
    replaced.emplace_back(&parent, place.pointer, std::exchange(*place.pointer, other));
  });
}

void insertOnce(const Module& module, std::set<const Module*>& seen) {
  if (!seen.insert(&module).second) {
    fail("one module, ", module.label(),
         ", is in two places. A module keeps the state of one forward pass: "
         "use its sharedClone() for the second place, or clone() for separate weights.");
  }
  forEachChild(module, [&](Module& child, const Place&) { insertOnce(child, seen); });
}

std::atomic<uint64_t> updateClock = 0;

}  // namespace

void noteUpdate(const DistinctParameter& parameter) { parameter.gradient->lastUpdate = ++updateClock; }
uint64_t latestUpdate() { return updateClock; }

void noteEdit(Module& container) {
  static std::atomic<uint64_t> clock = 0;
  coreOf(container).lastEdit = ++clock;
  dropResults(container);
}

uint64_t lastEditIn(const Module& root) {
  uint64_t last = 0;
  forEachModule(root, [&](Module& module) { last = std::max(last, coreOf(module).lastEdit); });
  return last;
}

std::vector<NamedSlot> namedSlots(const Module& root) {
  const std::lock_guard lock(bindingMutex());
  std::vector<NamedSlot> found;
  collect(root, "", found);
  return found;
}

void tieAliasedParameters(const Module& root) {
  const std::lock_guard lock(bindingMutex());
  std::vector<NamedSlot> slots;
  collect(root, "", slots);
  std::unordered_multimap<size_t, const Slot*> seen;
  for (const NamedSlot& named : slots) {
    Slot& slot = *named.slot;
    const auto [begin, end] = seen.equal_range(hashOfView(named.value()));
    const auto twin = std::find_if(begin, end, [&](const auto& earlier) {
      return earlier.second->value->tensor.isSetTo(named.value()) &&
             earlier.second->isParameter() == slot.isParameter();
    });
    if (twin == end) {
      seen.emplace(hashOfView(named.value()), &slot);
      continue;
    }
    const Slot& first = *twin->second;
    if (first.value == slot.value) continue;
    if (slot.isParameter() && !slot.gradient->tensor.isSetTo(first.gradient->tensor)) {
      if (first.hasReleasedGradient()) rebind(*first.gradient, zerosLike(first.value->tensor));
      first.gradient->tensor += slot.gradient->tensor;
    }
    moveBinding(*named.module, slot.value, first.value);
    if (slot.isParameter()) moveBinding(*named.module, slot.gradient, first.gradient);
  }
}

DistinctParameters distinctParameters(const Module& root) {
  constexpr size_t kUsualCount = 32;
  DistinctParameters all;
  all.reserve(kUsualCount);
  forEachModule(root, [&](Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      if (slot.isParameter()) all.push_back({slot.value.get(), slot.gradient.get(), module.isTrainable()});
    }
  });

  // A hash table in one block, since every optimizer step comes here.
  CachedVector<DistinctParameter*> table(std::bit_ceil(2 * all.size() + 1));
  size_t count = 0;
  for (const DistinctParameter parameter : all) {
    const auto isTwin = [&](const DistinctParameter& earlier) {
      return earlier.gradient->tensor.isSetTo(parameter.gradient->tensor) &&
             earlier.value->tensor.isSetTo(parameter.value->tensor);
    };
    size_t at = hashOfView(parameter.gradient->tensor) & (table.size() - 1);
    while (table[at] != nullptr && !isTwin(*table[at])) at = (at + 1) & (table.size() - 1);
    if (table[at] == nullptr) table[at] = &(all[count++] = parameter);
    table[at]->trainable = table[at]->trainable && parameter.trainable;
  }
  all.resize(count);
  return all;
}

bool hasTrainableParameters(const Module& root) {
  bool any = false;
  forEachModule(root, [&](Module& module) {
    const std::vector<Slot>& slots = slotsOf(module);
    any = any || (module.isTrainable() && std::any_of(slots.begin(), slots.end(), std::mem_fn(&Slot::isParameter)));
  });
  return any;
}

void requireNoRepeats(const Module& root, const Module* addition) {
  // Walking the root at each `add` would make building a long network quadratic.
  std::set<const Module*> seen;
  if (addition == nullptr || !isFresh(*addition, root)) insertOnce(root, seen);
  if (addition == nullptr) return;
  insertOnce(*addition, seen);
  markPlaced(*addition);
}

void dropScratch(const Module& module) { ScratchStore().swap(module); }

void dropResults(const Module& module) {
  Core& core = coreOf(module);
  core.pass = {};
  core.displaced = {};
  core.gradInput.reset();
  core.gradInputReleased = false;
  dropScratch(module);
}

std::vector<Module*> Module::listModules() {
  std::vector<Module*> modules;
  forEachModule(*this, [&](Module& module) { modules.push_back(&module); });
  return modules;
}

void Module::apply(const std::function<void(Module&)>& visit) {
  for (Module* module : listModules()) visit(*module);
}

std::vector<Module*> Module::findModules(std::string_view name) {
  if (name.starts_with("nn.")) name.remove_prefix(3);
  const auto recipe = registry<Module>().find(name);
  std::vector<Module*> found = listModules();
  std::erase_if(found,
                [&](Module* module) { return recipe ? typeid(*module) != *recipe->type : module->typeName() != name; });
  return found;
}

void Module::replace(const std::function<ModulePtr(const ModulePtr&)>& replacement) {
  Replaced replaced;
  try {
    replaceInside(*this, replacement, replaced);
    requireNoRepeats(*this);
  } catch (...) {
    for (auto& [parent, place, old] : replaced) *place = old;
    throw;
  }
  for (const auto& [parent, place, old] : replaced) {
    markPlaced(**place);
    noteEdit(*parent);
  }
}

}  // namespace wick::nn
