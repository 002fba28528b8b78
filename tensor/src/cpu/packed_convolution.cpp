// Direct convolution as packed products, whose rows are the places of the window and whose segments are its taps.
#include "core/allocator.h"
#include "core/thread_pool.h"
#include "cpu/packed_product.h"
#include "cpu/packed_windows.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"

#include <wick/detail/storage.h>

#include <optional>
#include <utility>

namespace wick {
namespace {

/// Does `whole` for any number of rows and of groups, a run of rows at a time, and shares the runs' panels among the
/// threads. `locate(first, count, aRows, masks)` says where rows are. A group's a follows that of the one before.
template <class T, class Locate>
void multiplyInRuns(const PackedProduct<T>& whole, int64_t groups, bool masked, const Locate& locate) {
  const TileWidths widths = tileWidths(dtypeOf<T>());
  const int64_t depth = whole.segments * whole.length;
  const int64_t groupColumns = roundUp(whole.columns, widths.vector);
  const int64_t runRows = roundUp(ceilDiv(whole.rows, ceilDiv(whole.rows, kMostPackedRows)), kTileRowMultiple);
  const int64_t panels = ceilDiv(whole.columns, widths.tile);
  const int64_t items = ceilDiv(whole.rows, runRows) * groups * panels;
  const int64_t itemWork = std::clamp(whole.rows, kRowsToHideFilterLoads, runRows) * depth * groupColumns / panels;
  parallelFor(items, grainFor(itemWork, kMultiplyAddsPerPart), [&](int64_t item, int64_t end) {
    int64_t aRows[kMostPackedRows];
    int64_t cRows[kMostPackedRows];
    uint64_t masks[kMostPackedRows];
    PackedProduct<T> p = whole;
    p.aRows = aRows;
    p.cRows = cRows;
    p.masks = masked ? masks : nullptr;
    p.mayBeSparse = whole.length >= kShortestSparseDepth;
    int64_t panel = item % panels;
    int64_t group = item / panels % groups;
    for (int64_t first = item / panels / groups * runRows; item < end; first += runRows, group = 0) {
      p.rows = std::min(runRows, whole.rows - first);
      locate(first, p.rows, aRows, masks);
      for (int64_t i = 0; i < p.rows; ++i) cRows[i] = (first + i) * groups * whole.columns;
      for (; group < groups && item < end; ++group, panel = 0) {
        const int64_t count = std::min(panels - panel, end - item);
        const int64_t column = panel * widths.tile;
        const int64_t inResult = group * whole.columns + column;
        p.columns = std::min(count * widths.tile, whole.columns - column);
        p.a = whole.a + group * whole.length;
        p.b = whole.b + (group * groupColumns + column) * depth;
        p.c = whole.c + inResult;
        p.epilogue.bias = whole.epilogue.bias + group * groupColumns + column;
        if (whole.epilogue.addend != nullptr) p.epilogue.addend = whole.epilogue.addend + inResult;
        p.rows == 1 && p.segments == 1 && !masked ? runOneRow(p) : run(p);
        item += count;
      }
    }
  });
}

/// A bit for each tap along dimension `d` that is in the image at this place.
uint64_t tapsInside(const WindowGeometry& g, int d, int64_t place) {
  uint64_t bits = 0;
  for (int64_t tap = 0, at = place * g.stride[d] - g.padding[d]; tap < g.size[d]; ++tap, at += g.dilation[d])
    bits |= uint64_t{at >= 0 && at < g.image[d]} << tap;
  return bits;
}

/// Repeats `inner`, which has `width` bits, at each bit of `outer`.
uint64_t spreadBits(uint64_t outer, uint64_t inner, int64_t width) {
  uint64_t bits = 0;
  for (int64_t shift = 0; outer != 0; outer >>= 1, shift += width) bits |= (outer & 1) * inner << shift;
  return bits;
}

/// Copies one row of pixels to channels-last.
template <class T>
void copyPixels(const T* from, const ImageStrides& strides, int64_t width, int64_t planes, T* to) {
  if (strides.plane == 1 && strides.image[2] == planes) return void(std::copy_n(from, width * planes, to));
  const int64_t step = strides.image[2];
  for (int64_t plane = 0; plane < planes; ++plane, from += strides.plane, ++to) {
#pragma GCC unroll 4
    for (int64_t x = 0; x < width; ++x) to[x * planes] = from[x * step];
  }
}

}  // namespace

template <class T>
void multiplyPackedRows(int64_t rows, int64_t columns, int64_t depth, const T* a, const T* b, T* c,
                        const Epilogue<T>& epilogue) {
  const int64_t start = 0;
  multiplyInRuns(PackedProduct<T>{rows, columns, 1, depth, a, nullptr, &start, b, c, nullptr, epilogue}, 1, false,
                 [&](int64_t first, int64_t count, int64_t* aRows, uint64_t* /*masks*/) {
                   for (int64_t i = 0; i < count; ++i) aRows[i] = (first + i) * depth;
                 });
}

double shareInsideImage(const WindowGeometry& g) {
  double share = 1;
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    int64_t inside = 0;
    for (int64_t tap = 0; tap < g.size[d]; ++tap) {
      const int64_t start = tap * g.dilation[d] - g.padding[d];
      const int64_t first = ceilDiv(std::max<int64_t>(-start, 0), g.stride[d]);
      const int64_t end = std::min(g.places[d], ceilDiv(std::max<int64_t>(g.image[d] - start, 0), g.stride[d]));
      inside += std::max<int64_t>(end - first, 0);
    }
    share *= static_cast<double>(inside) / static_cast<double>(g.size[d] * g.places[d]);
  }
  return share;
}

