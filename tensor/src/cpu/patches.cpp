#include "cpu/patches.h"

#include "core/layout.h"
#include "core/loop.h"

namespace wick {
namespace {

int64_t paddingOf(const WindowGeometry& geometry, int64_t dim) {
  return geometry.padding[WindowGeometry::kRank - geometry.rank + dim - 2];
}

Tensor paddedZeros(const Tensor& images, const WindowGeometry& geometry, const Shape& order) {
  return emptyInOrder(paddedSizes(images.sizes(), geometry), order, images.dtype(), images.device()).zero();
}

}  // namespace

WindowGeometry turnedAround(WindowGeometry g) {
  std::swap(g.inPlanes, g.outPlanes);
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    std::swap(g.image[d], g.places[d]);
    g.padding[d] = (g.size[d] - 1) * g.dilation[d] - g.padding[d];
  }
  return g;
}

Shape paddedSizes(const Shape& sizes, const WindowGeometry& geometry) {
  Shape result = sizes;
  for (int64_t d = 2; d < sizes.rank(); ++d) result[d] += 2 * paddingOf(geometry, d);
  return result;
}

Tensor interiorOf(const Tensor& padded, const WindowGeometry& geometry) {
  Tensor interior = padded;
  for (int64_t d = 2; d < padded.dim(); ++d) {
    interior = interior.narrow(d, paddingOf(geometry, d), padded.size(d) - 2 * paddingOf(geometry, d));
  }
  return interior;
}

Tensor padded(const Tensor& images, const WindowGeometry& geometry, const Shape& order) {
  if (!geometry.isPadded()) return inOrder(images, order);
  Tensor result = paddedZeros(images, geometry, order);
  interiorOf(result, geometry).copy(images);
  return result;
}

Tensor paddedGradient(const Tensor& gradInput, const WindowGeometry& geometry, const Shape& order) {
  const bool serves = !geometry.isPadded() && gradInput.permute(order).isContiguous();
  return serves ? gradInput.zero() : paddedZeros(gradInput, geometry, order);
}

void placeOffsets(const WindowGeometry& geometry, const ImageStrides& strides, int64_t first, int64_t count,
                  int64_t* table) {
  const int64_t step = geometry.stride[2] * strides.image[2];
  for (int64_t done = 0; done < count;) {
    int64_t rest = first + done;
    const int64_t x = takeDigit(rest, geometry.places[2]);
    int64_t offset = x * step;
    for (int d = 1; d >= 0; --d) offset += takeDigit(rest, geometry.places[d]) * geometry.stride[d] * strides.image[d];
    offset += rest * strides.sample;
    for (const int64_t end = std::min(count, done + geometry.places[2] - x); done < end; ++done, offset += step) {
      table[done] = offset;
    }
  }
}

void patchOffsets(const WindowGeometry& geometry, const ImageStrides& strides, PatchOrder order, int64_t* table) {
  const int64_t tapStep = order == PatchOrder::PlanesFirst ? 1 : geometry.inPlanes;
  const int64_t planeStep = order == PatchOrder::PlanesFirst ? geometry.taps() : 1;
  for (int64_t tap = 0; tap < geometry.taps(); ++tap) {
    int64_t rest = tap;
    int64_t offset = 0;
    for (int d = 2; d >= 0; --d) offset += takeDigit(rest, geometry.size[d]) * geometry.dilation[d] * strides.image[d];
    for (int64_t plane = 0; plane < geometry.inPlanes; ++plane) {
      table[tap * tapStep + plane * planeStep] = offset + plane * strides.plane;
    }
  }
}

}  // namespace wick
