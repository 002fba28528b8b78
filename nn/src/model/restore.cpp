#include "model/restore.h"

#include "module/tree.h"

#include <wick/nn/model.h>
#include <wick/tensor/factories.h>

namespace wick::nn {
namespace {

using wick::detail::PlaceholderScope;
using wick::detail::StoredTensor;
using wick::detail::StoredTensors;

/// Room for each element and its gradient in Float64, and for what a constructor makes besides.
PlaceholderScope::Budget budgetFor(const StoredTensors& state) {
  PlaceholderScope::Budget budget{uint64_t{256} << 20, 4096, "that is far more than the tensors in the file"};
  for (const auto& [path, stored] : state) {
    budget.bytes += 3 * sizeof(double) * stored.sizes.nElement();
    budget.tensors += 4;
  }
  return budget;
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

/// Lets loadStateDict list all that is wrong, from stand-ins of the right shapes.
void requireFit(Module& module, const std::vector<NamedSlot>& slots, const StoredTensors& state) {
  const auto fits = [&](const NamedSlot& named) {
    return state.contains(named.path) && fitsSlot(state.at(named.path), named.value());
  };
  if (slots.size() == state.size() && std::all_of(slots.begin(), slots.end(), fits)) return;
  TensorMap standIns;
  for (const auto& [path, stored] : state) standIns[path] = zeros({}, stored.dtype).expand(stored.sizes);
  module.loadStateDict(standIns);
  fail("its tensors do not fit its description");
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
  std::map<Cell*, const StoredTensor*> sources;
  {
    const PlaceholderScope scope(budgetFor(model.state));
    module = build(model.description);
    const std::vector<NamedSlot> slots = namedSlots(*module);
    if (model.reshapes) reshapeToFit(slots, model.state);
    requireFit(*module, slots, model.state);
    restoreTies(slots, model.ties);
    for (const NamedSlot& named : slots) {
      const StoredTensor& stored = model.state.at(named.path);
      if (!sources.emplace(named.slot->value.get(), &stored).second || !named.slot->isParameter()) continue;
      Cell& gradient = *named.slot->gradient;
      if (gradient.tensor.dtype() != stored.dtype) rebind(gradient, zeros(stored.sizes, stored.dtype));
    }
    // A constructor may have written to its placeholders, so all go before the first tensor comes.
    for (const auto& [cell, stored] : sources) rebind(*cell, zeros({}, stored->dtype).expand(stored->sizes));
  }
  for (const auto& [cell, stored] : sources) rebind(*cell, stored->read());
  module->evaluate();
  return module;
}

}  // namespace wick::nn
