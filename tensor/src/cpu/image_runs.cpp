#include "cpu/image_runs.h"

#include "core/layout.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

int64_t imagesAtOnce(const Tensor& images, const WindowGeometry& g, int parts) {
  const auto bytes =
      static_cast<int64_t>(paddedSizes(images.sizes(), g).nElement() / g.batch * elementSize(images.dtype()));
  return std::clamp<int64_t>(kPaddedImageBytes / bytes, 1, ceilDiv(g.batch, parts));
}

Tensor paddedBuffers(const Tensor& images, const WindowGeometry& g, int64_t count, ImageRuns::Layout layout) {
  const bool rowMajor = layout == ImageRuns::Layout::RowMajor;
  if (!g.isPadded() && (!rowMajor || images.isContiguous())) return {};
  Shape sizes = paddedSizes(images.sizes(), g);
  sizes[0] = count;
  const bool any = layout == ImageRuns::Layout::Any;
  if (rowMajor || (any && g.inPlanes < kFewestPlanesToReorder && images.isContiguous()))
    return empty(sizes, images.dtype());
  if (any) sizes[1] = apartInCache(sizes[1]);
  return emptyInOrder(sizes, channelsLastOrder(images.dim()), images.dtype(), {}).narrow(1, 0, g.inPlanes);
}

}  // namespace

ImageRuns::ImageRuns(const Tensor& images, const WindowGeometry& geometry, int parts, Layout layout, int64_t groups)
    : g_(geometry),
      images_(images),
      atOnce_(imagesAtOnce(images, geometry, parts)),
      buffers_(paddedBuffers(images, geometry, parts * atOnce_, layout)),
      strides_((buffers_.defined() ? buffers_ : images).strides()),
      offsets_(geometry.patchSize()) {
  WindowGeometry ofGroup = geometry;
  ofGroup.inPlanes /= groups;
  patchOffsets(ofGroup, strides_, PatchOrder::PlanesLast, offsets_.data());
}

}  // namespace wick