bool skippingPaddingPays(const WindowGeometry& g, int64_t groups) {
  const auto depth = static_cast<double>(g.inPlanes) / static_cast<double>(groups);
  return g.isPadded() && g.taps() <= kMostMaskedTaps && shareInsideImage(g) * (depth + kDepthLostForTap) < depth;
}

template <class T>
void convolveInPlace(const PackedWindows<T>& windows, int64_t groups) {
  const WindowGeometry& g = windows.geometry;
  const bool masked = g.isPadded();
  const int64_t strides[] = {g.image[1] * g.image[2] * g.inPlanes, g.image[2] * g.inPlanes, g.inPlanes};
  // Where they can, the taps along the width are one segment.
  const int64_t joined = !masked && groups == 1 && g.dilation[2] == 1 ? g.size[2] : 1;
  const int64_t count = g.taps() / joined;
  int64_t few[kMostMaskedTaps];
  std::optional<Scratch<int64_t>> many;
  int64_t* const segments = count > kMostMaskedTaps ? many.emplace(count).data() : few;
  for (int64_t z = 0, i = 0; z < g.size[0]; ++z) {
    for (int64_t y = 0; y < g.size[1]; ++y) {
      for (int64_t x = 0; x < g.size[2]; x += joined)
        segments[i++] =
            z * g.dilation[0] * strides[0] + y * g.dilation[1] * strides[1] + x * g.dilation[2] * strides[2];
    }
  }

  const auto locate = [&](int64_t first, int64_t rows, int64_t* aRows, uint64_t* masks) {
    int64_t x = first % g.places[2];
    for (int64_t line = first / g.places[2], i = 0; i < rows; ++line, x = 0) {
      const int64_t y = line % g.places[1];
      const int64_t z = line / g.places[1] % g.places[0];
      const int64_t sample = line / g.places[1] / g.places[0];
      const int64_t start = (sample * g.image[0] + z * g.stride[0] - g.padding[0]) * strides[0] +
                            (y * g.stride[1] - g.padding[1]) * strides[1] - g.padding[2] * strides[2];
      const uint64_t lines = masked ? spreadBits(tapsInside(g, 0, z), tapsInside(g, 1, y), g.size[1]) : 0;
      for (; x < g.places[2] && i < rows; ++x, ++i) {
        aRows[i] = start + x * g.stride[2] * strides[2];
        if (masked) masks[i] = spreadBits(lines, tapsInside(g, 2, x), g.size[2]);
      }
    }
  };
  multiplyInRuns(
      PackedProduct<T>{g.batch * g.placeCount(), g.outPlanes / groups, count, joined * g.inPlanes / groups,
                       windows.images, nullptr, segments, windows.filters, windows.results, nullptr, windows.epilogue},
      groups, masked, locate);
}

template <class T>
void convolvePadded(const PackedWindows<T>& windows, int64_t groups, const Tensor& images) {
  const WindowGeometry& g = windows.geometry;
  WindowGeometry padded = g;
  for (int d = 0; d < WindowGeometry::kRank; ++d) padded.image[d] += 2 * std::exchange(padded.padding[d], 0);
  const int64_t atOnce = std::min(g.batch, ceilDiv(kPlacesToPadAtOnce * numThreads(), g.placeCount()));
  const int64_t lineLength = Shape{padded.image[2], g.inPlanes}.nElement();
  const Scratch<T> copies(Shape{atOnce, padded.image[0], padded.image[1], lineLength, sizeof(T)}.nElement() /
                          sizeof(T));
  const ImageStrides strides(images.strides());
  const int64_t margin = g.padding[2] * g.inPlanes;
  for (int64_t first = 0; first < g.batch; first += atOnce) {
    padded.batch = std::min(atOnce, g.batch - first);
    parallelFor(padded.batch * padded.image[0] * padded.image[1], grainFor(lineLength), [&](int64_t line, int64_t end) {
      for (; line < end; ++line) {
        T* to = &copies[line * lineLength];
        const int64_t y = line % padded.image[1] - g.padding[1];
        const int64_t z = line / padded.image[1] % padded.image[0] - g.padding[0];
        const int64_t sample = first + line / padded.image[1] / padded.image[0];
        const bool inside = y >= 0 && y < g.image[1] && z >= 0 && z < g.image[0];
        std::fill_n(to, inside ? margin : lineLength, 0);
        if (!inside) continue;
        copyPixels(addressOf<T>(images) + sample * strides.sample + z * strides.image[0] + y * strides.image[1],
                   strides, g.image[2], g.inPlanes, to + margin);
        std::fill_n(to + lineLength - margin, margin, 0);
      }
    });
    const int64_t offset = first * g.placeCount() * g.outPlanes;
    PackedWindows<T> part{padded, copies.data(), windows.filters, windows.results + offset, windows.epilogue};
    if (part.epilogue.addend != nullptr) part.epilogue.addend += offset;
    convolveInPlace(part, groups);
  }
}

template void multiplyPackedRows(int64_t, int64_t, int64_t, const float*, const float*, float*, const Epilogue<float>&);
template void multiplyPackedRows(int64_t, int64_t, int64_t, const double*, const double*, double*,
                                 const Epilogue<double>&);
template void convolveInPlace(const PackedWindows<float>&, int64_t);
template void convolveInPlace(const PackedWindows<double>&, int64_t);
template void convolvePadded(const PackedWindows<float>&, int64_t, const Tensor&);
template void convolvePadded(const PackedWindows<double>&, int64_t, const Tensor&);

}  // namespace wick
