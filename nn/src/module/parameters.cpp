// What a module does with all its parameters and buffers together.
#include "module/step_parts.h"
#include "module/tied_values.h"
#include "module/tree.h"

#include <wick/detail/storage.h>
#include <wick/detail/together.h>
#include <wick/tensor.h>

#include <algorithm>

namespace wick::nn {
namespace {

/// Applies `convert` to every parameter, gradient, buffer and state. Nothing is rebound until all are converted.
template <class Convert>
void convertAll(Module& root, const Convert& convert) {
  const std::lock_guard lock(bindingMutex());
  tieAliasedParameters(root);
  std::map<Binding*, Tensor> bindings;
  for (const NamedSlot& named : namedSlots(root)) {
    const BindingPtr& value = named.slot->value;
    if (bindings.contains(value.get())) continue;
    bindings[value.get()] = convert(value->tensor);
    // A replica shares the value but has a gradient of its own, which must stay like it.
    for (const Core* owner : value->owners) {
      for (const Slot& slot : owner->slots) {
        if (slot.value != value || slot.gradient == nullptr || bindings.contains(slot.gradient.get())) continue;
        bindings[slot.gradient.get()] =
            slot.hasReleasedGradient() ? expandedZeroLike(bindings[value.get()]) : convert(slot.gradient->tensor);
      }
    }
  }
  std::vector<std::pair<Tensor*, Tensor>> states;
  forEachModule(root, [&](Module& module) {
    forEachState(module, [&](Tensor& state) { states.emplace_back(&state, state.defined() ? convert(state) : state); });
  });

  for (const auto& [binding, tensor] : bindings) rebind(*binding, tensor);
  for (const auto& [state, tensor] : states) *state = tensor;
  forEachModule(root, dropResults);
}

bool liesInOneVector(const std::vector<Binding*>& bindings) {
  return std::adjacent_find(bindings.begin(), bindings.end(), [](const Binding* a, const Binding* b) {
           return !b->tensor.sharesStorage(a->tensor) ||
                  b->tensor.storageOffset() != a->tensor.storageOffset() + a->tensor.nElement();
         }) == bindings.end();
}

/// Throws if one of the bindings is part of a vector that another module's `getParameters` gave, and that someone
/// holds.
void requireMovable(const std::vector<Binding*>& bindings, const Core& asker) {
  std::set<const FlatVector*> seen;
  for (const Binding* binding : bindings) {
    if (binding->flat == nullptr || binding->flat->maker == &asker || !seen.insert(binding->flat.get()).second)
      continue;
    size_t views = 0;  // a binding has one, and so has each member that is bound to it
    for (const std::weak_ptr<Binding>& entry : binding->flat->bindings) {
      if (const BindingPtr other = entry.lock(); other != nullptr && other->flat == binding->flat)
        views += 1 + other->owners.size();
    }
    require(TensorAccess::storage(binding->tensor).references <= static_cast<int64_t>(views),
            "getParameters: some of these parameters are in a vector that another module's getParameters gave, and "
            "moving them would detach it. Call it once, on a container of all the modules, or let go of that vector.");
  }
}

/// One vector that holds the bindings' tensors in order: the one that already does, or a new one.
Tensor flatten(const std::vector<Binding*>& bindings, const Core& asker) {
  const Tensor& first = bindings.front()->tensor;
  int64_t total = 0;
  for (const Binding* binding : bindings) total += binding->tensor.nElement();
  const bool inPlace = liesInOneVector(bindings);
  Tensor vector =
      inPlace ? first.asStrided({total}, {1}, first.storageOffset()) : empty({total}, first.dtype(), first.device());

  const auto flat = inPlace && bindings[0]->flat != nullptr ? bindings[0]->flat
                                                            : std::make_shared<FlatVector>(FlatVector{&asker, {}});
  if (flat->maker != &asker) flat->maker = nullptr;
  int64_t start = 0;
  for (Binding* binding : bindings) {
    const int64_t count = binding->tensor.nElement();
    if (!inPlace) rebind(*binding, vector.narrow(0, start, count).view(binding->tensor.sizes()).copy(binding->tensor));
    if (std::exchange(binding->flat, flat) != flat) flat->bindings.push_back(binding->weak_from_this());
    start += count;
  }
  return vector;
}

/// Whether `name` stands for this slot: "weight", its path "0.weight", or Torch7's "gradWeight".
bool isNamed(const NamedSlot& named, const std::string& name) {
  std::string gradientName = "grad" + named.slot->name;
  gradientName[4] = static_cast<char>(std::toupper(static_cast<unsigned char>(gradientName[4])));
  return name == named.path || name == named.slot->name || name == gradientName;
}

}  // namespace

void Module::zeroGradParameters() {
  constexpr size_t kUsualCount = 64;
  noteInCapturedStep(*this);
  CachedVector<const Tensor*> gradients;
  gradients.reserve(kUsualCount);
  forEachModule(*this, [&](Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      if (slot.isParameter() && !slot.hasReleasedGradient()) gradients.push_back(&slot.gradient->tensor);
    }
  });
  wick::detail::zeroTogether(gradients);
}

