// Winograd's method with filters that were transformed beforehand, and an epilogue after the last transform.
#include "core/allocator.h"
#include "core/thread_pool.h"
#include "cpu/packed_product.h"
#include "cpu/packed_windows.h"
#include "cpu/prefetch.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"

#include <wick/tensor/factories.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/packed_winograd.cpp"
#include <hwy/foreach_target.h>

#include "cpu/epilogue-inl.h"
#include "cpu/winograd_lines-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

// The lines for the four points 0, 1, -1 and infinity.

struct ShortWindowLine {
  static constexpr int kSide = 4;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    p[0] = x[0] - x[2];
    p[1] = x[1] + x[2];
    p[2] = x[2] - x[1];
    p[3] = x[3] - x[1];
  }
};

struct ShortFilterLine {
  static constexpr int kSide = 3;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    p[0] = x[0];
    p[1] = V(0.5) * (x[0] + x[2] + x[1]);
    p[2] = V(0.5) * (x[0] + x[2] - x[1]);
    p[3] = x[2];
  }
};

struct ShortResultLine {
  static constexpr int kSide = 2;

  template <class V>
  HWY_INLINE static void fromPoints(const V* p, V* x) {
    x[0] = p[0] + p[1] + p[2];
    x[1] = p[1] - p[2] + p[3];
  }
};

// The lines for the eight points 0, ±kFar[0], ±kFar[1], ±kFar[2] and infinity, made as those for six are.

constexpr int kMostPoints = 64;
constexpr double kFar[] = {0.5, 1, 2};
constexpr double squareOfPair(int pair) { return kFar[pair % 3] * kFar[pair % 3]; }

struct LongWindowLine {
  static constexpr int kSide = 8;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    // (z² - 1/4)(z² - 1)(z² - 4) is 0 at all the pairs.
    p[0] = scaleAdd(5.25, x[2] - x[4], x[6] - x[0]);
    p[7] = scaleAdd(5.25, x[3] - x[5], x[7] - x[1]);
    WICK_UNROLL for (int pair = 0; pair < 3; ++pair) {
      const double sum = squareOfPair(pair + 1) + squareOfPair(pair + 2);
      const double product = squareOfPair(pair + 1) * squareOfPair(pair + 2);
      const V even = scaleAdd(product, x[2], scaleAdd(-sum, x[4], x[6]));
      const V odd = scaleAdd(product, x[1], scaleAdd(-sum, x[3], x[5]));
      p[2 * pair + 1] = scaleAdd(kFar[pair], odd, even);
      p[2 * pair + 2] = scaleAdd(-kFar[pair], odd, even);
    }
  }
};

struct LongFilterLine {
  static constexpr int kSide = 5;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    p[0] = -x[0];
    p[7] = x[4];
    WICK_UNROLL for (int pair = 0; pair < 3; ++pair) {
      const double square = squareOfPair(pair);
      const V factor(1 / (2 * square * (square - squareOfPair(pair + 1)) * (square - squareOfPair(pair + 2))));
      const V even = scaleAdd(square, scaleAdd(square, x[4], x[2]), x[0]);
      const V odd = scaleAdd(square, x[3], x[1]);
      p[2 * pair + 1] = factor * scaleAdd(kFar[pair], odd, even);
      p[2 * pair + 2] = factor * scaleAdd(-kFar[pair], odd, even);
    }
  }
};

struct LongResultLine {
  static constexpr int kSide = 4;

  template <class V>
  HWY_INLINE static void fromPoints(const V* p, V* x) {
    const V even[] = {p[1] + p[2], p[3] + p[4], p[5] + p[6]};
    const V odd[] = {p[1] - p[2], p[3] - p[4], p[5] - p[6]};
    x[0] = p[0] + even[0] + even[1] + even[2];
    x[1] = scaleAdd(0.5, odd[0], scaleAdd(2, odd[2], odd[1]));
    x[2] = scaleAdd(0.25, even[0], scaleAdd(4, even[2], even[1]));
    x[3] = scaleAdd(0.125, odd[0], scaleAdd(8, odd[2], odd[1] + p[7]));
  }
};

