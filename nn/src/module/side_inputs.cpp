#include "module/side_inputs.h"

#include "module/tree.h"
#include "module/values.h"

namespace wick::nn {
namespace {

using Side = InputForm::Side;

bool isIntegers(const Value& value) {
  return !value.isTable() && value.defined() && !isFloating(value.tensor().dtype());
}

/// How many entries after the first are side inputs.
size_t countSideInputs(const InputForm& form, const Value& input, const Module& root) {
  if (!input.isTable() || input.size() < 2 || input[0].isTable() || !input[0].defined() || input[0].tensor().dim() < 2)
    return 0;
  switch (form.side) {
    case Side::Lengths: return isIntegers(input[1]) ? 1 : 0;
    case Side::Mask: return input.size() == 2 ? 1 : 0;
    case Side::Memory: return input.size() - 1;
    case Side::None: break;
  }
  if (!form.onlyTensor || input.size() != 2 || !isIntegers(input[1])) return 0;
  // If no layer would take them, the table is a mistake, which this layer reports.
  bool anyTakes = false;
  forEachModule(root, [&](Module& module) { anyTakes = anyTakes || module.inputForm().side != Side::None; });
  return anyTakes ? 1 : 0;
}

}  // namespace

bool SideInputs::applyTo(const Value& value) const {
  bool any = false;
  forEachTensor(value, [&](const Tensor& x) {
    any =
        any || (x.defined() && x.dim() >= (isFloating(x.dtype()) ? 3 : 2) && x.size(0) == rows && x.size(1) == columns);
  });
  return any;
}

SideUse meetSideInputs(const Module& module, const Module& root, const Value& input, SideInputsPtr& side) {
  if (side != nullptr && !side->applyTo(input)) side = nullptr;
  if (side == nullptr && !input.isTable()) return {};
  const InputForm form = module.inputForm();
  SideUse use;
  if (const size_t count = countSideInputs(form, input, root); count > 0) {
    Table entries;
    for (size_t i = 1; i <= count; ++i) entries.push_back(input[i]);
    side = std::allocate_shared<SideInputs>(wick::detail::CachedAllocator<SideInputs>(),
                                            SideInputs{form.side, entries, input[0].size(0), input[0].size(1)});
    use = {side, form.side == Side::None ? SideUse::Way::LedAround : SideUse::Way::Brought};
  } else if (side != nullptr && !input.isTable() && form.side != Side::None) {
    if (side->kind == Side::None && form.side != Side::Memory) side->kind = form.side;
    if (side->kind == form.side) use = {side, SideUse::Way::Received};
  }
  if (form.movesSteps) side = nullptr;
  return use;
}

bool cameIn(const SideInputsPtr& side, const Value& input) {
  return side != nullptr && input.isTable() && input.size() > 1 &&
         allPairs(input[1], side->entries[0], std::mem_fn(&Tensor::isSetTo));
}

Value SideUse::layerInput(const Value& input) const {
  if (way != Way::Received) return way == Way::Brought ? input : input[0];
  Table all{input};
  for (const Value& entry : inputs->entries) all.push_back(entry);
  return all;
}

Value SideUse::callerGradient(const Value& gradient, uint64_t backwardNumber) const {
  if (!gradient.defined()) return gradient;
  if (way == Way::LedAround) return Table{gradient, zeroGradientFor(inputs->entries[0])};
  Value& later = inputs->gradients;
  if (std::exchange(inputs->backwardNumber, backwardNumber) != backwardNumber) later = Value();
  if (way == Way::Received) {
    Table own;
    for (size_t i = 1; i < gradient.size(); ++i) own.push_back(gradient[i]);
    later = addGradients(later, own);
    return gradient[0];
  }
  Table total = gradient.table();
  for (size_t i = 0; later.defined() && i < later.size(); ++i) total[i + 1] = addGradients(total[i + 1], later[i]);
  later = Value();
  return total;
}

}  // namespace wick::nn
