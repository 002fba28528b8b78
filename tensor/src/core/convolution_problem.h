#pragma once

#include "core/backend.h"

namespace wick {

/// With a group for each plane and more filters than this in each, a product for each group beats a depthwise kernel.
constexpr int64_t kMostFiltersForPlane = 4;

/// One pass of a convolution. Forward writes `results`, BackwardData writes `images`, and BackwardFilter adds `scale`
/// times its gradient to `weight`. All tensors have one dtype, except that with BFloat16 images the weight and the bias
/// are Float32.
struct ConvolutionProblem {
  WindowPass pass;
  const Tensor& images;   ///< any strides where they are read; channels-last without gaps where they are written
  const Tensor& weight;   ///< row-major (outPlanes, inPlanes / groups, window...)
  const Tensor& results;  ///< channels-last without gaps
  const Tensor& bias;     ///< (outPlanes) without gaps, or undefined; only for Forward
  const WindowGeometry& geometry;  ///< with the planes of all groups
  int64_t groups;
  double scale = 1;
};

}  // namespace wick