/// Transforms `count` squares, of which `pixels` are the first's elements in row-major order. Returns false if it met
/// an infinity or NaN in a window.
template <class Line, int Points, class T>
HWY_NOINLINE bool squaresToPoints(const T* const* pixels, int64_t count, T* points, int64_t pointStride) {
  using V = Vector<T>;
  constexpr int kSide = Line::kSide;
  V probe(0);
  for (int64_t at = 0; at < count; at += kLanes<T>) {
    V half[kSide][Points];
    const auto alongRows = [&](int64_t lanes) HWY_ATTR __attribute__((always_inline)) {
      WICK_UNROLL for (int i = 0; i < kSide; ++i) {
        V x[kSide];
        WICK_UNROLL for (int j = 0; j < kSide; ++j) x[j] = load(pixels[i * kSide + j] + at, lanes);
        Line::toPoints(x, half[i]);
      }
    };
    at + kLanes<T> <= count ? alongRows(kLanes<T>) : alongRows(std::min(count - at, kLanes<T> - 1));
    T* to = points + at;
    WICK_UNROLL for (int j = 0; j < Points; ++j) {
      V x[kSide];
      V p[Points];
      WICK_UNROLL for (int i = 0; i < kSide; ++i) x[i] = half[i][j];
      Line::toPoints(x, p);
      WICK_UNROLL for (int i = 0; i < Points; ++i, to += pointStride) store(p[i], to);
      // Every pixel has a part in one of the corners.
      if (j == 0 || j == Points - 1) probe = multiplyAdd(p[0] + p[Points - 1], V(0), probe);
    }
  }
  return sumOfLanes(probe) == 0;
}

/// Writes the first `rows` and `columns` of the tile whose corner is at offset `corner` of the results.
template <class Line, int Points, class T>
HWY_NOINLINE void resultsFromPoints(const PackedWindows<T>& windows, int64_t corner, int64_t rows, int64_t columns,
                                    const T* points, int64_t pointStride) {
  using V = Vector<T>;
  const int64_t planes = windows.geometry.outPlanes;
  const int64_t rowStride = windows.geometry.places[2] * planes;
  const Epilogue<T> epilogue = windows.epilogue;
  T* const results = windows.results;
  for (int64_t plane = 0; plane < planes; plane += kLanes<T>) {
    V half[Points][Line::kSide];
    const T* from = points + plane;
    WICK_UNROLL for (int j = 0; j < Points; ++j) {
      V p[Points];
      WICK_UNROLL for (int i = 0; i < Points; ++i, from += pointStride) p[i] = load(from);
      Line::fromPoints(p, half[j]);
    }
    const V bias = load(epilogue.bias + plane);
    WICK_UNROLL for (int i = 0; i < Line::kSide; ++i) {
      if (i == rows) break;
      V p[Points];
      V x[Line::kSide];
      WICK_UNROLL for (int j = 0; j < Points; ++j) p[j] = half[j][i];
      Line::fromPoints(p, x);
      WICK_UNROLL for (int j = 0; j < Line::kSide; ++j) {
        if (j == columns) break;
        const int64_t at = corner + i * rowStride + j * planes + plane;
        V y = x[j] + bias;
        if (epilogue.addend != nullptr) y = y + load(epilogue.addend + at, planes - plane);
        store(clampKeepingNaN(y, V(epilogue.low), V(epilogue.high)), results + at, planes - plane);
      }
    }
  }
}

template <class T>
struct Transforms {
  bool (*ofWindows)(const T* const*, int64_t, T*, int64_t);
  bool (*ofFilters)(const T* const*, int64_t, T*, int64_t);
  void (*toResults)(const PackedWindows<T>&, int64_t, int64_t, int64_t, const T*, int64_t);
};

template <class Window, class Filter, class Result, class T>
constexpr Transforms<T> kTransforms{squaresToPoints<Window, Window::kSide, T>,
                                    squaresToPoints<Filter, Window::kSide, T>,
                                    resultsFromPoints<Result, Window::kSide, T>};

