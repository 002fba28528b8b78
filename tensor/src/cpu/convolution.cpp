// Convolution as tiled products of patches that are read in place. Vectors run along the planes.
#include "core/convolution_problem.h"
#include "cpu/cpu_backend.h"
#include "cpu/image_runs.h"
#include "cpu/partial_sums.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "cpu/winograd.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

/// A convolution's geometry, with the sizes of one of its groups.
struct Grouped : WindowGeometry {
  Grouped(const WindowGeometry& all, int64_t groups = 1)
      : WindowGeometry(all), groups(groups), in(inPlanes / groups), out(outPlanes / groups), patch(in * taps()) {}

  int64_t allPlaces() const { return batch * placeCount(); }
  int threads() const { return partsFor(allPlaces() * patch * outPlanes, kMultiplyAddsPerPart); }
  /// A patch's elements that lie side by side in channels-last memory: a row of the window, or else one tap.
  int64_t runLength() const { return (dilation[2] == 1 && groups == 1 ? size[2] : 1) * in; }
  /// As (groups, out, in, taps).
  Tensor split(const Tensor& weight) const { return weight.view({groups, out, in, taps()}); }

  int64_t groups, in, out, patch;
};

/// Shares the places among threads and, where that would give each too few, also the `others` of another side.
struct Shares {
  Shares(const Grouped& g, int64_t fewestPlaces, int64_t others) : places(g.allPlaces()), others(others) {
    const int64_t threads = g.threads();
    ofOthers = std::clamp<int64_t>(ceilDiv(threads * fewestPlaces, places), 1, std::min(others, threads));
    while (threads % ofOthers != 0) --ofOthers;
    ofPlaces = std::min(threads / ofOthers, places);
  }

  int parts() const { return static_cast<int>(ofPlaces * ofOthers); }

  /// Calls `body(part, firstPlace, endPlace, firstOther, endOther)` on the pool.
  template <class Body>
  void run(const Body& body) const {
    parallelParts(parts(), parts(), [&](int part, int64_t /*begin*/, int64_t /*end*/) {
      const int64_t i = part / ofOthers;
      const int64_t j = part % ofOthers;
      body(part, places * i / ofPlaces, places * (i + 1) / ofPlaces, others * j / ofOthers,
           others * (j + 1) / ofOthers);
    });
  }

  int64_t places, others;
  int64_t ofPlaces = 1;
  int64_t ofOthers = 1;
};

/// The share of the lanes that `columns` fill.
double filling(int64_t columns, DType dtype) {
  const int64_t lanes = tileWidths(dtype).vector;
  return static_cast<double>(columns) / static_cast<double>(roundUp(columns, lanes));
}

/// `filters` is (groups, taps, in, out). With `mirrored`, its taps are taken from the last to the first. Several groups
/// must each fit one panel.
void correlate(const Tensor& output, const Tensor& input, const Tensor& filters, const Tensor& bias, const Grouped& g,
               bool mirrored) {
  const TileWidths widths = tileWidths(output.dtype());
  const int64_t panelColumns = g.groups > 1 ? g.out : widths.tile;
  const Shares shares(g, kRowsWorthPacking, ceilDiv(g.outPlanes, panelColumns));
  const ImageRuns runs(input, g, shares.parts(), ImageRuns::Layout::Any, g.groups);
  for (int64_t tap = 0; mirrored && tap < g.taps() / 2; ++tap) {
    int64_t* offsets = runs.offsets();
    std::swap_ranges(offsets + tap * g.in, offsets + (tap + 1) * g.in, offsets + (g.taps() - 1 - tap) * g.in);
  }
  const Tensor panels = packPanels(filters);
  const int64_t panelSize = roundUp(panelColumns, widths.vector) * g.patch;
  withFloatType(output.dtype(), [&]<class T>(T) {
    shares.run([&](int part, int64_t begin, int64_t end, int64_t firstPanel, int64_t endPanel) {
      const int64_t atOnce = g.groups > 1 ? 1 : endPanel - firstPanel;
      runs.read(part, begin, end, kPlacesPerRun, [&](const ImageRuns::Run& r) {
        for (int64_t panel = firstPanel; panel < endPanel; panel += atOnce) {
          const int64_t column = panel * panelColumns;
          run(TiledProduct<T>{.rows = r.count,
                              .columns = std::min(atOnce * panelColumns, g.outPlanes - column),
                              .depth = g.patch,
                              .a = static_cast<T*>(r.images) + column / g.out * g.in * runs.planeStride(),
                              .aRows = r.places,
                              .aDepths = runs.offsets(),
                              .b = addressOf<T>(panels) + panel * panelSize,
                              .bDepths = 1,
                              .c = addressOf<T>(output) + r.first * g.outPlanes + column,
                              .cRows = g.outPlanes,
                              .bias = bias.defined() ? addressOf<T>(bias) + column : nullptr,
                              .packed = true});
        }
      });
    });
  });
}

