// Convolution as products of patches: a row for each place, and a column for each filter.
#include "core/product.h"
#include "kernels/patches.h"

namespace wick::gpu {
namespace {

/// A weight as (out, taps, in), the order of a patch.
Tensor inPatchOrder(const Tensor& weight) { return weight.view({weight.size(0), weight.size(1), -1}).transpose(1, 2); }

Tensor filterRows(const Tensor& weight) { return inPatchOrder(weight).reshape({weight.size(0), -1}); }

}  // namespace

void GpuBackend::convolution(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                             const WindowGeometry& geometry) {
  const Patches patches(*this, geometry, PatchLayout::Rows, input.dtype());
  const Tensor filters = filterRows(weight).t();
  patches.forEachRegion([&](const Region& region) {
    multiplyInto(patches.partOf(output, region), patches.copyOut(input, region), filters,
                 {.bias = bias.defined() ? &bias : nullptr});
  });
}

void GpuBackend::convolutionBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                         const WindowGeometry& geometry) {
  const Patches patches(*this, geometry, PatchLayout::Rows, weight.dtype());
  const Tensor filters = filterRows(weight);
  patches.addBack(gradInput, [&](const Region& region, const Tensor& gradients) {
    multiplyInto(gradients, patches.partOf(gradOutput, region), filters);
  });
}

void GpuBackend::convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                           const WindowGeometry& geometry, double scale) {
  const Patches patches(*this, geometry, PatchLayout::Rows, input.dtype());
  const Tensor destination = inPatchOrder(gradWeight);
  const Tensor total = emptyLike(destination);
  patches.forEachRegion([&](const Region& region) {
    multiplyInto(total.view({geometry.outPlanes, -1}), patches.partOf(gradOutput, region).t(),
                 patches.copyOut(input, region), {.accumulate = region.firstSample + region.firstPlace > 0});
  });
  map(Formula::AddScaled, std::array{&destination, &destination, &total}, {scale});
}

}  // namespace wick::gpu
