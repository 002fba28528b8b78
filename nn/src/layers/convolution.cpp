#include "layers/spatial.h"

#include <wick/detail/gradients.h>
#include <wick/kernels/convolution.h>
#include <wick/nn/convolution.h>

namespace wick::nn {
namespace {

/// The shape that a full convolution gives: the one that a plain convolution would turn into `x`.
Shape fullSizes(const Tensor& x, int64_t planes, const kernels::Window& window, const Shape& adjustment) {
  Shape sizes{x.size(0), planes};
  for (int64_t d = 0; d < adjustment.rank(); ++d) {
    const int64_t reach = Shape{x.size(d + 2), window.stride[d]}.nElement() - window.stride[d];
    sizes.push_back(reach - 2 * window.padding[d] + window.size[d] + adjustment[d]);
    require(x.size(d + 2) > 0 && sizes.back() > 0, "the padding ", window.padding,
            " leaves nothing of an input of shape ", x.sizes());
  }
  return sizes;
}

}  // namespace

void Convolution::setUp() {
  const std::string name = typeName();
  const kernels::Window w = window();
  requirePositive(name.c_str(), "nInputPlane", nInputPlane);
  requirePositive(name.c_str(), "nOutputPlane", nOutputPlane);
  require(groups > 0 && nInputPlane % groups == 0 && nOutputPlane % groups == 0, name, ": groups must divide both ",
          nInputPlane, " and ", nOutputPlane, " planes, but it is ", groups);
  checkWindow(name, w);
  const Shape extra = adjustment();
  for (int64_t d = 0; d < extra.rank(); ++d) {
    require(extra[d] >= 0 && extra[d] < w.stride[d], name,
            ": each adj must be at least 0 and below its stride, but one is ", extra[d]);
  }
  Shape sizes = extra.empty() ? Shape{nOutputPlane, nInputPlane / groups} : Shape{nInputPlane, nOutputPlane / groups};
  for (const int64_t size : w.size) sizes.push_back(size);
  const int64_t fanIn = sizes.nElement() / nOutputPlane;
  makeParameters(w.size.rank() == 1 && extra.empty() ? Shape{nOutputPlane, fanIn} : sizes, {nOutputPlane}, fanIn);
}

Tensor Convolution::asFilters(const Tensor& x) const {
  return x.dim() == 2 ? x.view({nOutputPlane, -1, nInputPlane / groups}).transpose(1, 2) : x;
}

void Convolution::declarePlanes(Fields& f) {
  f.option("nInputPlane", nInputPlane);
  f.option("nOutputPlane", nOutputPlane);
}

void Convolution::declareParameters(Fields& f) {
  f.option("groups", groups);
  declareBiasOption(f);
  Weighted::declare(f);
}

std::string Convolution::label() const {
  return message(typeName(), "(", nInputPlane, " -> ", nOutputPlane, ", ", windowLabel(window()),
                 groups > 1 ? message(", ", groups, " groups") : "", bias.defined() ? ")" : ", no bias)");
}

Value Convolution::updateOutput(const Value& input) {
  const kernels::Window w = window();
  const Tensor x = batched(input, w.size.rank());
  require(x.size(1) == nInputPlane, "the input must have ", nInputPlane,
          x.dim() == 3 ? " numbers in a frame" : " planes", ", but its shape is ", input.sizes());
  requireLike(x, weight);
  if (adjustment().empty()) return batchedLike(kernels::convolution(x, asFilters(weight), bias, w), input);
  const Tensor y = kernels::convolutionBackwardData(x, weight, fullSizes(x, nOutputPlane, w, adjustment()), w);
  return batchedLike(bias.defined() ? y += bias.view(perPlane(y, nOutputPlane)) : y, input);
}

Value Convolution::updateGradInput(const Value& input, const Value& gradOutput) {
  if (!needsGradInput()) return {};
  const kernels::Window w = window();
  const Tensor dy = batched(gradOutput, w.size.rank());
  if (!adjustment().empty()) return batchedLike(kernels::convolution(dy, weight, {}, w), input);
  return batchedLike(kernels::convolutionBackwardData(dy, asFilters(weight), batched(input, w.size.rank()).sizes(), w),
                     input);
}

void Convolution::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const kernels::Window w = window();
  const Tensor x = batched(input, w.size.rank());
  const Tensor dy = batched(gradOutput, w.size.rank());
  const bool full = !adjustment().empty();
  kernels::convolutionBackwardFilter(asFilters(gradWeight), full ? dy : x, full ? x : dy, w, scale);
  if (bias.defined()) kernels::addSumTo(gradBias.view(perPlane(dy, nOutputPlane)), dy, scale);
}

}  // namespace wick::nn
