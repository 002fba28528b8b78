#include "containers/children.h"
#include "module/checks.h"
#include "module/passes.h"
#include "module/side_inputs.h"
#include "module/values.h"

namespace wick::nn {

Value forwardToAll(const Container& container, const Value& input) {
  Table outputs;
  outputs.reserve(container.size());
  const SideInputsPtr given = sideInputsOf(container);
  SideInputsPtr brought;
  bool keptByAll = true;
  for (size_t i = 0; i < container.size(); ++i) {
    SideInputsPtr side = given;
    outputs.push_back(forwardBeside(*container.get(i), input, side));
    keptByAll = keptByAll && side == given;
    // Those from deeper in a table belong to one of several sequences, and not to the other outputs.
    if (cameIn(side, input) || (side != nullptr && container.size() == 1)) brought = side;
  }
  setSideInputs(container, keptByAll ? given : brought);
  return outputs;
}

Value backwardFromAll(const Container& container, const Value& input, const Value& gradOutputs, const Pass& pass) {
  Value total;
  for (size_t i = 0; i < container.size(); ++i)
    total = addGradients(total, container.get(i)->backwardThrough(gradOutputs[i], pass));
  return total.defined() || !pass.gradInput ? total : zeroGradientFor(input);
}

Value forwardToEach(const Container& container, const Value& inputs) {
  requireTableOf(inputs, container.size(), "a table with an entry for each module");
  Table outputs;
  outputs.reserve(container.size());
  const SideInputsPtr given = sideInputsOf(container);
  for (size_t i = 0; i < container.size(); ++i) {
    SideInputsPtr side = given;
    outputs.push_back(forwardBeside(*container.get(i), inputs[i], side));
    if (side != given) setSideInputs(container, nullptr);
  }
  return outputs;
}

Value backwardFromEach(const Container& container, const Value& inputs, const Value& gradOutputs, const Pass& pass) {
  Table gradients;
  gradients.reserve(container.size());
  for (size_t i = 0; i < container.size(); ++i) {
    const Value gradient = container.get(i)->backwardThrough(gradOutputs[i], pass);
    gradients.push_back(gradient.defined() || !pass.gradInput ? gradient : zeroGradientFor(inputs[i]));
  }
  return gradients;
}

void releaseGradInput(const Module& container, const Module& child) {
  Core& core = coreOf(child);
  if (coreOf(container).keepOutputs || core.keepOutputs || !isStock(child) || !core.gradInput.defined()) return;
  core.gradInput.reset();
  core.gradInputReleased = true;
}

}  // namespace wick::nn
