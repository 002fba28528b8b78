#include "module/checks.h"

#include <wick/kernels/activation.h>
#include <wick/nn/rectifiers.h>
#include <wick/tensor.h>

#include <cmath>

namespace wick::nn {
namespace {

Tensor halfOf(const Tensor& x, int64_t dim, int64_t which) {
  return x.narrow(dim, which * x.size(dim) / 2, x.size(dim) / 2);
}

}  // namespace

PReLU::PReLU(int64_t nOutputPlane) : nOutputPlane(nOutputPlane) {
  requireNotNegative("PReLU", "nOutputPlane", static_cast<double>(nOutputPlane));
  weight = empty({std::max<int64_t>(nOutputPlane, 1)});
  gradWeight = zerosLike(weight);
  PReLU::reset();
}

void PReLU::declare(Fields& f) {
  f.option("nOutputPlane", nOutputPlane);
  f.parameter("weight", weight, gradWeight);
}

Shape PReLU::slopeShapeFor(const Tensor& x) const {
  if (nOutputPlane == 0) return {};
  require(x.dim() > 0 && x.size(x.dim() > 1 ? 1 : 0) == nOutputPlane, "the input must have ", nOutputPlane,
          " planes, but its shape is ", x.sizes());
  return perPlane(x, nOutputPlane);
}

Value PReLU::updateOutput(const Value& input) {
  requireLike(input, weight);
  return kernels::rectify(input, weight.view(slopeShapeFor(input)));
}

Value PReLU::updateGradInput(const Value& input, const Value& gradOutput) {
  return kernels::rectifyBackward(gradOutput, input, weight.view(slopeShapeFor(input)));
}

void PReLU::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Shape shape = slopeShapeFor(input);
  gradWeight.view(shape).add(sumProductTo(clamp(input, -HUGE_VAL, 0), gradOutput, shape), scale);
}

RReLU::RReLU(double lower, double upper, bool /*inplace*/) : lower(lower), upper(upper) {
  require(lower >= 0 && lower <= upper, "RReLU: lower must be from 0 to upper, but they are ", lower, " and ", upper);
}

void RReLU::declare(Fields& f) {
  f.option("lower", lower);
  f.option("upper", upper);
  f.scratch("slopes", slopes_);
}

Value RReLU::updateOutput(const Value& input) {
  const Tensor& x = input.tensor();
  requireFloating(x);
  slopes_ = isTraining() ? emptyLike(x) : full({}, (lower + upper) / 2, x.dtype(), x.device());
  if (isTraining()) fillUniform(slopes_, lower, upper, generator());
  return kernels::rectify(x, slopes_);
}

Value RReLU::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(slopes_.defined());
  return kernels::rectifyBackward(gradOutput, input, slopes_);
}

CReLU::CReLU(int64_t nInputDims, bool /*inplace*/) : nInputDims(nInputDims) {
  requirePositive("CReLU", "nInputDims", nInputDims);
}

Value CReLU::updateOutput(const Value& input) {
  requireFloating(input);
  return relu(cat({input, -input.tensor()}, -nInputDims));
}

Value CReLU::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor& x = input.tensor();
  return halfOf(gradOutput, -nInputDims, 0) * (x > 0) - halfOf(gradOutput, -nInputDims, 1) * (x < 0);
}

void GatedLinearUnit::declare(Fields& f) {
  f.option("dim", dim);
  f.scratch("gate", gate_);
}

Value GatedLinearUnit::updateOutput(const Value& input) {
  requireFloating(input);
  require(input.size(dim) % 2 == 0, "dimension ", dim, " must have an even size, but the input's shape is ",
          input.sizes());
  gate_ = sigmoid(halfOf(input, dim, 1));
  return halfOf(input, dim, 0) * gate_;
}

Value GatedLinearUnit::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(gate_.defined());
  const Tensor& dy = gradOutput.tensor();
  return cat({dy * gate_, kernels::sigmoidBackward(dy * halfOf(input, dim, 0), gate_)}, dim);
}

}  // namespace wick::nn
