#include "layers/pairing.h"
#include "module/core.h"

#include <wick/detail/gradients.h>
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

Value CMul::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  if (pass.gradParameters && isStock(*this)) {
    return kernels::multiplyBackward(shapedFor(gradWeight, input, expandFirst), input, gradOutput,
                                     shapedFor(weight, input, expandFirst), pass.scale, pass.gradInput);
  }
  Value gradInput = updateGradInput(input, gradOutput);
  if (pass.gradParameters) accGradParameters(input, gradOutput, pass.scale);
  return gradInput;
}

}  // namespace wick::nn
