#include "model/restore.h"

#include "model/description.h"
#include "module/tied_values.h"
#include "module/tree.h"

#include <wick/tensor/factories.h>

#include <algorithm>
#include <set>

namespace wick::nn {
namespace {

using wick::detail::PlaceholderScope;
using wick::detail::StoredTensor;
using wick::detail::StoredTensors;

uint64_t elementsIn(const StoredTensors& state) {
  uint64_t elements = 0;
  for (const auto& [path, stored] : state) elements += stored.sizes.nElement();
  return elements;
}

bool fitsSlot(const StoredTensor& stored, const Tensor& own) {
  return stored.sizes == own.sizes() && isFloating(stored.dtype) == isFloating(own.dtype());
}

void reshapeToFit(const std::vector<NamedSlot>& slots, StoredTensors& state) {
  for (const NamedSlot& named : slots) {
    const auto found = state.find(named.path);
    const Shape sizes = named.value().sizes();
    if (found == state.end() || found->second.sizes.nElement() != sizes.nElement()) continue;
    found->second = {sizes, found->second.dtype, [read = found->second.read, sizes] { return read().reshape(sizes); }};
  }
}

/// Lets loadStateDict list all that is wrong, from zeros of the right shapes.
void requireFit(Module& module, const std::vector<NamedSlot>& slots, const StoredTensors& state) {
  const auto fits = [&](const NamedSlot& named) {
    return state.contains(named.path) && fitsSlot(state.at(named.path), named.value());
  };
  if (slots.size() == state.size() && std::all_of(slots.begin(), slots.end(), fits)) return;
  TensorMap shapes;
  for (const auto& [path, stored] : state) shapes[path] = zeros({}, stored.dtype).expand(stored.sizes);
  module.loadStateDict(shapes);
  fail("its tensors do not fit its description");
}

/// A constructor may tie tensors that were apart when the module was saved.
void untie(const std::vector<NamedSlot>& slots) {
  std::set<const Binding*> seen;
  for (const NamedSlot& named : slots) {
    if (seen.insert(named.slot->value.get()).second) continue;
    for (BindingPtr* link : {&named.slot->value, &named.slot->gradient}) {
      if (*link == nullptr) continue;
      const auto own = std::make_shared<Binding>();
      own->tensor = zerosLike((*link)->tensor);
      moveBinding(*named.module, *link, own);
    }
  }
}

void restoreTies(const std::vector<NamedSlot>& slots, const std::map<std::string, std::string>& ties) {
  std::map<std::string, NamedSlot> byPath;
  for (const NamedSlot& named : slots) byPath[named.path] = named;
  for (const auto& [path, firstPath] : ties) {
    const auto tied = byPath.find(path);
    const auto first = byPath.find(firstPath);
    require(tied != byPath.end() && first != byPath.end() &&
                tied->second.value().sizes() == first->second.value().sizes() &&
                isFloating(tied->second.value().dtype()) == isFloating(first->second.value().dtype()) &&
                tied->second.slot->isParameter() == first->second.slot->isParameter(),
            "it ties ", path, " to ", firstPath, ", and they do not match");
    moveBinding(*tied->second.module, tied->second.slot->value, first->second.slot->value);
    moveBinding(*tied->second.module, tied->second.slot->gradient, first->second.slot->gradient);
  }
}

}  // namespace

ModulePtr restore(StoredModel model) {
  ModulePtr module;
  std::vector<NamedSlot> slots;
  std::map<Binding*, std::string> sources;  // the path that each is read from
  {
    const PlaceholderScope scope(budgetFor(model.state.size(), elementsIn(model.state)));
    module = buildModule(parseDescription(model.description), TypeNames::Full);
    tieAliasedParameters(*module);
    slots = namedSlots(*module);
    if (model.reshapes) reshapeToFit(slots, model.state);
    requireFit(*module, slots, model.state);
    untie(slots);
    restoreTies(slots, model.ties);
    for (const NamedSlot& named : slots) {
      const StoredTensor& stored = model.state.at(named.path);
      if (!sources.emplace(named.slot->value.get(), named.path).second || !named.slot->isParameter()) continue;
      Binding& gradient = *named.slot->gradient;
      if (gradient.tensor.dtype() != stored.dtype) rebind(gradient, zeros(stored.sizes, stored.dtype));
    }
    // A constructor may have written to its placeholders, so all go before the first tensor comes.
    for (const auto& [binding, path] : sources)
      rebind(*binding, zeros({}, model.state.at(path).dtype).expand(model.state.at(path).sizes));
  }
  for (const auto& [binding, path] : sources) rebind(*binding, model.state.at(path).read());
  for (const NamedSlot& named : slots) {
    const std::string& first = sources.at(named.slot->value.get());
    if (first == named.path) continue;
    const std::string problems =
        conflictsOfTied({{first, named.value()}, {named.path, named.value()}},
                        {{first, named.value()}, {named.path, model.state.at(named.path).read()}});
    require(problems.empty(), "its tensors do not fit its ties:", problems);
  }
  module->evaluate();
  return module;
}

}  // namespace wick::nn