template <class T>
Transforms<T> transformsOf(WinogradKind kind) {
  return kind == WinogradKind::TwoOfThree    ? kTransforms<ShortWindowLine, ShortFilterLine, ShortResultLine, T>
         : kind == WinogradKind::FourOfThree ? kTransforms<WindowLine, FilterLine<3>, ResultLine<4>, T>
         : kind == WinogradKind::TwoOfFive   ? kTransforms<WindowLine, FilterLine<5>, ResultLine<2>, T>
                                             : kTransforms<LongWindowLine, LongFilterLine, LongResultLine, T>;
}

template <class T>
void fillFilterPoints(WinogradKind kind, const Tensor& filters, int64_t in, const Tensor& points) {
  const int64_t side = pointSideOf(kind) + 1 - resultSideOf(kind);
  const int64_t panel = in * tileWidths(dtypeOf<T>()).tile;
  for (int64_t first = 0; first < points.size(1); first += panel) {
    const int64_t count = std::min(panel, points.size(1) - first);
    const T* taps[kMostPoints];
    for (int64_t tap = 0; tap < side * side; ++tap)
      taps[tap] = addressOf<T>(filters) + first * side * side + tap * count;
    transformsOf<T>(kind).ofFilters(taps, count, addressOf<T>(points) + first, points.size(1));
  }
}

/// A convolution, cut into tiles. A group of them is transformed, multiplied and transformed back at a time.
template <class T>
class PointConvolution {
 public:
  PointConvolution(WinogradKind kind, const PackedWindows<T>& windows)
      : windows_(windows),
        g_(windows.geometry),
        transforms_(transformsOf<T>(kind)),
        step_(resultSideOf(kind)),
        side_(pointSideOf(kind)),
        down_(ceilDiv(g_.places[1], step_)),
        across_(ceilDiv(g_.places[2], step_)),
        in_(roundUp(g_.inPlanes, kLanes<T>)),
        out_(roundUp(g_.outPlanes, kLanes<T>)) {}

  bool run() const {
    const int64_t tiles = g_.batch * down_ * across_;
    const int64_t points = side_ * side_;
    const int parts = partsFor(tiles * points, grainFor(in_ * out_, kMultiplyAddsPerPart));
    // With enough tiles each thread takes its own. Otherwise all work on one group, a step at a time.
    const int owners = tiles >= parts * kFewestTilesForThread ? parts : 1;
    const int helpers = parts / owners;
    constexpr int64_t kSize = sizeof(T);
    const int64_t fitting =
        kTileGroupBytes / (points * std::max(in_, out_) * kSize * kTileRowMultiple) * kTileRowMultiple;
    const int64_t longest = points * in_ * out_ * kSize <= kResidentPointBytes
                                ? std::clamp(fitting, kTileRowMultiple, kMostPackedRows)
                                : kLargeTileGroup;
    const int64_t share = ceilDiv(tiles, owners);
    const int64_t group = std::min(share, roundUp(ceilDiv(share, ceilDiv(share, longest)), kWideTileRows));
    // An odd number of cache lines spreads the points over the sets of the cache.
    const int64_t stride = (ceilDiv(group * std::max(in_, out_), kLineElements<T>) | 1) * kLineElements<T>;
    // On one thread, a point's products take the room of the windows' point before it.
    const int64_t shift = helpers == 1 ? 1 : points;
    const int64_t room = (points + shift) * stride;
    const Scratch<T> buffers(owners * room + in_);
    const T* zeros = std::fill_n(&buffers[owners * room], in_, 0) - in_;

    std::atomic<bool> finite = true;
    parallelParts(owners, tiles, [&](int owner, int64_t first, int64_t end) {
      T* products = &buffers[owner * room];
      T* windows = products + shift * stride;
      for (; first < end && finite; first += group) {
        const int64_t count = std::min(group, end - first);
        parallelParts(helpers, count, [&](int, int64_t i, int64_t last) {
          for (; i < last; ++i) {
            if (!readTile(first + i, zeros, windows + i * in_, stride)) finite = false;
          }
        });
        parallelParts(helpers, points, [&](int, int64_t point, int64_t last) {
          multiply(point, last, count, windows, products, stride);
        });
        parallelParts(helpers, count, [&](int, int64_t i, int64_t last) {
          for (; i < last; ++i) writeTile(first + i, products + i * out_, stride);
        });
      }
    });
    return finite;
  }

