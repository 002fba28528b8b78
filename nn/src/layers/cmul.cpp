#include "layers/pairing.h"

#include <wick/nn/cmul.h>

namespace wick::nn {

CMul::CMul(const Shape& size) : size(checkedSize("CMul", size)) { makeParameters(size, {}, size.nElement()); }

void CMul::declare(Fields& f) {
  f.option("size", size);
  // A subclass declares its constructor's other arguments next.
  if (typeid(*this) == typeid(CMul)) f.option("expandFirst", expandFirst);
  f.parameter("weight", weight, gradWeight);
}

std::string CMul::label() const {
  return typeid(*this) == typeid(CMul) && !expandFirst ? message(typeName(), "(size=", size, ")") : Module::label();
}

Value CMul::updateOutput(const Value& input) {
  requireLike(input, weight);
  return input.tensor() * shapedFor(weight, input, expandFirst);
}

Value CMul::updateGradInput(const Value& input, const Value& gradOutput) {
  return needsGradInput() ? gradOutput.tensor() * shapedFor(weight, input, expandFirst) : Tensor();
}

void CMul::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor gradient = shapedFor(gradWeight, input, expandFirst);
  gradient.add(sumProductTo(input, gradOutput, gradient.sizes()), scale);
}

}  // namespace wick::nn
