#include "containers/sequential.h"

#include "containers/children.h"
#include "module/observer.h"
#include "module/passes.h"
#include "module/tree.h"

#include <wick/kernels/activation.h>
#include <wick/nn/sequential.h>

namespace wick::nn {
namespace {

/// Fusing a module hides its output, and makes its input's gradient part of another's.
bool mayBeFused(const Module& module) { return !coreOf(module).keepOutputs && coreOf(module).needsGradInput; }

/// Whether module `i` gives a table, and can take over the sum of it that comes next.
bool mayFuseSumAfter(const Container& container, size_t i) {
  Module& sum = *container.get(i + 1);
  return sum.isPlainSum() && mayBeFused(sum) && mayFuseNext(*container.get(i), FusedEpilogue::Kind::SumAndClamp);
}

bool endsInFusableSum(const Container& container) {
  return container.size() >= 2 && mayFuseSumAfter(container, container.size() - 2);
}

/// Runs module `i`, and with it as many of those after it and before `end` as fuse with it. Returns how many ran.
size_t forwardFused(const Container& container, size_t i, size_t end, Value& x, SideInputsPtr& side) {
  Module& module = *container.get(i);
  Module& next = *container.get(i + 1);
  if (module.reluFusion() != nullptr) {
    const bool sums = i + 2 < end && mayFuseSumAfter(container, i);
    Module& clamp = sums ? *container.get(i + 2) : next;
    const std::optional<ClampedRange> range = clamp.plainClamp();
    if (range && mayBeFused(clamp) && (sums || mayFuseNext(module, FusedEpilogue::Kind::Clamp))) {
      FusedEpilogue epilogue{sums ? FusedEpilogue::Kind::SumAndClamp : FusedEpilogue::Kind::Clamp, *range};
      x = forwardBeside(module, x, side, &epilogue);
      if (epilogue.declined) return 1;
      if (sums) notePassOfFusedSum(next, module);
      notePassOfFusedReLU(clamp, x);
      return sums ? 3 : 2;
    }
  } else if (module.isPlainReLU() && mayBeFused(module) && mayBeFused(next) && next.reluFusion() != nullptr &&
             next.reluFusion()->fusesPreviousReLU()) {
    FusedEpilogue relu;
    notePassOfFusedReLU(module, {});
    x = forwardBeside(next, x, side, &relu);
    return 2;
  }
  x = forwardBeside(module, x, side);
  return 1;
}

/// Runs the last two modules, of which the second is a sum.
Value forwardWithSum(const Container& container, const Value& input, SideInputsPtr& side, FusedEpilogue& epilogue) {
  Module& table = *container.get(container.size() - 2);
  Module& sum = *container.get(container.size() - 1);
  FusedEpilogue inner{FusedEpilogue::Kind::SumAndClamp, epilogue.range};
  Value x = forwardBeside(table, input, side, &inner);
  epilogue.declined = inner.declined;
  if (inner.declined) return forwardBeside(sum, x, side);
  notePassOfFusedSum(sum, table);
  return x;
}

}  // namespace

bool mayFuseNext(Module& module, FusedEpilogue::Kind kind) {
  const FusesReLU* fusion = module.reluFusion();
  return fusion != nullptr && mayBeFused(module) && fusion->fusesNext(kind);
}

bool sequenceFusesNext(const Container& container, FusedEpilogue::Kind kind) {
  return container.size() > 0 && (mayFuseNext(*container.get(container.size() - 1), kind) ||
                                  (kind == FusedEpilogue::Kind::Clamp && endsInFusableSum(container)));
}

Tensor gradAddendOf(const Module& container, Module& adder, const Tensor& gradOutput, const ClampedRange& range) {
  FusesReLU* fusion = adder.reluFusion();
  if (Tensor gradient = fusion != nullptr ? fusion->takeGradAddend() : Tensor(); gradient.defined()) return gradient;
  return kernels::activateBackward(gradOutput, coreOf(container).pass.output,
                                   {kernels::Curve::Kind::HardTanh, range.low, range.high});
}

Value forwardInSequence(const Container& container, const Value& input, FusedEpilogue* epilogue) {
  const bool fuses = !coreOf(container).keepOutputs && !PassObserver::anyWantsEveryLayer();
  const bool sums = epilogue != nullptr && endsInFusableSum(container);
  const size_t end = container.size() - (sums ? 2 : epilogue != nullptr ? 1 : 0);
  SideInputsPtr side = sideInputsOf(container);
  Value x = input;
  for (size_t i = 0; i < end;) {
    if (fuses && i + 1 < end) {
      i += forwardFused(container, i, end, x, side);
    } else {
      x = forwardBeside(*container.get(i++), x, side);
    }
  }
  if (epilogue != nullptr)
    x = sums ? forwardWithSum(container, x, side, *epilogue) : forwardBeside(*container.get(end), x, side, epilogue);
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

bool Sequential::fusesNext(FusedEpilogue::Kind kind) const { return sequenceFusesNext(*this, kind); }

Value Sequential::forwardWithReLU(const Value& input, FusedEpilogue& epilogue) {
  return forwardInSequence(*this, input, &epilogue);
}

Value Sequential::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                                   const ClampedRange& /*range*/) {
  return backpropagate(input, gradOutput, pass);
}

Tensor Sequential::takeGradAddend() {
  FusesReLU* last = size() > 0 ? get(size() - 1)->reluFusion() : nullptr;
  return last != nullptr ? last->takeGradAddend() : Tensor();
}

Value Sequential::unfusedOutput(const Value& /*input*/) const { return get(size() - 1)->output(); }

}  // namespace wick::nn
