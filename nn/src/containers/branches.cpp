#include "containers/children.h"
#include "containers/sequential.h"
#include "module/checks.h"
#include "module/outline.h"
#include "module/passes.h"
#include "module/values.h"

#include <wick/detail/bfloat16.h>
#include <wick/nn/branches.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace {

/// Views of `whole` with the shapes of `parts`: one after another along `dimension`, and centred in the others.
Value placesOf(const Value& parts, const Tensor& whole, int64_t dimension) {
  requireSaved(parts.isTable());
  int64_t start = 0;
  return mapTensors(parts, [&](const Tensor& part) {
    Tensor place = whole;
    for (int64_t d = 0; d < whole.dim(); ++d) {
      place = place.narrow(d, d == whole.wrapDim(dimension) ? start : (whole.size(d) - part.size(d)) / 2, part.size(d));
    }
    start += part.size(dimension);
    return place;
  });
}

Tensor residualSum(const Module& residual, const Tensor& change, const Value& input) {
  require(change.sizes() == input.sizes(), "its modules must keep the input's shape ", input.sizes(),
          ", but they give ", change.sizes());
  const Tensor fused = sumByShortcut(residual, change, input);
  return fused.defined() ? fused : change + input.tensor();
}

}  // namespace

void Concat::declare(Fields& f) {
  f.option("dimension", dimension);
  Container::declare(f);
  f.scratch("outputs", outputs_);
}

Value Concat::updateOutput(const Value& input) {
  outputs_ = forwardToAll(*this, input);
  return cat(tensorsOf(outputs_), dimension);
}

Value Concat::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromAll(*this, input, placesOf(outputs_, gradOutput, dimension), pass);
}

void DepthConcat::declare(Fields& f) {
  f.option("dimension", dimension);
  Container::declare(f);
  f.scratch("outputs", outputs_);
}

Value DepthConcat::updateOutput(const Value& input) {
  require(size() > 0, "there are no modules");
  outputs_ = forwardToAll(*this, input);
  const Tensor first = outputs_[0];
  Shape sizes = first.sizes();
  sizes[first.wrapDim(dimension)] = 0;
  for (const Tensor& part : tensorsOf(outputs_)) {
    if (part.dim() != first.dim() || part.dtype() != first.dtype())
      fail("the outputs must have one rank and dtype, but they are ", shapeOf(outputs_));
    for (int64_t d = 0; d < part.dim(); ++d)
      sizes[d] = d == first.wrapDim(dimension) ? sizes[d] + part.size(d) : std::max(sizes[d], part.size(d));
  }
  Tensor whole = zeros(sizes, first.dtype(), first.device());
  const Value places = placesOf(outputs_, whole, dimension);
  for (size_t i = 0; i < size(); ++i) places[i].tensor().copy(outputs_[i]);
  return whole;
}

Value DepthConcat::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromAll(*this, input, placesOf(outputs_, gradOutput, dimension), pass);
}

void Parallel::declare(Fields& f) {
  f.option("inputDimension", inputDimension);
  f.option("outputDimension", outputDimension);
  Container::declare(f);
  f.scratch("outputs", outputs_);
}

Value Parallel::updateOutput(const Value& input) {
  require(input.size(inputDimension) == static_cast<int64_t>(size()), "dimension ", inputDimension,
          " must have a slice for each of ", size(), " modules, but the input's shape is ", input.sizes());
  outputs_ = forwardToEach(*this, slicesOf(input, inputDimension));
  return cat(tensorsOf(outputs_), outputDimension);
}

Value Parallel::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  const Value slices =
      backwardFromEach(*this, slicesOf(input, inputDimension), placesOf(outputs_, gradOutput, outputDimension), pass);
  return pass.gradInput ? stackTable(slices, inputDimension) : Tensor();
}

InputForm Residual::inputForm() const {
  InputForm form = inputFormOfSequence(*this);
  form.onlyTensor = true;
  return form;
}

Value Residual::updateOutput(const Value& input) {
  const SideInputsPtr side = sideInputsOf(*this);
  const Tensor change = forwardInSequence(*this, input);
  setSideInputs(*this, side);
  return residualSum(*this, change, input);
}

Value Residual::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  const Value through = backwardInSequence(*this, gradOutput, pass);
  return pass.gradInput && through.defined() ? through.tensor() + gradOutput.tensor() : gradOutput.tensor();
}

FusesReLU* Residual::reluFusion() { return isStock(*this) ? this : nullptr; }

bool Residual::fusesNext(FusedEpilogue::Kind kind) const {
  return kind == FusedEpilogue::Kind::Clamp && sequenceFusesNext(*this, FusedEpilogue::Kind::AddAndClamp);
}

Value Residual::forwardWithReLU(const Value& input, FusedEpilogue& epilogue) {
  epilogue.declined = input.isTable();
  if (epilogue.declined) return updateOutput(input);
  const SideInputsPtr side = sideInputsOf(*this);
  FusedEpilogue inner{FusedEpilogue::Kind::AddAndClamp, epilogue.range, input.tensor()};
  const Tensor y = forwardInSequence(*this, input, &inner);
  setSideInputs(*this, side);
  epilogue.declined = inner.declined;
  return inner.declined ? residualSum(*this, y, input) : y;
}

Value Residual::backwardWithReLU(const Value& /*input*/, const Value& gradOutput, const Pass& pass,
                                 const ClampedRange& range) {
  const Value through = backwardInSequence(*this, gradOutput, pass);
  const Tensor around = gradAddendOf(*this, *get(size() - 1), gradOutput, range);
  return pass.gradInput && through.defined() ? through.tensor() + around : around;
}

Value Residual::unfusedOutput(const Value& input) const { return widened(get(size() - 1)->output()) + widened(input); }

}  // namespace wick::nn
