#include "core/window_geometry.h"

#include <wick/detail/message.h>

namespace wick {

Shape kernels::Window::placesIn(const Shape& image) const {
  // Far above any real size, and low enough that the sums below cannot overflow.
  constexpr int64_t kLargest = int64_t{1} << 60;
  require(!size.empty() && size.rank() <= WindowGeometry::kRank && stride.rank() == size.rank() &&
              padding.rank() == size.rank() && image.rank() == size.rank(),
          "the window's size ", size, ", stride ", stride, " and padding ", padding,
          " must each have an entry for every dimension of the image ", image);
  require(dilation.empty() || dilation.rank() == size.rank(), "the dilation ", dilation, " does not suit a window of ",
          size);
  Shape places;
  for (int64_t d = 0; d < size.rank(); ++d) {
    require(size[d] > 0 && stride[d] > 0 && padding[d] >= 0, "the window's size ", size, " and stride ", stride,
            " must be positive, and its padding ", padding, " not negative");
    require(image[d] < kLargest && padding[d] < kLargest && stride[d] < kLargest, "the image ", image, " with padding ",
            padding, " and stride ", stride, " is too large: its size overflows");
    require(dilationAlong(d) > 0, "the dilation ", dilation, " must be positive");
    const int64_t span = Shape{size[d] - 1, dilationAlong(d)}.nElement();
    const int64_t room = image[d] + 2 * padding[d] - 1 - span + (ceilMode ? stride[d] - 1 : 0);
    require(image[d] > 0 && room >= 0, "a window of ", size, " with padding ", padding, " does not fit in an image of ",
            image);
    const int64_t last = room / stride[d];
    places.push_back(ceilMode && last * stride[d] >= image[d] + padding[d] ? last : last + 1);
  }
  return places;
}

WindowGeometry::WindowGeometry(const char* operation, const Shape& inputSizes, int64_t outPlanes,
                               const kernels::Window& window)
    : rank(static_cast<int>(window.size.rank())), outPlanes(outPlanes) {
  require(inputSizes.rank() == rank + 2, operation, ": for a window of ", window.size, " the input must have ",
          rank + 2, " dimensions, but its shape is ", inputSizes);
  batch = inputSizes[0];
  inPlanes = inputSizes[1];
  const Shape counts = window.placesIn(std::span(inputSizes.begin() + 2, inputSizes.end()));
  for (int d = 0; d < rank; ++d) {
    const int own = kRank - rank + d;
    image[own] = inputSizes[d + 2];
    places[own] = counts[d];
    size[own] = window.size[d];
    stride[own] = window.stride[d];
    padding[own] = window.padding[d];
    dilation[own] = window.dilationAlong(d);
  }
}

Shape WindowGeometry::outputSizes() const {
  Shape sizes{batch, outPlanes};
  for (int d = kRank - rank; d < kRank; ++d) sizes.push_back(places[d]);
  return sizes;
}

}  // namespace wick
