#pragma once

#include "core/elements.h"

#include <wick/kernels/window.h>

namespace wick {

/// A window sliding over a batch of images, always in three dimensions: missing ones come first and have size 1.
struct WindowGeometry {
  static constexpr int kRank = 3;

  /// `inputSizes` is (batch, inPlanes, image...). Throws if the window does not suit it.
  WindowGeometry(const char* operation, const Shape& inputSizes, int64_t outPlanes, const kernels::Window& window);

  /// (batch, outPlanes, places...).
  Shape outputSizes() const;

  WICK_PORTABLE int64_t pixels() const { return image[0] * image[1] * image[2]; }
  WICK_PORTABLE int64_t placeCount() const { return places[0] * places[1] * places[2]; }
  WICK_PORTABLE int64_t taps() const { return size[0] * size[1] * size[2]; }
  /// The elements under one window.
  WICK_PORTABLE int64_t patchSize() const { return inPlanes * taps(); }
  bool isPadded() const { return padding[0] + padding[1] + padding[2] > 0; }

  int rank;  ///< of the caller's images
  int64_t batch = 0;
  int64_t inPlanes = 0;
  int64_t outPlanes;
  int64_t image[kRank] = {1, 1, 1};
  int64_t places[kRank] = {1, 1, 1};
  int64_t size[kRank] = {1, 1, 1};
  int64_t stride[kRank] = {1, 1, 1};
  int64_t padding[kRank] = {0, 0, 0};
  int64_t dilation[kRank] = {1, 1, 1};
};

/// The strides of (batch, planes, image...), likewise in three dimensions.
struct ImageStrides {
  explicit ImageStrides(const Shape& strides) : sample(strides[0]), plane(strides[1]) {
    for (int64_t d = 2; d < strides.rank(); ++d) image[WindowGeometry::kRank - strides.rank() + d] = strides[d];
  }

  int64_t sample;
  int64_t plane;
  int64_t image[WindowGeometry::kRank] = {};
};

}  // namespace wick
