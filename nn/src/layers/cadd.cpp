#include "layers/pairing.h"

#include <wick/detail/gradients.h>
#include <wick/nn/cadd.h>

#include <cmath>

namespace wick::nn {

CAdd::CAdd(const Shape& size) : size(checkedSize("CAdd", size)), bias(empty(size)), gradBias(zeros(size)) {
  CAdd::reset();
}

void CAdd::declare(Fields& f) {
  f.option("size", size);
  // A subclass declares its constructor's other arguments next.
  if (typeid(*this) == typeid(CAdd)) f.option("expandFirst", expandFirst);
  f.parameter("bias", bias, gradBias);
}

void CAdd::reset() {
  const double bound = 1 / std::sqrt(bias.nElement());
  fillUniform(bias, -bound, bound);
}

std::string CAdd::label() const {
  return typeid(*this) == typeid(CAdd) && !expandFirst ? message(typeName(), "(size=", size, ")") : Module::label();
}

Value CAdd::updateOutput(const Value& input) {
  requireLike(input, bias);
  return input.tensor() + shapedFor(bias, input, expandFirst);
}

void CAdd::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor gradient = shapedFor(gradBias, input, expandFirst);
  kernels::addSumTo(gradient, gradOutput, scale);
}

void Add::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("scalar", scalar);
  f.parameter("bias", bias, gradBias);
}

}  // namespace wick::nn
