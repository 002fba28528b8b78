// Tables that locate a window's patches: an element is at the offset of its place plus its offset within the patch.
#pragma once

#include "core/window_geometry.h"

#include <wick/tensor/tensor.h>

namespace wick {

/// For a window without strides: that of the convolution which gives the gradient of its images.
WindowGeometry turnedAround(WindowGeometry geometry);

/// The shape of `images` with the window's padding around it.
Shape paddedSizes(const Shape& sizes, const WindowGeometry& geometry);
/// The part of a padded tensor that is not padding.
Tensor interiorOf(const Tensor& padded, const WindowGeometry& geometry);
/// A copy of `images` with zeros around it, in the memory order `order`.
Tensor padded(const Tensor& images, const WindowGeometry& geometry, const Shape& order);

/// Gradients are added up in a padded tensor of zeros. This is `gradInput` itself if it has that form.
Tensor paddedGradient(const Tensor& gradInput, const WindowGeometry& geometry, const Shape& order);

/// The offsets of `count` places in padded images. Places are numbered through the whole batch.
void placeOffsets(const WindowGeometry& geometry, const ImageStrides& strides, int64_t first, int64_t count,
                  int64_t* table);

enum class PatchOrder {
  PlanesFirst,  ///< (planes, taps), as in a weight
  PlanesLast,   ///< (taps, planes), as in channels-last memory
};
/// The offsets of a patch's elements.
void patchOffsets(const WindowGeometry& geometry, const ImageStrides& strides, PatchOrder order, int64_t* table);

}  // namespace wick
