// Transforms of images (..., height, width), for `LoaderOptions::transforms`. In a table they change every tensor of
// rank 2 or more, with the same draw.
#pragma once

#include <wick/data/loader.h>

namespace wick::data {

/// A window from anywhere in the image, after `padding` zeros have been put on each side. Throws if it does not fit.
WICK_EXPORT Transform randomCrop(int64_t height, int64_t width, int64_t padding = 0);
/// The window in the middle.
WICK_EXPORT Transform centerCrop(int64_t height, int64_t width);
/// Mirrors left and right, or with `dim` = -2 top and bottom.
WICK_EXPORT Transform randomFlip(double probability = 0.5, int64_t dim = -1);

/// Does to the target what `transform` does to the input, with the same draw: for a label at each pixel.
WICK_EXPORT Transform withTarget(Transform transform);

}  // namespace wick::data
