#include "module/step_parts.h"

#include "module/call.h"

#include <wick/detail/recording.h>

#include <algorithm>
#include <bit>

namespace wick::nn {
namespace {

thread_local StepParts* currentParts = nullptr;

void addTensor(Fingerprint& print, const Tensor& x) {
  print.insert(print.end(), {reinterpret_cast<uintptr_t>(addressOf(x)), static_cast<uint64_t>(x.dtype()),
                             static_cast<uint64_t>(x.nElement())});
}

/// Most options are public fields, such as a Dropout's p, which may change at any time.
class OptionPrinter final : public Fields {
 public:
  explicit OptionPrinter(Fingerprint& print) : print_(print) {}

 private:
  bool wantsOptions() const override { return true; }
  bool exchangeOption(std::string_view name, detail::Option& option) override {
    print_.insert(print_.end(), {static_cast<uint64_t>(option.integer), std::bit_cast<uint64_t>(option.number),
                                 std::hash<std::string>()(option.text), option.items.size()});
    for (detail::Option& item : option.items) exchangeOption(name, item);
    return false;
  }

  Fingerprint& print_;
};

void addModule(Fingerprint& print, const Module& module) {
  const Core& core = coreOf(module);
  print.insert(print.end(), {reinterpret_cast<uintptr_t>(&core), core.training, core.trainable, core.needsGradInput,
                             core.keepOutputs, core.mixedPrecision, core.givesBFloat16, core.lastEdit, core.loads});
  for (const Slot& slot : slotsOf(module)) {
    addTensor(print, slot.value->tensor);
    if (slot.gradient != nullptr) addTensor(print, slot.gradient->tensor);
  }
  OptionPrinter options(print);
  ModuleAccess::declare(module, options);
}

}  // namespace

StepParts::Scope::Scope(StepParts& parts) : parts_(parts) { currentParts = &parts; }

StepParts::Scope::~Scope() {
  parts_.knownLoss = {};
  currentParts = nullptr;
}

// A layer may run a module that it does not declare, so a caller does not make it known.
void StepParts::Scope::begin(Module& module, Direction direction) {
  const Call& call = *Call::innermost();
  if (direction == Direction::Backward && call.caller != nullptr) return;
  bool declared = false;
  if (call.caller != nullptr)
    forEachChild(call.caller->module, [&](Module& child, const Place&) { declared = declared || &child == &module; });
  if (!declared) parts_.rootOf(module).runs |= call.kind != Call::Kind::Predict;
}

StepParts* StepParts::current() { return currentParts; }

StepParts::Root& StepParts::rootOf(const Module& module) {
  const std::shared_ptr<Core>& core = ModuleAccess::corePointer(module);
  const auto known = std::find_if(roots_.begin(), roots_.end(), [&](const Root& root) { return root.core == core; });
  return known != roots_.end() ? *known : roots_.emplace_back(Root{core});
}

void StepParts::add(const Module& root) { rootOf(root); }

void StepParts::add(const std::shared_ptr<const void>& key, const Describe& describe) {
  if (std::none_of(others_.begin(), others_.end(), [&](const auto& other) { return other.first.lock() == key; }))
    others_.emplace_back(key, describe);
}

template <class Visit>
void StepParts::forEach(const Visit& visit) const {
  for (const Root& root : roots_) {
    if (root.core->module != nullptr) forEachModule(*root.core->module, visit);
  }
}

Fingerprint StepParts::fingerprint() {
  std::erase_if(roots_, [](const Root& root) { return root.core->module == nullptr; });
  Fingerprint print{wick::detail::settingsVersion(), roots_.size()};
  forEach([&](const Module& module) { addModule(print, module); });
  std::erase_if(others_, [](const auto& other) { return other.first.expired(); });
  print.push_back(others_.size());
  for (const auto& [key, describe] : others_) describe(print);
  return print;
}

std::vector<Tensor*> StepParts::states() const {
  std::vector<Tensor*> found;
  forEach([&](const Module& module) {
    forEachState(module, [&](Tensor& state) {
      if (roots_.size() == 1 || std::find(found.begin(), found.end(), &state) == found.end()) found.push_back(&state);
    });
  });
  return found;
}

Device StepParts::device() const {
  Device found;
  forEach([&](const Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      if (found.isCpu() && slot.value->tensor.defined()) found = slot.value->tensor.device();
    }
  });
  return found;
}

void StepParts::requireAllOn(Device device) const {
  forEach([&](const Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      const Tensor& x = slot.value->tensor;
      if (!x.defined() || x.device() == device) continue;
      fail("a captured step on ", device, " cannot be replayed, since it uses ", module.label(), ", whose ", slot.name,
           " is on ", x.device(), ". Move the module, or run it outside the step.");
    }
  });
}

void StepParts::dropPasses() const {
  for (const Root& root : roots_) {
    if (root.runs && root.core->module != nullptr) forEachModule(*root.core->module, dropResults);
  }
}

void noteLoading(const Module& module) {
  if (currentParts == nullptr) forEachModule(module, [](Module& part) { ++coreOf(part).loads; });
}

}  // namespace wick::nn
