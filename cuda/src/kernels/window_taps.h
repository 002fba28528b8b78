// Which pixel each tap of a window falls on, in both directions.
#pragma once

#include "core/loop.h"
#include "core/window_geometry.h"

namespace wick::gpu {

/// A pixel, a place or a tap.
struct Point {
  WICK_PORTABLE Point(int64_t number, const int64_t* sizes) {
    for (int d = 2; d > 0; --d) at[d] = takeDigit(number, sizes[d]);
    at[0] = number;
  }

  int64_t at[WindowGeometry::kRank];
};

/// The offset of the pixel under a tap of the window at `place`, or -1 in the padding.
WICK_PORTABLE int64_t pixelUnder(const WindowGeometry& g, const Point& place, const Point& tap,
                                 const int64_t* strides) {
  int64_t offset = 0;
  for (int d = 0; d < WindowGeometry::kRank; ++d) {
    const int64_t position = place.at[d] * g.stride[d] - g.padding[d] + tap.at[d] * g.dilation[d];
    if (position < 0 || position >= g.image[d]) return -1;
    offset += position * strides[d];
  }
  return offset;
}

/// The places of the windows that reach over a pixel, from `first` to `last` in each dimension.
struct Cover {
  WICK_PORTABLE Cover(const WindowGeometry& g, int64_t pixelNumber) {
    const Point pixel(pixelNumber, g.image);
    for (int d = 0; d < WindowGeometry::kRank; ++d) {
      padded[d] = pixel.at[d] + g.padding[d];
      const int64_t span = (g.size[d] - 1) * g.dilation[d] + 1;
      first[d] = padded[d] < span ? 0 : quotient(padded[d] - span, g.stride[d]) + 1;
      last[d] = quotient(padded[d], g.stride[d]);
      if (last[d] >= g.places[d]) last[d] = g.places[d] - 1;
    }
  }

  WICK_PORTABLE int64_t countAlong(int d) const { return last[d] < first[d] ? 0 : last[d] - first[d] + 1; }

  /// The tap of the window at `place` that is on the pixel, or -1 if the pixel lies between taps.
  WICK_PORTABLE int64_t tapAt(const WindowGeometry& g, int d, int64_t place) const {
    int64_t tap = padded[d] - place * g.stride[d];
    return g.dilation[d] == 1 || takeDigit(tap, g.dilation[d]) == 0 ? tap : -1;
  }

  int64_t padded[WindowGeometry::kRank];
  int64_t first[WindowGeometry::kRank];
  int64_t last[WindowGeometry::kRank];
};

/// Adds up `term(place, tap)` over the windows that cover a pixel. Gathering, unlike scattering, needs no atomics, so
/// the result repeats to the bit.
template <class T, class Term>
WICK_PORTABLE T sumOverWindows(const WindowGeometry& g, int64_t pixelNumber, const Term& term) {
  const Cover cover(g, pixelNumber);
  T total = 0;
  for (int64_t z = cover.first[0]; z <= cover.last[0]; ++z) {
    for (int64_t y = cover.first[1]; y <= cover.last[1]; ++y) {
      if (cover.tapAt(g, 0, z) < 0 || cover.tapAt(g, 1, y) < 0) continue;
      const int64_t tapRow = cover.tapAt(g, 0, z) * g.size[1] + cover.tapAt(g, 1, y);
      for (int64_t x = cover.first[2]; x <= cover.last[2]; ++x) {
        if (const int64_t tap = cover.tapAt(g, 2, x); tap >= 0)
          total += term((z * g.places[1] + y) * g.places[2] + x, tapRow * g.size[2] + tap);
      }
    }
  }
  return total;
}

}  // namespace wick::gpu
