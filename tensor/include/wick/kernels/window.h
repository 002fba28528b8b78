#pragma once

#include <wick/tensor/shape.h>

namespace wick::kernels {

/// A window that slides over images of one to three dimensions. Each member has an entry for each dimension, in the
/// tensor's order: {kH, kW}.
struct WICK_EXPORT Window {
  Shape size;
  Shape stride;
  Shape padding;
  bool ceilMode = false;  ///< for pooling: keep a last window that hangs over the edge
  Shape dilation = {};    ///< for convolution: how far apart the taps are; empty for 1

  int64_t dilationAlong(int64_t d) const { return dilation.empty() ? 1 : dilation[d]; }
  /// How many places the window takes along each dimension of `image`. Throws if it does not fit.
  Shape placesIn(const Shape& image) const;
};

/// Bytes, for each kernel of <wick/kernels/locally_connected.h>.
struct LocallyConnectedWorkspace {
  size_t forward;
  size_t backwardData;
  size_t backwardFilter;
};

}  // namespace wick::kernels
