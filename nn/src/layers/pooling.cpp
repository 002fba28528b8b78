#include "layers/spatial.h"
#include "module/core.h"
#include "module/registry.h"

#include <wick/kernels/activation.h>
#include <wick/kernels/pooling.h>
#include <wick/nn/pooling.h>

#include <cmath>

namespace wick::nn {
namespace {

/// The row-major position in its image of each window's winner, as (batch, planes, places).
Tensor winningPlaces(const Tensor& x, const kernels::Window& w) {
  const Tensor choices = kernels::maxPool(x, w).choices;
  Tensor corners = zeros({}, DType::Int64, x.device());
  Tensor taps = corners;
  const auto steps = [&](int64_t count) { return arange(static_cast<double>(count), DType::Int64, x.device()); };
  for (int64_t d = 0; d < w.size.rank(); ++d) {
    const auto side = static_cast<double>(x.size(d + 2));
    corners = corners.unsqueeze(-1) * side + steps(choices.size(d + 2)) * static_cast<double>(w.stride[d]) -
              static_cast<double>(w.padding[d]);
    taps = taps.unsqueeze(-1) * side + steps(w.size[d]);
  }
  const Tensor within = indexSelect(taps.view({-1}), 0, choices.to(DType::Int64).reshape({choices.nElement()}));
  return within.view({x.size(0), x.size(1), corners.nElement()}) + corners.view({-1});
}

Tensor flatImages(const Tensor& x) {
  return x.reshape({x.size(0), x.size(1), Shape(std::span(x.sizes().begin() + 2, x.sizes().end())).nElement()});
}

}  // namespace

void detail::checkPooling(const std::type_info& layer, const kernels::Window& window) {
  const std::string name = registry<Module>().displayName(layer);
  checkWindow(name, window);
  for (int64_t d = 0; d < window.size.rank(); ++d) {
    if (window.padding[d] > window.size[d] / 2)
      fail(name, ": the padding must be at most half the window, but this is ", windowLabel(window));
  }
}

std::string MaxPooling::label() const { return message(typeName(), "(", windowLabel(window()), ")"); }

Value MaxPooling::updateOutput(const Value& input) {
  const kernels::Window w = window();
  choices_ = {};
  const kernels::MaxPooled pooled = kernels::maxPool(batched(input, w.size.rank()), w);
  choices_ = pooled.choices;
  return batchedLike(pooled.output, input);
}

Value MaxPooling::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(choices_.defined());
  const kernels::Window w = window();
  const int64_t rank = w.size.rank();
  return batchedLike(kernels::maxPoolBackward(batched(gradOutput, rank), choices_, batched(input, rank).sizes(), w),
                     input);
}

FusesReLU* MaxPooling::reluFusion() { return isStock(*this) ? this : nullptr; }

Value MaxPooling::forwardWithReLU(const Value& input, FusedEpilogue& /*epilogue*/) { return relu(updateOutput(input)); }

Value MaxPooling::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& /*pass*/,
                                   const ClampedRange& /*range*/) {
  return updateGradInput(input, kernels::reluBackward(gradOutput, output()));
}

Value MaxUnpooling::updateOutput(const Value& input) {
  requireTableOf(input, 2, "Table{pooled, the input of the pooling}");
  const kernels::Window w = window();
  const Tensor y = batched(floats(input[0]), w.size.rank());
  const Tensor x = batched(input[1], w.size.rank());
  Shape pooled = w.placesIn(std::span(x.sizes().begin() + 2, x.sizes().end()));
  for (const int64_t d : {1, 0}) pooled.insert(0, x.size(d));
  if (y.sizes() != pooled)
    fail("the first entry must have the shape that pooling gives the second, but the input is ", shapeOf(input));
  places_ = winningPlaces(x, w);
  const Tensor result = zeros(x.sizes(), y.dtype(), y.device());
  scatterAdd(flatImages(result), 2, places_, flatImages(y));
  return batchedLike(result, input[1]);
}

Value MaxUnpooling::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(places_.defined());
  const int64_t rank = window().size.rank();
  const Tensor gradient = gather(flatImages(batched(gradOutput, rank)), 2, places_);
  return Table{batchedLike(gradient.view(batched(input[0], rank).sizes()), input[0]), zerosLike(input[1])};
}

int64_t AveragePooling::outputSize(int64_t axis, int64_t size) const {
  const kernels::Window w = window();
  return kernels::Window{{w.size[axis]}, {w.stride[axis]}, {w.padding[axis]}, w.ceilMode}.placesIn({size})[0];
}

void AveragePooling::addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const {
  const kernels::Window w = window();
  const int64_t start = to * w.stride[axis] - w.padding[axis];
  const int64_t stop = std::min(start + w.size[axis], size + w.padding[axis]);
  const int64_t first = std::max<int64_t>(start, 0);
  const int64_t end = std::min(stop, size);
  const double weight = 1 / static_cast<double>(count_include_pad ? stop - start : end - first);
  for (int64_t from = first; from < end; ++from) terms.push_back({to, from, weight});
}

SpatialAveragePooling& SpatialAveragePooling::setCountExcludePad() & {
  count_include_pad = false;
  return *this;
}

void LPPooling::setNorm(double p) {
  require(p > 0 && p < HUGE_VAL, typeName(), ": pnorm must be positive and finite, but it is ", p);
  pnorm = p;
}

Value LPPooling::updateOutput(const Value& input) {
  const auto taps = static_cast<double>(window().size.nElement());
  const Tensor sums = AveragePooling::updateOutput(pow(floats(input), pnorm)).tensor() * taps;
  return result_ = pnorm == 2 ? sqrt(sums) : pow(sums, 1 / pnorm);
}

Value LPPooling::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(result_.defined());
  const auto lowered = [&](const Tensor& x) { return pnorm == 2 ? x : pow(x, pnorm - 1); };
  const Tensor gradSums = where(result_, gradOutput.tensor() / lowered(result_), result_) *=
      static_cast<double>(window().size.nElement());
  return AveragePooling::updateGradInput(input, gradSums).tensor() * lowered(input);
}

TemporalLPPooling::TemporalLPPooling(double pnorm, int64_t kW, int64_t dW) : TemporalPoolingOf(kW, dW) {
  setNorm(pnorm);
}

void TemporalLPPooling::declare(Fields& f) {
  f.option("pnorm", pnorm);
  PoolingOf::declare(f);
}

SpatialLPPooling::SpatialLPPooling(int64_t nInputPlane, double pnorm, int64_t kW, int64_t kH, int64_t dW, int64_t dH)
    : SpatialPoolingOf(kW, kH, dW, dH), nInputPlane(nInputPlane) {
  setNorm(pnorm);
}

void SpatialLPPooling::declare(Fields& f) {
  f.option("nInputPlane", nInputPlane);
  f.option("pnorm", pnorm);
  PoolingOf::declare(f);
}

VolumetricLPPooling::VolumetricLPPooling(double pnorm, int64_t kT, int64_t kW, int64_t kH, int64_t dT, int64_t dW,
                                         int64_t dH)
    : VolumetricPoolingOf(kT, kW, kH, dT, dW, dH) {
  setNorm(pnorm);
}

void VolumetricLPPooling::declare(Fields& f) {
  f.option("pnorm", pnorm);
  PoolingOf::declare(f);
}

}  // namespace wick::nn
