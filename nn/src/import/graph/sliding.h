#pragma once

#include "import/graph/operators.h"

namespace wick::nn::imported {

/// The window of a convolution or a pooling over (batch, planes, image...), from a node's attributes.
struct Sliding {
  /// Throws unless each list has an entry for each dimension of the image.
  Sliding(const Node& node, const Shape& windowSize, const Var& x);

  int64_t rank() const { return size.rank(); }
  /// How many elements the window spans.
  int64_t reach(int64_t d) const { return (size[d] - 1) * dilation[d] + 1; }
  /// Shares `total` out between the two sides, as `auto_pad` says.
  void setPadding(int64_t d, int64_t total);
  /// Sets the padding that the SAME modes ask for, and returns the number of places along each dimension.
  Shape fit();

  Shape image, size, stride, dilation, before, after;
  std::string_view autoPad;
  bool ceilMode;
};

}  // namespace wick::nn::imported
