#include "containers/children.h"
#include "containers/fusion.h"
#include "module/checks.h"
#include "module/registry.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/tensor/arithmetic.h>

namespace wick::nn {

Value forwardInSequence(const Container& container, const Value& input, Value& inputs) {
  inputs = Value();
  Table given;
  const bool keep = !isPredicting();
  if (keep) given.reserve(container.size());
  const bool mayFuse = !wantsEveryResult(container);
  Value current = input;
  for (size_t i = 0; i < container.size(); ++i) {
    const FusedPair pair(container, i);
    const bool fused = mayFuse && pair.worker != nullptr;
    Value next = fused ? pair.forward(current) : container.get(i)->forward(current);
    if (keep) given.push_back(std::move(current));
    if (keep && fused) given.push_back({});  // which tells the backward pass
    i += fused ? 1 : 0;
    current = std::move(next);
  }
  inputs = std::move(given);
  return current;
}

Value backwardInSequence(const Container& container, const Value& inputs, const Value& gradOutput, const Pass& pass) {
  requireSaved(inputs.isTable());
  // If the input's gradient is not wanted, nothing before the first trainable module is.
  size_t first = 0;
  while (!pass.gradInput && first < container.size() && !hasTrainableParameters(*container.get(first))) ++first;

  Value gradient = gradOutput;
  for (size_t i = container.size(); i > first && gradient.defined();) {
    const bool fused = !inputs[--i].defined();
    i -= fused ? 1 : 0;
    const Pass own{pass.gradInput || i > first, pass.gradParameters, pass.scale};
    Module& child = fused ? *FusedPair::ran(container, i).worker : *container.get(i);
    gradient = fused ? FusedPair::ran(container, i).backward(inputs[i], gradient, own)
                     : child.backward(inputs[i], gradient, own);
    if (i > 0) releaseGradInput(container, child);
  }
  return gradient;
}

Value forwardToAll(const Container& container, const Value& input) {
  Table outputs;
  outputs.reserve(container.size());
  for (size_t i = 0; i < container.size(); ++i) outputs.push_back(container.get(i)->forward(input));
  return outputs;
}

Value backwardFromAll(const Container& container, const Value& input, const Value& gradOutputs, const Pass& pass) {
  Value total;
  for (size_t i = 0; i < container.size(); ++i)
    total = addGradients(total, container.get(i)->backward(input, gradOutputs[i], pass));
  return total.defined() || !pass.gradInput ? total : zeroGradientFor(input);
}

Value forwardToEach(const Container& container, const Value& inputs) {
  requireTableOf(inputs, container.size(), "a table with an entry for each module");
  Table outputs;
  outputs.reserve(container.size());
  for (size_t i = 0; i < container.size(); ++i) outputs.push_back(container.get(i)->forward(inputs[i]));
  return outputs;
}

Value backwardFromEach(const Container& container, const Value& inputs, const Value& gradOutputs, const Pass& pass) {
  Table gradients;
  gradients.reserve(container.size());
  for (size_t i = 0; i < container.size(); ++i) {
    const Value gradient = container.get(i)->backward(inputs[i], gradOutputs[i], pass);
    gradients.push_back(gradient.defined() || !pass.gradInput ? gradient : zeroGradientFor(inputs[i]));
  }
  return gradients;
}

Value backwardThrough(Module& module, const Value& gradOutput, const Pass& pass) {
  return module.backward(coreOf(module).input, gradOutput, pass);
}

Value takePass(const Module& module) {
  Table pass;
  if (isPredicting()) return pass;
  forEachModule(module, [&](Module& part) {
    const Core& core = coreOf(part);
    pass.push_back(core.hasForward ? core.input : Value());
    pass.push_back(core.output);
    forEachScratch(part, [&](auto& member) { pass.push_back(std::exchange(member, {})); });
  });
  return pass;
}

void restorePass(const Module& module, const Value& pass) {
  size_t next = 0;
  forEachModule(module, [&](Module& part) {
    Core& core = coreOf(part);
    core.input = pass[next++];
    core.output = pass[next++];
    core.hasForward = core.input.defined();
    forEachScratch(part, [&](auto& member) { member = pass[next++]; });
  });
}

Value addGradients(const Value& a, const Value& b) {
  if (!a.defined() || !b.defined()) return a.defined() ? a : b;
  if (!a.isTable()) return a.tensor() + b.tensor();
  Table total;
  total.reserve(a.size());
  for (size_t i = 0; i < a.size(); ++i) total.push_back(addGradients(a[i], b[i]));
  return total;
}

void releaseGradInput(const Module& container, const Module& child) {
  Core& core = coreOf(child);
  if (!core.builtIn) core.builtIn = registry<Module>().isBuiltIn(typeid(child));
  if (coreOf(container).keepOutputs || core.keepOutputs || !*core.builtIn || !core.gradInput.defined()) return;
  core.gradInput = Value();
  core.gradInputReleased = true;
}

}  // namespace wick::nn