/// Without strides, the gradient of the images is itself a convolution. That writes each element once, but multiplies
/// by padding wherever the output is smaller than the input.
bool gathersWell(const Grouped& g, DType dtype) {
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    if (g.stride[d] != 1 || g.padding[d] > (g.size[d] - 1) * g.dilation[d]) return false;
  }
  constexpr double kCostOfScattering = 1.25;
  return static_cast<double>(g.pixels()) / filling(g.in, dtype) <=
         kCostOfScattering * static_cast<double>(g.placeCount()) / filling(g.runLength(), dtype);
}

/// Each place adds to its patch, a run of it in each product. Patches overlap, so each thread takes whole images or, if
/// those are too few, some planes of one.
template <class T>
void scatterAlongPlanes(const Tensor& gradInput, const T* gradOutput, const Tensor& weight, const Grouped& g) {
  const int64_t imageParts = std::min<int64_t>(g.threads(), g.batch);
  const int64_t narrowest = 2 * tileWidths(dtypeOf<T>()).vector;
  int64_t planeParts = g.groups > 1 ? 1 : g.threads() / imageParts;
  while (planeParts > 1 && g.in % (planeParts * narrowest) != 0) --planeParts;
  const auto parts = static_cast<int>(imageParts * planeParts);
  WindowGeometry share = g;
  share.inPlanes /= planeParts;
  const int64_t in = g.in / planeParts;
  const int64_t tapsInRun = planeParts > 1 ? 1 : g.runLength() / g.in;
  const ImageRuns runs(gradInput.narrow(1, 0, share.inPlanes), share, parts, ImageRuns::Layout::ChannelsLast, g.groups);
  const Tensor filters = g.split(weight).transpose(2, 3).contiguous();
  parallelParts(parts, parts, [&](int part, int64_t /*begin*/, int64_t /*end*/) {
    const int64_t plane = part % planeParts * in;
    const auto imageAt = [&](int64_t next) { return g.batch * (part / planeParts + next) / imageParts; };
    runs.write(part, gradInput.narrow(1, plane, share.inPlanes), imageAt(0), imageAt(1), [&](const ImageRuns::Run& r) {
      for (int64_t group = 0; group < g.groups; ++group) {
        for (int64_t tap = 0; tap < g.taps(); tap += tapsInRun) {
          run(TiledProduct<T>{.rows = r.count,
                              .columns = tapsInRun * in,
                              .depth = g.out,
                              .a = gradOutput + r.first * g.outPlanes + group * g.out,
                              .aRows = g.outPlanes,
                              .aDepths = 1,
                              .b = addressOf<T>(filters) + group * g.out * g.patch + tap * g.in + plane,
                              .bDepths = g.patch,
                              .c = static_cast<T*>(r.images) + group * g.in + runs.offsets()[tap * in],
                              .cRows = r.places,
                              .accumulate = true});
        }
      }
    });
  });
}

