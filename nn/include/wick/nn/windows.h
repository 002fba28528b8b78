// The size, stride and padding of a sliding window, under Torch7's names, for the layers that have one.
#pragma once

#include <wick/kernels/window.h>
#include <wick/nn/fields.h>

namespace wick::nn {

/// Along the frames of (batch, frames, size).
struct WICK_EXPORT TemporalWindow {
  kernels::Window asWindow() const { return {{kW}, {dW}, {padW}}; }
  void declareWindow(Fields& f);

  int64_t kW, dW, padW;
};

/// Over (batch, planes, height, width).
struct WICK_EXPORT SpatialWindow {
  kernels::Window asWindow() const { return {{kH, kW}, {dH, dW}, {padH, padW}}; }
  void declareWindow(Fields& f);

  int64_t kW, kH, dW, dH, padW, padH;
};

/// Over (batch, planes, time, height, width).
struct WICK_EXPORT VolumetricWindow {
  kernels::Window asWindow() const { return {{kT, kH, kW}, {dT, dH, dW}, {padT, padH, padW}}; }
  void declareWindow(Fields& f);

  int64_t kT, kW, kH, dT, dW, dH, padT, padW, padH;
};

}  // namespace wick::nn
