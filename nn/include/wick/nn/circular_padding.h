// Padding that continues from the opposite edge, as if the input repeated. A negative amount crops first.
#pragma once

#include <wick/nn/padding.h>

namespace wick::nn {

/// For (batch, frames, size).
class WICK_EXPORT TemporalCircularPadding : public Layer<TemporalCircularPadding, TemporalPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Circular; }
};

/// For (batch, planes, height, width).
class WICK_EXPORT SpatialCircularPadding : public Layer<SpatialCircularPadding, SpatialPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Circular; }
};

/// For (batch, planes, time, height, width).
class WICK_EXPORT VolumetricCircularPadding : public Layer<VolumetricCircularPadding, VolumetricPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Circular; }
};

}  // namespace wick::nn