/// For images of very few planes, vectors run along the places. A product gives each element of a patch its row of
/// gradients, which is then added to the row-major images.
template <class T>
void scatterAlongPlaces(const Tensor& gradInput, const T* gradOutput, const Tensor& weight, const Grouped& g) {
  const auto parts = static_cast<int>(std::min<int64_t>(g.threads(), g.batch));
  const ImageRuns runs(gradInput, g, parts, ImageRuns::Layout::RowMajor);
  const Tensor filters = g.split(weight).transpose(2, 3).contiguous();
  constexpr int64_t kStride = apartInCache(kPlacesPerRun);
  const Scratch<T> buffers(parts * g.patch * kStride);
  parallelParts(parts, g.batch, [&](int part, int64_t begin, int64_t end) {
    T* rows = &buffers[part * g.patch * kStride];
    runs.write(part, gradInput, begin, end, [&](const ImageRuns::Run& r) {
      run(TiledProduct<T>{.rows = g.patch,
                          .columns = r.count,
                          .depth = g.out,
                          .a = addressOf<T>(filters),
                          .aRows = 1,
                          .aDepths = g.patch,
                          .b = gradOutput + r.first * g.out,
                          .bDepths = 1,
                          .bColumnStride = g.out,
                          .c = rows,
                          .cRows = kStride});
      for (int64_t i = 0, length = 0; i < r.count; i += length) {
        length = std::min(r.count - i, g.places[2] - (r.first + i) % g.places[2]);
        T* corner = static_cast<T*>(r.images) + r.places[i];
        for (int64_t k = 0; k < g.patch; ++k) {
          T* to = corner + runs.offsets()[k];
          const T* from = rows + k * kStride + i;
          for (int64_t x = 0, step = g.stride[2]; x < length; ++x) to[x * step] += from[x];
        }
      }
    });
  });
}

void directBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight, const Grouped& g) {
  const DType dtype = weight.dtype();
  const bool fewPlanes = g.inPlanes <= kMostPlanesAlongPlaces && g.groups == 1 && g.patch <= kDepthBlock &&
                         filling(g.runLength(), dtype) < 0.75 && g.placeCount() >= tileWidths(dtype).vector;
  if (!fewPlanes && gathersWell(g, dtype))
    return correlate(gradInput, gradOutput, g.split(weight).permute({0, 3, 1, 2}), {}, {turnedAround(g), g.groups},
                     true);
  withFloatType(dtype, [&]<class T>(T) {
    (fewPlanes ? scatterAlongPlaces<T> : scatterAlongPlanes<T>)(gradInput, addressOf<T>(gradOutput), weight, g);
  });
}

