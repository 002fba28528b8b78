// Convolution as tiled products of patches that are read in place. Vectors run along the planes.
#include "cpu/cpu_backend.h"
#include "cpu/image_runs.h"
#include "cpu/map.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "cpu/winograd.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

/// A weight as (out, in, taps).
Tensor byTaps(const Tensor& weight) { return weight.view({weight.size(0), weight.size(1), -1}); }

int threadsFor(const WindowGeometry& g) {
  return partsFor(g.batch * g.placeCount(), grainFor(g.patchSize() * g.outPlanes, kMultiplyAddsPerPart));
}

/// A patch's elements that lie side by side in channels-last memory: a row of the window, or if it is dilated one tap.
int64_t runLengthOf(const WindowGeometry& g) { return (g.dilation[2] == 1 ? g.size[2] : 1) * g.inPlanes; }

/// The share of the lanes that `columns` fill.
double filling(int64_t columns, DType dtype) {
  const int64_t lanes = tileWidths(dtype).vector;
  return static_cast<double>(columns) / static_cast<double>(roundUp(columns, lanes));
}

/// `filters` is (taps, in, out). With `mirrored`, its taps are taken from the last to the first.
void correlate(const Tensor& output, const Tensor& input, const Tensor& filters, const Tensor& bias,
               const WindowGeometry& g, bool mirrored) {
  const int parts = threadsFor(g);
  const ImageRuns runs(input, g, parts, ImageRuns::Layout::Any);
  for (int64_t tap = 0; mirrored && tap < g.taps() / 2; ++tap) {
    int64_t* offsets = runs.offsets();
    std::swap_ranges(offsets + tap * g.inPlanes, offsets + (tap + 1) * g.inPlanes,
                     offsets + (g.taps() - 1 - tap) * g.inPlanes);
  }
  const Tensor panels = packPanels(filters);
  withFloatType(output.dtype(), [&]<class T>(T) {
    parallelParts(parts, g.batch * g.placeCount(), [&](int part, int64_t begin, int64_t end) {
      runs.read(part, begin, end, kPlacesPerRun, [&](const ImageRuns::Run& r) {
        run(TiledProduct<T>{.rows = r.count,
                            .columns = g.outPlanes,
                            .depth = g.patchSize(),
                            .a = static_cast<T*>(r.images),
                            .aRows = r.places,
                            .aDepths = runs.offsets(),
                            .b = addressOf<T>(panels),
                            .bDepths = 1,
                            .c = addressOf<T>(output) + r.first * g.outPlanes,
                            .cRows = g.outPlanes,
                            .bias = addressOf<T>(bias),
                            .packed = true});
      });
    });
  });
}

/// Without strides, the gradient of the images is itself a convolution. That writes each element once, but multiplies
/// by padding wherever the output is smaller than the input.
bool gathersWell(const WindowGeometry& g, DType dtype) {
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    if (g.stride[d] != 1 || g.padding[d] > (g.size[d] - 1) * g.dilation[d]) return false;
  }
  constexpr double kCostOfScattering = 1.25;
  return static_cast<double>(g.pixels()) / filling(g.inPlanes, dtype) <=
         kCostOfScattering * static_cast<double>(g.placeCount()) / filling(runLengthOf(g), dtype);
}

WindowGeometry turnedAround(WindowGeometry g) {
  std::swap(g.inPlanes, g.outPlanes);
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    std::swap(g.image[d], g.places[d]);
    g.padding[d] = (g.size[d] - 1) * g.dilation[d] - g.padding[d];
  }
  return g;
}

}  // namespace

void CpuBackend::convolution(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                             const WindowGeometry& g) {
  if (!winogradForward(output, input, weight, bias, g))
    correlate(output, input, byTaps(weight).permute({2, 1, 0}), bias, g, false);
}

