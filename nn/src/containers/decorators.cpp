#include "containers/children.h"
#include "module/checks.h"
#include "module/tree.h"
#include "module/values.h"

#include <wick/nn/decorators.h>

namespace wick::nn {
namespace {

/// The members that a module declares as its parameter "weight".
struct WeightMembers final : Fields {
  explicit WeightMembers(const Module& module) {
    slotsOf(module);
    ModuleAccess::declare(module, *this);
    if (value == nullptr || !value->defined()) fail("WeightNorm needs a module with a weight, not ", module.label());
  }
  void parameter(std::string_view name, Tensor& member, Tensor& itsGradient) override {
    if (name == "weight") std::tie(value, gradient) = std::pair(&member, &itsGradient);
  }

  Tensor* value = nullptr;
  Tensor* gradient = nullptr;
};

/// Gives a module another weight for one pass. Modules that share its parameters do not see that.
class StandIn {
 public:
  StandIn(const Module& module, const Tensor& weight, const Tensor& gradient)
      : core_(coreOf(module)),
        members_(module),
        value_(std::exchange(*members_.value, weight)),
        gradient_(*members_.gradient) {
    if (gradient.defined()) *members_.gradient = gradient;
    core_.standIns = true;
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    *members_.value = value_;
    *members_.gradient = gradient_;
    core_.standIns = false;
  }

 private:
  Core& core_;
  WeightMembers members_;
  Tensor value_, gradient_;
};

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
  passes_ = Value();
  Table outputs;
  Table passes;
  for (const Value& entry : input.table()) {
    outputs.push_back(module().forward(entry));
    passes.push_back(takePass(module()));
  }
  passes_ = std::move(passes);
  return outputs;
}

Value MapTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(passes_.isTable());
  Table gradients;
  for (size_t i = 0; i < input.size(); ++i) {
    restorePass(module(), passes_[i]);
    const Value gradient = backwardThrough(module(), gradOutput[i], pass);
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
  if (input.tensor().dim() <= nInputDim) return backwardThrough(module(), gradOutput, pass);
  const Value gradient = backwardThrough(module(), gradOutput.tensor().reshape(module().output().sizes()), pass);
  return gradient.defined() ? gradient.tensor().reshape(input.sizes()) : Tensor();
}

void WeightNorm::declare(Fields& f) {
  f.option("outputDim", outputDim);
  Container::declare(f);
  if (!g.defined() && size() == 1) makeGain();  // `build` has just given it its module
  f.parameter("g", g, gradG);
  f.scratch("norms", norms_);
  f.scratch("weight", weight_);
}

void WeightNorm::makeGain() {
  g = sliceNorms(*WeightMembers(module()).value, outputDim).view({-1});
  gradG = zerosLike(g);
}

void WeightNorm::reset() {
  module().reset();
  g.copy(sliceNorms(*WeightMembers(module()).value, outputDim).view({-1}));
}

Value WeightNorm::updateOutput(const Value& input) {
  const Tensor v = *WeightMembers(module()).value;
  norms_ = sliceNorms(v, outputDim);
  weight_ = v * (g.view(norms_.sizes()) / norms_);
  const StandIn standIn(module(), weight_, {});
  return module().forward(input);
}

Value WeightNorm::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  requireSaved(weight_.defined());
  const Tensor gradWeight = pass.gradParameters ? zerosLike(weight_) : Tensor();
  Value gradInput;
  {
    const StandIn standIn(module(), weight_, gradWeight);
    gradInput = backwardThrough(module(), gradOutput, pass);
  }
  if (!pass.gradParameters) return gradInput;
  const WeightMembers v(module());
  const Tensor along = sumProductTo(gradWeight, *v.value, norms_.sizes()) / norms_;
  if (isTrainable()) gradG += along.view(g.sizes());
  *v.gradient += (gradWeight - *v.value * (along / norms_)) * (g.view(norms_.sizes()) / norms_);
  return gradInput;
}

}  // namespace wick::nn