template <class T>
void directBackwardFilter(const Tensor& gradWeight, const Tensor& input, const T* gradOutput, const Grouped& g,
                          double scale) {
  constexpr DType kDType = dtypeOf<T>();
  // Threads that share the places each have sums of their own, so they first share the groups or the patch's taps.
  const int64_t runLength = g.runLength();
  const bool mayGoAlongRuns =
      g.groups == 1 && filling(runLength, kDType) == 1 && runLength > g.out && g.out < 2 * tileWidths(kDType).vector;
  const int64_t rowsAtOnce = g.groups > 1 || mayGoAlongRuns ? g.patch : kTileRowMultiple;
  const Shares shares(g, kPlacesPerSum, ceilDiv(g.groups * g.patch, rowsAtOnce));
  const ImageRuns runs(input, g, shares.parts(), ImageRuns::Layout::Any, g.groups);
  // Vectors run along the filters, unless there are too few of those for a wide tile and a patch's runs suit better.
  const bool alongRuns =
      mayGoAlongRuns && runs.offsets()[runLength - 1] == runLength - 1 && (g.in == 1 || runs.offsets()[1] == 1);
  const int64_t rowStride = apartInCache(g.out);
  const Tensor partial =
      empty(alongRuns ? Shape{shares.ofPlaces, g.out, g.patch} : Shape{shares.ofPlaces, g.groups * g.patch, rowStride},
            kDType);
  // The patch's elements are read in the order of the images, and their sums kept in that of the weight.
  const Scratch<int64_t> sumRows(g.patch);
  for (int64_t tap = 0; tap < g.taps(); ++tap) {
    for (int64_t plane = 0; plane < g.in; ++plane) sumRows[tap * g.in + plane] = (plane * g.taps() + tap) * rowStride;
  }
  shares.run([&](int part, int64_t begin, int64_t end, int64_t firstShare, int64_t endShare) {
    T* sums = addressOf<T>(partial) + part / shares.ofOthers * partial.stride(0);
    const int64_t endRow = std::min(endShare * rowsAtOnce, g.groups * g.patch);
    runs.read(part, begin, end, kPlacesPerSum, [&](const ImageRuns::Run& r) {
      const T* x = static_cast<T*>(r.images);
      const T* dy = gradOutput + r.first * g.outPlanes;
      for (int64_t row = firstShare * rowsAtOnce; !alongRuns && row < endRow; row += g.patch) {
        const int64_t group = row / g.patch;
        run(TiledProduct<T>{.rows = std::min(g.patch, endRow - row),
                            .columns = g.out,
                            .depth = r.count,
                            .a = x + group * g.in * runs.planeStride(),
                            .aRows = runs.offsets() + row % g.patch,
                            .aDepths = r.places,
                            .b = dy + group * g.out,
                            .bDepths = g.outPlanes,
                            .c = sums + group * g.patch * rowStride,
                            .cRows = &sumRows[row % g.patch],
                            .accumulate = r.first > begin});
      }
      for (int64_t element = 0; alongRuns && element < g.patch; element += runLength) {
        run(TiledProduct<T>{.rows = g.out,
                            .columns = runLength,
                            .depth = r.count,
                            .a = dy,
                            .aRows = 1,
                            .aDepths = g.out,
                            .b = x + runs.offsets()[element],
                            .bDepths = r.places,
                            .c = sums + element,
                            .cRows = g.patch,
                            .accumulate = r.first > begin});
      }
    });
  });
  addUpParts(addressOf<T>(partial), static_cast<int>(shares.ofPlaces), partial.size(1), alongRuns ? g.patch : g.out,
             partial.size(2));
  if (alongRuns) {
    addInto(g.split(gradWeight)[0], partial[0].view({g.out, g.taps(), g.in}).transpose(1, 2), scale);
  } else {
    addInto(gradWeight.view({g.groups, g.out, g.patch}),
            partial[0].view({g.groups, g.patch, rowStride}).narrow(2, 0, g.out).transpose(1, 2), scale);
  }
}

void convolveDirectly(const ConvolutionProblem& p) {
  const Grouped g(p.geometry, p.groups);
  if (p.pass == WindowPass::BackwardData) return directBackwardData(p.images, p.results, p.weight, g);
  if (p.pass == WindowPass::Forward)
    return correlate(p.results, p.images, g.split(p.weight).permute({0, 3, 2, 1}), p.bias, g, false);
  withFloatType(p.weight.dtype(),
                [&]<class T>(T) { directBackwardFilter(p.weight, p.images, addressOf<T>(p.results), g, p.scale); });
}

}  // namespace

/// Narrow groups run together. Wide ones gain more from Winograd's method, which takes one at a time.
bool CpuBackend::convolve(const ConvolutionProblem& p) {
  const Grouped g(p.geometry, p.groups);
  const bool depthwise = g.in == 1 && g.out <= kMostFiltersForPlane;
  if (g.groups == 1 || depthwise ||
      std::max(g.in, g.out) > std::min(kWidestJointGroup, tileWidths(p.weight.dtype()).tile))
    return false;
  convolveDirectly(p);
  return true;
}

void CpuBackend::convolution(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                             const WindowGeometry& g) {
  if (!winogradForward(output, input, weight, bias, g))
    convolveDirectly({WindowPass::Forward, input, weight, output, bias, g, 1});
}

void CpuBackend::convolutionBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                                         const WindowGeometry& g) {
  if (!winogradBackwardData(gradInput, gradOutput, weight, g))
    convolveDirectly({WindowPass::BackwardData, gradInput, weight, gradOutput, {}, g, 1});
}

void CpuBackend::convolutionBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                           const WindowGeometry& g, double scale) {
  if (!winogradBackwardFilter(gradWeight, input, gradOutput, g, scale))
    convolveDirectly({WindowPass::BackwardFilter, input, gradWeight, gradOutput, {}, g, 1, scale});
}

}  // namespace wick
