#include "module/checks.h"
#include "module/values.h"
#include "tape/expression.h"

#include <wick/nn/parameter.h>

namespace wick::nn {

Parameter::Parameter(const Shape& size, double value)
    : size(size.empty() ? size : checkedSize("Parameter", size)),
      value(value),
      weight(full(size, value)),
      gradWeight(zeros(size)) {}

void Parameter::startFrom(const Tensor& start) {
  require(start.defined() && isFloating(start.dtype()), "Parameter: the tensor must be defined and floating");
  weight = start.clone();
  gradWeight = zerosLike(start);
}

void Parameter::declare(Fields& f) {
  f.option("size", size);
  f.option("value", value);
  f.parameter("weight", weight, gradWeight);
}

Value Parameter::updateOutput(const Value& /*input*/) { return weight.clone(); }

Value Parameter::updateGradInput(const Value& input, const Value& /*gradOutput*/) {
  return needsGradInput() ? zeroGradientFor(input) : Value();
}

void Parameter::accGradParameters(const Value& /*input*/, const Value& gradOutput, double scale) {
  gradWeight.add(gradOutput, scale);
}

void Parameter::expressOnTape(detail::Expression& e) const { e.output = e.parameter(weight); }

}  // namespace wick::nn