 private:
  struct Corner {
    int64_t sample, top, left;
  };
  Corner cornerOf(int64_t tile) const {
    return {tile / across_ / down_, tile / across_ % down_ * step_, tile % across_ * step_};
  }

  bool readTile(int64_t tile, const T* zeros, T* points, int64_t stride) const {
    const auto [sample, top, left] = cornerOf(tile);
    const T* pixels[kMostPoints];
    for (int64_t i = 0, y = top - g_.padding[1]; i < side_; ++i, ++y) {
      const int64_t line = (sample * g_.image[1] + y) * g_.image[2];
      const uint64_t width = y >= 0 && y < g_.image[1] ? g_.image[2] : 0;
      for (int64_t j = 0, x = left - g_.padding[2]; j < side_; ++j, ++x)
        pixels[i * side_ + j] = static_cast<uint64_t>(x) < width ? windows_.images + (line + x) * g_.inPlanes : zeros;
    }
    return transforms_.ofWindows(pixels, g_.inPlanes, points, stride);
  }

  void multiply(int64_t point, int64_t end, int64_t tiles, const T* windows, T* products, int64_t stride) const {
    int64_t aRows[kMostPackedRows];
    int64_t cRows[kMostPackedRows];
    for (int64_t i = 0; i < tiles; ++i) aRows[i] = i * in_, cRows[i] = i * out_;
    const int64_t start = 0;
    for (; point < end; ++point) {
      wick::run(PackedProduct<T>{tiles, out_, 1, g_.inPlanes, windows + point * stride, aRows, &start,
                                 windows_.filters + point * g_.inPlanes * out_, products + point * stride, cRows});
    }
  }

  void writeTile(int64_t tile, const T* points, int64_t stride) const {
    const auto [sample, top, left] = cornerOf(tile);
    transforms_.toResults(windows_, ((sample * g_.places[1] + top) * g_.places[2] + left) * g_.outPlanes,
                          g_.places[1] - top, g_.places[2] - left, points, stride);
  }

  const PackedWindows<T>& windows_;
  const WindowGeometry& g_;
  Transforms<T> transforms_;
  int64_t step_, side_;
  int64_t down_, across_;
  int64_t in_, out_;  // planes, up to whole vectors
};

}  // namespace

void transformPackedFilters(WinogradKind kind, const Tensor& filters, int64_t in, const Tensor& points) {
  (filters.dtype() == DType::Float32 ? fillFilterPoints<float> : fillFilterPoints<double>)(kind, filters, in, points);
}

bool convolveFloatPoints(WinogradKind kind, const PackedWindows<float>& windows) {
  return PointConvolution<float>(kind, windows).run();
}

bool convolveDoublePoints(WinogradKind kind, const PackedWindows<double>& windows) {
  return PointConvolution<double>(kind, windows).run();
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(transformPackedFilters);
HWY_EXPORT(convolveFloatPoints);
HWY_EXPORT(convolveDoublePoints);

Tensor packedFilterPoints(WinogradKind kind, const Tensor& filters, int64_t in, int64_t out) {
  Tensor points = empty({pointSideOf(kind) * pointSideOf(kind), in * roundUp(out, tileWidths(filters.dtype()).vector)},
                        filters.dtype());
  HWY_DYNAMIC_DISPATCH(transformPackedFilters)(kind, filters, in, points);
  return points;
}

bool convolveByPoints(WinogradKind kind, const PackedWindows<float>& windows) {
  return HWY_DYNAMIC_DISPATCH(convolveFloatPoints)(kind, windows);
}

bool convolveByPoints(WinogradKind kind, const PackedWindows<double>& windows) {
  return HWY_DYNAMIC_DISPATCH(convolveDoublePoints)(kind, windows);
}

}  // namespace wick
#endif
