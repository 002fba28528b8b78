// What the layers that a Predictor can fuse compute.
#include "module/outline.h"

#include <wick/nn/activations.h>
#include <wick/nn/batch_normalization.h>
#include <wick/nn/convolution.h>
#include <wick/nn/linear.h>
#include <wick/nn/pooling.h>
#include <wick/nn/shapes.h>
#include <wick/nn/tables.h>

#include <cmath>

namespace wick::nn {

int64_t Linear::outline(detail::Outline& o, int64_t input) {
  if (weight.sizes() != Shape{outputSize, inputSize}) return detail::Outline::kUnknown;
  return o.add(detail::Outline::Filters{weight, bias}, this, {input});
}

int64_t Convolution::outline(detail::Outline& o, int64_t input) {
  if (!adjustment().empty()) return detail::Outline::kUnknown;
  return o.add(detail::Outline::Filters{asFilters(weight), bias, window(), groups}, this, {input});
}

int64_t BatchNormalization::outline(detail::Outline& o, int64_t input) {
  return o.add(detail::Outline::Normalization{running_mean, running_var, weight, bias, eps, imageRank()}, this,
               {input});
}

int64_t ReLU::outline(detail::Outline& o, int64_t input) {
  return o.add(detail::Outline::Clamp{0, HUGE_VAL}, this, {input});
}

int64_t CurveActivation::outline(detail::Outline& o, int64_t input) {
  const kernels::Curve c = curve();
  if (c.kind != Kind::HardTanh || !(c.a < c.b)) return detail::Outline::kUnknown;
  return o.add(detail::Outline::Clamp{c.a, c.b}, this, {input});
}

int64_t MaxPooling::outline(detail::Outline& o, int64_t input) {
  return o.add(detail::Outline::MaxPool{window()}, this, {input});
}

int64_t CAddTable::outline(detail::Outline& o, int64_t input) { return o.add(detail::Outline::Sum(), this, {input}); }

int64_t Identity::outline(detail::Outline& /*o*/, int64_t input) { return input; }

}  // namespace wick::nn
