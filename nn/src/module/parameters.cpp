// What a module does with all its parameters and buffers together.
#include "module/tree.h"

#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {
namespace {

/// Applies `convert` to every parameter, gradient, buffer and state. Nothing is rebound until all are converted.
template <class Convert>
void convertAll(Module& root, const Convert& convert) {
  const std::lock_guard lock(cellMutex());
  std::map<Cell*, Tensor> cells;
  for (const NamedSlot& named : namedSlots(root)) {
    const CellPtr& value = named.slot->value;
    if (cells.contains(value.get())) continue;
    cells[value.get()] = convert(value->tensor);
    // A replica shares the value but has a gradient of its own, which must stay like it.
    for (const Core* owner : value->owners) {
      for (const Slot& slot : owner->slots) {
        if (slot.value != value || slot.gradient == nullptr || cells.contains(slot.gradient.get())) continue;
        cells[slot.gradient.get()] = convert(slot.gradient->tensor);
      }
    }
  }
  std::vector<std::pair<Tensor*, Tensor>> states;
  forEachModule(root, [&](Module& module) {
    forEachState(module, [&](Tensor& state) { states.emplace_back(&state, state.defined() ? convert(state) : state); });
  });

  for (const auto& [cell, tensor] : cells) rebind(*cell, tensor);
  for (const auto& [state, tensor] : states) *state = tensor;
  forEachModule(root, dropResults);
}

/// One vector that holds the cells' tensors in order: the one that already does, or a new one.
Tensor flatten(const std::vector<Cell*>& cells) {
  const Tensor& first = cells.front()->tensor;
  int64_t total = 0;
  bool flat = true;
  for (const Cell* cell : cells) {
    flat = flat && cell->tensor.sharesStorage(first) && cell->tensor.storageOffset() == first.storageOffset() + total;
    total += cell->tensor.nElement();
  }
  if (flat) return first.asStrided({total}, {1}, first.storageOffset());

  Tensor vector = empty({total}, first.dtype(), first.device());
  int64_t start = 0;
  for (Cell* cell : cells) {
    const int64_t count = cell->tensor.nElement();
    rebind(*cell, vector.narrow(0, start, count).view(cell->tensor.sizes()).copy(cell->tensor));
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
  forEachModule(*this, [](Module& module) {
    for (const Slot& slot : slotsOf(module)) {
      if (slot.isParameter()) slot.gradient->tensor.zero();
    }
  });
}

void Module::updateParameters(double learningRate) {
  for (const DistinctParameter& parameter : distinctParameters(*this)) {
    if (parameter.trainable) parameter.value->tensor.add(parameter.gradient->tensor, -learningRate);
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
  TensorMap state;
  for (const NamedSlot& named : namedSlots(*this)) state[named.path] = named.value();
  return state;
}

TensorMap Module::gradDict() {
  TensorMap gradients;
  for (const NamedSlot& named : namedSlots(*this)) {
    if (named.slot->isParameter()) gradients[named.path] = named.slot->gradient->tensor;
  }
  return gradients;
}

TensorMap Module::snapshot() const {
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
  require(problems.empty(), "the state dict does not fit the module:", problems);

  // A source may be another of this module's tensors, which an earlier copy would overwrite.
  TensorMap sources = state;
  for (auto& named : sources) {
    const auto shares = [&](const auto& entry) { return entry.second.sharesStorage(named.second); };
    if (!named.second.isSetTo(own.at(named.first)) && std::any_of(own.begin(), own.end(), shares))
      named.second = named.second.clone();
  }
  for (const auto& [path, tensor] : own) tensor.copy(sources[path]);
}

std::pair<std::vector<Tensor>, std::vector<Tensor>> Module::parameters() {
  namedSlots(*this);
  std::pair<std::vector<Tensor>, std::vector<Tensor>> lists;
  for (const DistinctParameter& parameter : distinctParameters(*this)) {
    lists.first.push_back(parameter.value->tensor);
    lists.second.push_back(parameter.gradient->tensor);
  }
  return lists;
}

std::pair<Tensor, Tensor> Module::getParameters() {
  std::vector<Cell*> values;
  std::vector<Cell*> gradients;
  std::map<Cell*, Cell*> seen;
  for (const NamedSlot& named : namedSlots(*this)) {
    if (!named.slot->isParameter()) continue;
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
  return {flatten(values), flatten(gradients)};
}

void Module::share(Module& source, const std::vector<std::string>& names) {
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
