#include "module/tree.h"

#include "module/registry.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

namespace wick::nn {
namespace {

void collect(const Module& module, const std::string& prefix, std::vector<NamedSlot>& found) {
  for (Slot& slot : slotsOf(module)) {
    if (slot.value->tensor.defined()) found.push_back({prefix + slot.name, const_cast<Module*>(&module), &slot});
  }
  forEachChild(module, [&](Module& child, const Place& place) { collect(child, prefix + place.key() + ".", found); });
}

void tieIdenticalTensors(const std::vector<NamedSlot>& slots) {
  std::multimap<std::pair<int64_t, int64_t>, const NamedSlot*> seen;
  for (const NamedSlot& named : slots) {
    Slot& slot = *named.slot;
    const std::pair key{named.value().storageOffset(), named.value().nElement()};
    const auto [begin, end] = seen.equal_range(key);
    const auto twin = std::find_if(begin, end, [&](const auto& earlier) {
      return earlier.second->value().isSetTo(named.value()) &&
             earlier.second->slot->isParameter() == slot.isParameter();
    });
    if (twin == end) {
      seen.emplace(key, &named);
      continue;
    }
    const Slot& first = *twin->second->slot;
    if (first.value == slot.value) continue;
    if (slot.isParameter() && !slot.gradient->tensor.isSetTo(first.gradient->tensor)) {
      first.gradient->tensor += slot.gradient->tensor;
    }
    moveBinding(*named.module, slot.value, first.value);
    if (slot.isParameter()) moveBinding(*named.module, slot.gradient, first.gradient);
  }
}

void insertOnce(const Module& module, std::set<const Module*>& seen) {
  if (!seen.insert(&module).second) {
    fail("one module, ", module.label(),
         ", is in two places. A module keeps the state of one forward pass: "
         "use its sharedClone() for the second place, or clone() for separate weights.");
  }
  forEachChild(module, [&](Module& child, const Place&) { insertOnce(child, seen); });
}

}  // namespace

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
  const std::lock_guard lock(cellMutex());
  std::vector<NamedSlot> found;
  collect(root, "", found);
  tieIdenticalTensors(found);
  return found;
}

DistinctParameters distinctParameters(const Module& root) {
  constexpr size_t kUsualCount = 32;
  DistinctParameters found;
  found.reserve(kUsualCount);
  forEachModule(root, [&](Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      if (!slot.isParameter()) continue;
      const auto twin = std::find_if(found.begin(), found.end(), [&](const DistinctParameter& earlier) {
        return earlier.gradient->tensor.sharesStorage(slot.gradient->tensor) &&
               earlier.gradient->tensor.isSetTo(slot.gradient->tensor) &&
               earlier.value->tensor.isSetTo(slot.value->tensor);
      });
      if (twin == found.end()) {
        found.push_back({slot.value.get(), slot.gradient.get(), module.isTrainable()});
      } else {
        twin->trainable = twin->trainable && module.isTrainable();
      }
    }
  });
  return found;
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
  std::set<const Module*> seen;
  insertOnce(root, seen);
  if (addition != nullptr) insertOnce(*addition, seen);
}

void dropResults(const Module& module) {
  Core& core = coreOf(module);
  core.input = core.output = core.gradInput = Value();
  core.hasForward = core.gradInputReleased = core.outputReleased = false;
  forEachScratch(module, [](auto& member) { member = {}; });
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
  forEachChild(*this, [&](Module& child, const Place& place) {
    const ModulePtr other = place.pointer != nullptr ? replacement(*place.pointer) : nullptr;
    if (other == nullptr || other.get() == &child) return child.replace(replacement);
    const ModulePtr old = std::exchange(*place.pointer, other);
    try {
      requireNoRepeats(*this);
    } catch (const Error&) {
      *place.pointer = old;
      throw;
    }
    noteEdit(*this);
  });
}

}  // namespace wick::nn
