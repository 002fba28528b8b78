// Locally connected layers as one batched product: at each place, its filters times its patches.
#include "core/product.h"
#include "kernels/local_tiles.h"
#include "kernels/patches.h"

#include <wick/tensor/runtime.h>

namespace wick::gpu {
namespace {

/// (places, out, patchSize).
Tensor filtersIn(const Tensor& weight, const WindowGeometry& g, const Region& region) {
  return weight.view({g.placeCount(), g.outPlanes, g.patchSize()}).narrow(0, region.firstPlace, region.places);
}

/// Images that are their own patches need no patch matrix for cuBLAS either, if they have the weight's dtype.
bool goesInTiles(const Patches& patches, DType images) {
  return images == DType::BFloat16 || (experimentalGpuPaths() && !patches.arePixels());
}

}  // namespace

kernels::LocallyConnectedWorkspace GpuBackend::localWorkspace(const WindowGeometry& geometry, DType dtype) {
  const Patches patches(*this, geometry, PatchLayout::ByPlace, dtype);
  if (goesInTiles(patches, dtype)) return localWorkspaceInTiles(geometry, dtype);
  return {patches.bytes(), patches.arePixels() ? 0 : patches.bytes(), patches.bytes()};
}

void GpuBackend::local(const Tensor& output, const Tensor& input, const Tensor& weight,
                       const WindowGeometry& geometry) {
  const Patches patches(*this, geometry, PatchLayout::ByPlace, input.dtype());
  if (goesInTiles(patches, input.dtype())) return localInTiles(*this, output, input, weight, geometry);
  patches.forEachRegion([&](const Region& region) {
    multiplyInto(patches.partOf(output, region), filtersIn(weight, geometry, region), patches.copyOut(input, region));
  });
}

void GpuBackend::localBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                   const WindowGeometry& geometry) {
  const Patches patches(*this, geometry, PatchLayout::ByPlace, weight.dtype());
  if (goesInTiles(patches, gradOutput.dtype()))
    return localBackwardDataInTiles(*this, gradInput, gradOutput, weight, geometry);
  patches.addBack(gradInput, [&](const Region& region, const Tensor& gradients) {
    multiplyInto(gradients, filtersIn(weight, geometry, region).transpose(1, 2), patches.partOf(gradOutput, region));
  });
}

void GpuBackend::localBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                     const WindowGeometry& geometry, double scale) {
  const Patches patches(*this, geometry, PatchLayout::ByPlace, input.dtype());
  if (goesInTiles(patches, input.dtype()))
    return localBackwardFilterInTiles(*this, gradWeight, input, gradOutput, geometry, scale);
  patches.forEachRegion([&](const Region& region) {
    multiplyInto(filtersIn(gradWeight, geometry, region), patches.partOf(gradOutput, region),
                 patches.copyOut(input, region).transpose(1, 2), {.scale = scale, .accumulate = true});
  });
}

}  // namespace wick::gpu