void CpuBackend::convolutionBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                         const WindowGeometry& g) {
  if (winogradBackwardData(gradInput, gradOutput, weight, g)) return;
  if (gathersWell(g, weight.dtype()))
    return correlate(gradInput, gradOutput, byTaps(weight).permute({2, 0, 1}), {}, turnedAround(g), true);

  // Each place adds to its patch, a run of it in each product. Patches overlap, so each thread takes whole images.
  const auto parts = static_cast<int>(std::min<int64_t>(threadsFor(g), g.batch));
  const ImageRuns runs(gradInput, g, parts, ImageRuns::Layout::ChannelsLast);
  const int64_t runLength = runLengthOf(g);
  const Tensor filters = byTaps(weight).transpose(1, 2).contiguous();
  withFloatType(gradInput.dtype(), [&]<class T>(T) {
    parallelParts(parts, g.batch, [&](int part, int64_t begin, int64_t end) {
      runs.write(part, begin, end, [&](const ImageRuns::Run& r) {
        for (int64_t element = 0; element < g.patchSize(); element += runLength) {
          run(TiledProduct<T>{.rows = r.count,
                              .columns = runLength,
                              .depth = g.outPlanes,
                              .a = addressOf<T>(gradOutput) + r.first * g.outPlanes,
                              .aRows = g.outPlanes,
                              .aDepths = 1,
                              .b = addressOf<T>(filters) + element,
                              .bDepths = g.patchSize(),
                              .c = static_cast<T*>(r.images) + runs.offsets()[element],
                              .cRows = r.places,
                              .accumulate = true});
        }
      });
    });
  });
}

void CpuBackend::convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                           const WindowGeometry& g, double scale) {
  if (winogradBackwardFilter(gradWeight, input, gradOutput, g, scale)) return;
  const int parts = threadsFor(g);
  const DType dtype = gradWeight.dtype();
  const ImageRuns runs(input, g, parts, ImageRuns::Layout::Any);
  // Vectors run along the filters, unless there are too few of those for a wide tile and a patch's runs suit better.
  const int64_t runLength = runLengthOf(g);
  const bool sideBySide = runs.offsets()[runLength - 1] == runLength - 1 && (g.inPlanes == 1 || runs.offsets()[1] == 1);
  const bool alongRuns = sideBySide && filling(runLength, dtype) == 1 && runLength > g.outPlanes &&
                         g.outPlanes < 2 * tileWidths(dtype).vector;
  const int64_t rowStride = apartInCache(g.outPlanes);
  const Tensor partial = empty(
      alongRuns ? Shape{parts, g.outPlanes, g.taps(), g.inPlanes} : Shape{parts, g.patchSize(), rowStride}, dtype);
  // The patch's elements are read in the order of the images, and their sums kept in that of the weight.
  const Scratch<int64_t> sumRows(g.patchSize());
  for (int64_t tap = 0; tap < g.taps(); ++tap) {
    for (int64_t plane = 0; plane < g.inPlanes; ++plane)
      sumRows[tap * g.inPlanes + plane] = (plane * g.taps() + tap) * rowStride;
  }
  withFloatType(dtype, [&]<class T>(T) {
    parallelParts(parts, g.batch * g.placeCount(), [&](int part, int64_t begin, int64_t end) {
      T* sums = addressOf<T>(partial) + part * partial.stride(0);
      runs.read(part, begin, end, kPlacesPerSum, [&](const ImageRuns::Run& r) {
        const T* x = static_cast<T*>(r.images);
        const T* dy = addressOf<T>(gradOutput) + r.first * g.outPlanes;
        if (!alongRuns) {
          return run(TiledProduct<T>{.rows = g.patchSize(),
                                     .columns = g.outPlanes,
                                     .depth = r.count,
                                     .a = x,
                                     .aRows = runs.offsets(),
                                     .aDepths = r.places,
                                     .b = dy,
                                     .bDepths = g.outPlanes,
                                     .c = sums,
                                     .cRows = sumRows.data(),
                                     .accumulate = r.first > begin});
        }
        for (int64_t element = 0; element < g.patchSize(); element += runLength) {
          run(TiledProduct<T>{.rows = g.outPlanes,
                              .columns = runLength,
                              .depth = r.count,
                              .a = dy,
                              .aRows = 1,
                              .aDepths = g.outPlanes,
                              .b = x + runs.offsets()[element],
                              .bDepths = r.places,
                              .c = sums + element,
                              .cRows = g.patchSize(),
                              .accumulate = r.first > begin});
        }
      });
    });
  });
  const Tensor sums = alongRuns ? partial : partial.narrow(2, 0, g.outPlanes);
  for (int part = 1; part < parts; ++part) addInto(sums[0], sums[part]);
  if (alongRuns) {
    addInto(byTaps(gradWeight), sums[0].transpose(1, 2), scale);
  } else {
    addInto(gradWeight.view({g.outPlanes, -1}), sums[0].t(), scale);
  }
}

}  // namespace wick