void Module::updateParameters(double learningRate) {
  noteInCapturedStep(*this);
  for (const DistinctParameter& parameter : distinctParameters(*this)) {
    if (!parameter.trainable) continue;
    noteUpdate(parameter);
    parameter.value->tensor.add(parameter.gradient->tensor, -learningRate);
  }
}

void Module::to(DType dtype) {
  require(isFloating(dtype), "a module's dtype must be floating, not ", dtype);
  convertAll(*this, [&](const Tensor& x) { return isFloating(x.dtype()) ? x.to(dtype) : x; });
}

void Module::to(Device device) {
  empty({0}, DType::Float32, device);  // a module without parameters, too, says if there is no such device
  convertAll(*this, [&](const Tensor& x) { return x.to(device); });
}

TensorMap Module::stateDict() {
  tieAliasedParameters(*this);
  TensorMap state;
  for (const NamedSlot& named : namedSlots(*this)) state[named.path] = named.value();
  return state;
}

TensorMap Module::gradDict() {
  tieAliasedParameters(*this);
  TensorMap gradients;
  for (const NamedSlot& named : namedSlots(*this)) {
    if (named.slot->isParameter()) gradients[named.path] = named.slot->gradient->tensor;
  }
  return gradients;
}

TensorMap Module::snapshot() const {
  tieAliasedParameters(*this);
  TensorMap state;
  for (const NamedSlot& named : namedSlots(*this)) state[named.path] = named.value().clone();
  return state;
}

void Module::loadStateDict(const TensorMap& state) {
  const TensorMap own = stateDict();
  std::string problems;
  for (const auto& [path, tensor] : own) {
    const auto given = state.find(path);
    if (given == state.end() || !given->second.defined()) {
      problems += message("\n  missing: ", path, " ", tensor.sizes());
    } else if (given->second.sizes() != tensor.sizes()) {
      problems +=
          message("\n  ", path, " must have the shape ", tensor.sizes(), ", but it has ", given->second.sizes());
    } else if (isFloating(given->second.dtype()) != isFloating(tensor.dtype())) {
      problems += message("\n  ", path, " must be ", tensor.dtype(), ", but it is ", given->second.dtype());
    }
  }
  for (const auto& [path, tensor] : state) {
    if (!own.contains(path)) problems += message("\n  unexpected: ", path);
  }
  if (problems.empty()) problems = conflictsOfTied(own, state);
  require(problems.empty(), "the state dict does not fit the module:", problems);

  // A source may be another of this module's tensors, which an earlier copy would overwrite.
  std::set<const Storage*> storages;
  for (const auto& [path, tensor] : own) storages.insert(&TensorAccess::storage(tensor));
  TensorMap sources = state;
  for (auto& [path, source] : sources) {
    if (!source.isSetTo(own.at(path)) && storages.contains(&TensorAccess::storage(source))) source = source.clone();
  }
  for (const DistinctParameter& parameter : distinctParameters(*this)) noteUpdate(parameter);
  noteLoading(*this);
  for (const auto& [path, tensor] : own) tensor.copy(sources[path]);
}

