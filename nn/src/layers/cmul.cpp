#include "module/checks.h"

#include <wick/nn/cmul.h>
#include <wick/tensor.h>

#include <cmath>

namespace wick::nn {
namespace {

/// A view of a parameter, or of its gradient, that broadcasts to `x`.
Tensor shapedFor(const Tensor& parameter, const Tensor& x) {
  Shape sample = x.sizes();
  if (x.dim() > 0) sample.erase(0);
  if (sample.nElement() == parameter.nElement()) return parameter.view(sample);
  if (broadcastsTo(parameter.sizes(), x.sizes())) return parameter;
  require(x.nElement() == parameter.nElement(), "the size ", parameter.sizes(),
          " must broadcast to the input, or have as many elements as it or as one of its samples, but the input's "
          "shape is ",
          x.sizes());
  return parameter.view(x.sizes());
}

}  // namespace

CMul::CMul(const Shape& size) : size(checkedSize("CMul", size)) { makeParameters(size, {}, size.nElement()); }

void CMul::declare(Fields& f) {
  f.option("size", size);
  f.parameter("weight", weight, gradWeight);
}

Value CMul::updateOutput(const Value& input) {
  requireLike(input, weight);
  return input.tensor() * shapedFor(weight, input);
}

Value CMul::updateGradInput(const Value& input, const Value& gradOutput) {
  return needsGradInput() ? gradOutput.tensor() * shapedFor(weight, input) : Tensor();
}

void CMul::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor gradient = shapedFor(gradWeight, input);
  gradient.add(sumProductTo(input, gradOutput, gradient.sizes()), scale);
}

CAdd::CAdd(const Shape& size) : size(checkedSize("CAdd", size)), bias(empty(size)), gradBias(zeros(size)) {
  CAdd::reset();
}

void CAdd::declare(Fields& f) {
  f.option("size", size);
  f.parameter("bias", bias, gradBias);
}

void CAdd::reset() {
  const double bound = 1 / std::sqrt(bias.nElement());
  fillUniform(bias, -bound, bound);
}

Value CAdd::updateOutput(const Value& input) {
  requireLike(input, bias);
  return input.tensor() + shapedFor(bias, input);
}

void CAdd::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor gradient = shapedFor(gradBias, input);
  gradient.add(sumTo(gradOutput, gradient.sizes()), scale);
}

void Add::declare(Fields& f) {
  f.option("inputSize", inputSize);
  f.option("scalar", scalar);
  f.parameter("bias", bias, gradBias);
}

}  // namespace wick::nn
