#include "module/checks.h"
#include "module/passes.h"
#include "module/substitutes.h"
#include "module/values.h"

#include <wick/nn/decorators.h>

namespace wick::nn {
namespace {

ParameterMembers weightOf(const Module& module) {
  const ParameterMembers weight = parameterAt(module, "weight");
  if (weight.value == nullptr) fail("WeightNorm needs a module with a weight, not ", module.label());
  return weight;
}

/// They broadcast to `v`.
Tensor sliceNorms(const Tensor& v, int64_t dim) {
  Shape sizes = v.sizes();
  for (int64_t d = 0; d < v.dim(); ++d) sizes[d] = d == v.wrapDim(dim) ? sizes[d] : 1;
  const Tensor norms = sqrt(sumProductTo(v, v, sizes));
  return norms + (norms == 0);
}

}  // namespace

void MapTable::declare(Fields& f) {
  Container::declare(f);
  f.scratch("passes", passes_);
}

Value MapTable::updateOutput(const Value& input) {
  passes_.clear();
  const SideInputsPtr given = sideInputsOf(*this);
  Table outputs;
  for (const Value& entry : input.table()) {
    SideInputsPtr side = given;
    outputs.push_back(forwardBeside(module(), entry, side));
    passes_.push_back(module().takePass());
    if (side != given) setSideInputs(*this, nullptr);
  }
  return outputs;
}

Value MapTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(passes_.size() == input.size());
  Table gradients;
  for (size_t i = 0; i < input.size(); ++i) {
    const Value gradient = passes_[i].backward(gradOutput[i], pass);
    gradients.push_back(gradient.defined() || !pass.gradInput ? gradient : zeroGradientFor(input[i]));
  }
  return gradients;
}

void Bottle::declare(Fields& f) {
  f.option("nInputDim", nInputDim);
  Container::declare(f);
}

Value Bottle::updateOutput(const Value& input) {
  requirePositive("Bottle", "nInputDim", nInputDim);
  const Tensor& x = input.tensor();
  if (x.dim() <= nInputDim) return module().forward(x);
  Shape leading(std::span(x.sizes().begin(), x.sizes().end() - nInputDim + 1));
  Shape merged(std::span(x.sizes().end() - nInputDim, x.sizes().end()));
  merged[0] = leading.nElement();
  const Tensor y = module().forward(x.reshape(merged));
  require(y.dim() > 0 && y.size(0) == merged[0], "its module must keep dimension 0 of ", merged, ", but it gives ",
          y.sizes());
  for (int64_t d = 1; d < y.dim(); ++d) leading.push_back(y.size(d));
  return y.view(leading);
}

Value Bottle::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  if (input.tensor().dim() <= nInputDim) return module().backwardThrough(gradOutput, pass);
  const Value gradient = module().backwardThrough(gradOutput.tensor().reshape(outputOfOwnPass(module()).sizes()), pass);
  return gradient.defined() ? gradient.tensor().reshape(input.sizes()) : Tensor();
}

void WeightNorm::declare(Fields& f) {
  f.option("outputDim", outputDim);
  Container::declare(f);
  if (!g.defined() && size() == 1) makeGain();  // `build` has just given it its module
  f.parameter("g", g, gradG);
  f.scratch("norms", norms_);
  f.scratch("pass", pass_);
}

void WeightNorm::makeGain() {
  g = sliceNorms(*weightOf(module()).value, outputDim).view({-1});
  gradG = zerosLike(g);
}

void WeightNorm::reset() {
  module().reset();
  g.copy(sliceNorms(*weightOf(module()).value, outputDim).view({-1}));
}

Value WeightNorm::updateOutput(const Value& input) {
  const Tensor v = *weightOf(module()).value;
  norms_ = sliceNorms(v, outputDim);
  const ParameterSubstitute weight{"weight", v * (g.view(norms_.sizes()) / norms_)};
  pass_ = {};
  SideInputsPtr side = sideInputsOf(*this);
  Value output = forwardBeside(module(), input, side, nullptr, {&weight, 1});
  setSideInputs(*this, side);
  pass_ = module().takePass();
  return output;
}

Value WeightNorm::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  requireSaved(pass_.defined());
  if (!pass.gradParameters) return pass_.backward(gradOutput, pass);
  const ParameterMembers v = weightOf(module());
  const Tensor gradWeight = zerosLike(*v.value);
  Value gradInput = pass_.backward(gradOutput, pass, {&gradWeight, 1});
  const Tensor along = sumProductTo(gradWeight, *v.value, norms_.sizes()) / norms_;
  if (isTrainable()) gradG += along.view(g.sizes());
  if (module().isTrainable())
    *v.gradient += (gradWeight - *v.value * (along / norms_)) * (g.view(norms_.sizes()) / norms_);
  return gradInput;
}

}  // namespace wick::nn
