#include "containers/sequential.h"

#include "containers/children.h"
#include "module/observer.h"
#include "module/passes.h"
#include "module/tree.h"

#include <wick/nn/sequential.h>

namespace wick::nn {
namespace {

/// Fusing a module hides its output, and makes its input's gradient part of another's.
bool mayBeFused(const Module& module) { return !coreOf(module).keepOutputs && coreOf(module).needsGradInput; }

/// Null unless `worker` can take over `relu`, which comes after it or before it.
FusesReLU* fusionOf(Module& worker, const Module& relu, bool reluIsNext) {
  FusesReLU* fusion = relu.isPlainReLU() && mayBeFused(relu) && mayBeFused(worker) ? worker.reluFusion() : nullptr;
  return fusion != nullptr && (reluIsNext ? fusion->fusesNextReLU() : fusion->fusesPreviousReLU()) ? fusion : nullptr;
}

}  // namespace

Value forwardInSequence(const Container& container, const Value& input, FusesReLU* lastFusion) {
  const bool fuses = !coreOf(container).keepOutputs && !PassObserver::anyWantsEveryLayer();
  const size_t pairsEnd = container.size() - (lastFusion != nullptr ? 1 : 0);
  SideInputsPtr side = sideInputsOf(container);
  Value x = input;
  for (size_t i = 0; i < container.size(); ++i) {
    Module& module = *container.get(i);
    Module* next = fuses && i + 1 < pairsEnd ? container.get(i + 1).get() : nullptr;
    if (FusesReLU* fusion = next != nullptr ? fusionOf(module, *next, true) : nullptr) {
      x = forwardBeside(module, x, side, fusion);
      notePassOfFusedReLU(*next, x);
      ++i;
    } else if ((fusion = next != nullptr ? fusionOf(*next, module, false) : nullptr) != nullptr) {
      notePassOfFusedReLU(module, {});
      x = forwardBeside(*next, x, side, fusion);
      ++i;
    } else {
      x = forwardBeside(module, x, side, i == pairsEnd ? lastFusion : nullptr);
    }
  }
  setSideInputs(container, std::move(side));
  return x;
}

Value backwardInSequence(const Container& container, const Value& gradOutput, const Pass& pass) {
  // If the input's gradient is not wanted, nothing before the first trainable module is.
  size_t first = 0;
  while (!pass.gradInput && first < container.size() && !hasTrainableParameters(*container.get(first))) ++first;

  Value gradient = gradOutput;
  for (size_t i = container.size(); i-- > first && gradient.defined();) {
    Module& module = *container.get(i);
    gradient = module.backwardThrough(gradient, i > first ? pass.withGradInput() : pass);
    if (i > 0) releaseGradInput(container, module);
  }
  return gradient;
}

InputForm inputFormOfSequence(const Container& container) {
  bool indices = false;
  for (size_t i = 0; i < container.size(); ++i) {
    const InputForm form = container.get(i)->inputForm();
    if (form.anyShape) continue;
    if (!indices && form.indices && form.sizes.empty()) {
      indices = true;  // the layer after the lookup says whether time comes first
    } else if (!indices) {
      return {.sizes = form.sizes, .indices = form.indices};
    } else {
      const bool timeFirst = !form.sizes.empty() && form.sizes[0] == InputForm::kTime;
      return {.sizes = timeFirst ? Shape{InputForm::kTime, InputForm::kBatch} : Shape(), .indices = true};
    }
  }
  return {.indices = indices, .anyShape = !indices};
}

Value Sequential::updateOutput(const Value& input) { return forwardInSequence(*this, input); }

Value Sequential::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  return backwardInSequence(*this, gradOutput, pass);
}

InputForm Sequential::inputForm() const { return inputFormOfSequence(*this); }

FusesReLU* Sequential::reluFusion() { return isStock(*this) ? this : nullptr; }

bool Sequential::fusesNextReLU() const {
  Module* last = size() > 0 ? get(size() - 1).get() : nullptr;
  return last != nullptr && mayBeFused(*last) && last->reluFusion() != nullptr && last->reluFusion()->fusesNextReLU();
}

Value Sequential::forwardWithReLU(const Value& input) {
  return forwardInSequence(*this, input, get(size() - 1)->reluFusion());
}

Value Sequential::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backpropagate(input, gradOutput, pass);
}

}  // namespace wick::nn