std::pair<std::vector<Tensor>, std::vector<Tensor>> Module::parameters() {
  tieAliasedParameters(*this);
  std::pair<std::vector<Tensor>, std::vector<Tensor>> lists;
  for (const DistinctParameter& parameter : distinctParameters(*this)) {
    lists.first.push_back(parameter.value->tensor);
    lists.second.push_back(parameter.gradient->tensor);
  }
  return lists;
}

std::pair<Tensor, Tensor> Module::getParameters() {
  tieAliasedParameters(*this);
  std::vector<Binding*> values;
  std::vector<Binding*> gradients;
  std::map<Binding*, Binding*> seen;
  for (const NamedSlot& named : namedSlots(*this)) {
    if (!named.slot->isParameter()) continue;
    restoreGradients(*named.module);
    const auto [entry, isNew] = seen.emplace(named.slot->value.get(), named.slot->gradient.get());
    require(entry->second == named.slot->gradient.get(), "getParameters: ", named.path,
            " has two gradients, since a module and its replica are both inside");
    if (!isNew) continue;
    values.push_back(entry->first);
    gradients.push_back(entry->second);
    const Tensor& first = values.front()->tensor;
    require(named.value().dtype() == first.dtype() && named.value().device() == first.device(),
            "getParameters: ", named.path, " is ", named.value().dtype(), " on ", named.value().device(),
            ", but others are ", first.dtype(), " on ", first.device());
  }
  if (values.empty()) return {empty({0}), empty({0})};
  const std::lock_guard lock(bindingMutex());
  for (const std::vector<Binding*>* bindings : {&values, &gradients}) {
    if (!liesInOneVector(*bindings)) requireMovable(*bindings, coreOf(*this));
  }
  return {flatten(values, coreOf(*this)), flatten(gradients, coreOf(*this))};
}

void Module::share(Module& source, const std::vector<std::string>& names) {
  tieAliasedParameters(source);
  tieAliasedParameters(*this);
  std::map<std::string, Slot> offered;
  for (const NamedSlot& named : namedSlots(source)) offered[named.path] = *named.slot;

  std::vector<NamedSlot> chosen = namedSlots(*this);
  for (const std::string& name : names) {
    // Torch7's habit is to name the bias whether or not there is one.
    require(name == "bias" || name == "gradBias" ||
                std::any_of(chosen.begin(), chosen.end(), [&](const NamedSlot& named) { return isNamed(named, name); }),
            "share: ", label(), " has no parameter or buffer \"", name, "\"");
  }
  std::erase_if(chosen, [&](const NamedSlot& named) {
    return !names.empty() &&
           std::none_of(names.begin(), names.end(), [&](const auto& name) { return isNamed(named, name); });
  });
  for (const NamedSlot& named : chosen) {
    const auto other = offered.find(named.path);
    require(other != offered.end() && other->second.isParameter() == named.slot->isParameter(),
            "share: ", source.label(), " has no ", named.path);
    const Shape& own = named.value().sizes();
    const Shape& theirs = other->second.value->tensor.sizes();
    require(
        own == theirs, "share: ", named.path, " has the shape ", own, " here, but ", theirs, " in ", source.label(),
        own.rank() == 2 && theirs == Shape{own[1], own[0]} ? ". TransposedLinear can share a Linear's weight." : "");
  }
  for (const NamedSlot& named : chosen) {
    moveBinding(*named.module, named.slot->value, offered[named.path].value);
    moveBinding(*named.module, named.slot->gradient, offered[named.path].gradient);
  }
}

}  // namespace wick::nn
