#include "cpu/winograd_tiles.h"

#include "core/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/winograd_tiles.cpp"
#include <hwy/foreach_target.h>

#include "cpu/winograd_lines-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// One vector of planes in a tile.
template <class T>
struct Square {
  T* data;
  int64_t rowStride;
  int64_t columnStride;
};

/// Returns a sum in which every pixel has a part.
template <class Line, class T>
HWY_NOINLINE Vector<T> squareToPoints(const Square<T>& square, T* points, int64_t pointStride) {
  using V = Vector<T>;
  const auto [data, rowStride, columnStride] = square;
  V half[Line::kSide][kPointsOnSide];
  WICK_UNROLL for (int i = 0; i < Line::kSide; ++i) {
    V x[Line::kSide];
    WICK_UNROLL for (int j = 0; j < Line::kSide; ++j) x[j] = load(data + i * rowStride + j * columnStride);
    Line::toPoints(x, half[i]);
  }
  V probe(0);
  WICK_UNROLL for (int j = 0; j < kPointsOnSide; ++j) {
    V x[Line::kSide];
    V p[kPointsOnSide];
    WICK_UNROLL for (int i = 0; i < Line::kSide; ++i) x[i] = half[i][j];
    Line::toPoints(x, p);
    WICK_UNROLL for (int i = 0; i < kPointsOnSide; ++i, points += pointStride) store(p[i], points);
    if (Line::kSide == kPointsOnSide ? j == 0 || j == 5 : j == 1)
      probe = probe + (Line::kSide == kPointsOnSide ? p[0] + p[5] : p[1]);
  }
  return probe;
}

/// Windows are added to the square. The others replace it, with `bias` added.
template <class Line, class T>
HWY_NOINLINE void squareFromPoints(const Square<T>& square, const T* points, int64_t pointStride, Vector<T> bias) {
  using V = Vector<T>;
  const auto [data, rowStride, columnStride] = square;
  V half[kPointsOnSide][Line::kSide];
  WICK_UNROLL for (int j = 0; j < kPointsOnSide; ++j) {
    V p[kPointsOnSide];
    WICK_UNROLL for (int i = 0; i < kPointsOnSide; ++i, points += pointStride) p[i] = load(points);
    Line::fromPoints(p, half[j]);
  }
  WICK_UNROLL for (int i = 0; i < Line::kSide; ++i) {
    V p[kPointsOnSide];
    V x[Line::kSide];
    WICK_UNROLL for (int j = 0; j < kPointsOnSide; ++j) p[j] = half[j][i];
    Line::fromPoints(p, x);
    WICK_UNROLL for (int j = 0; j < Line::kSide; ++j) {
      T* to = data + i * rowStride + j * columnStride;
      store(x[j] + (Line::kSide == kPointsOnSide ? load(to) : bias), to);
    }
  }
}

/// The rows or the columns of a tile that are inside the image.
struct Inside {
  Inside(int64_t start, int64_t side, int64_t length)
      : begin(std::max<int64_t>(-start, 0)), end(std::min(side, length - start)) {}

  int64_t begin;
  int64_t end;
};

template <class T>
struct Transform {
  int64_t side;
  Vector<T> (*toPoints)(const Square<T>&, T*, int64_t);
  void (*fromPoints)(const Square<T>&, const T*, int64_t, Vector<T>);
};

template <class Line, class T>
constexpr Transform<T> kTransform{Line::kSide, squareToPoints<Line, T>, squareFromPoints<Line, T>};

template <class T>
Transform<T> transformOf(const WinogradTiles<T>& t) {
  if (t.kind == TileKind::Windows) return kTransform<WindowLine, T>;
  if (t.kind == TileKind::Results)
    return t.filterSide == 3 ? kTransform<ResultLine<4>, T> : kTransform<ResultLine<2>, T>;
  return t.filterSide == 3 ? kTransform<FilterLine<3>, T> : kTransform<FilterLine<5>, T>;
}

/// A square that crosses the image's edge, or has only some of its lanes, goes by way of a whole one on the stack.
template <bool ToPoints, class T>
bool transformTiles(const WinogradTiles<T> t) {
  using V = Vector<T>;
  const Transform<T> transform = transformOf(t);
  const int64_t side = transform.side;
  const int64_t step = kPointsOnSide + 1 - t.filterSide;
  const int64_t rowStride = t.width * t.planes;
  const bool adds = t.kind == TileKind::Windows;
  HWY_ALIGN T buffer[kPoints * kLanes<T>];
  const Square<T> staged{buffer, side * kLanes<T>, kLanes<T>};
  V probe(0);
  T* points = t.points;
  int64_t column = t.first % t.across;
  int64_t row = t.first / t.across % t.down;
  int64_t sample = t.first / t.across / t.down;
  for (int64_t tile = 0; tile < t.count; ++tile) {
    const int64_t top = row * step - t.padding[0];
    const int64_t left = column * step - t.padding[1];
    const Inside rows(top, side, t.height);
    const Inside columns(left, side, t.width);
    const bool inside = rows.end - rows.begin == side && columns.end - columns.begin == side;
    const int64_t corner = (sample * t.height + top) * rowStride + left * t.planes;
    for (int64_t plane = 0; plane < t.planes; plane += kLanes<T>, points += kLanes<T>) {
      const int64_t lanes = t.planes - plane;
      const bool whole = inside && lanes >= kLanes<T>;
      const Square<T> square = whole ? Square<T>{t.images + corner + plane, rowStride, t.planes} : staged;
      if (!whole && (ToPoints || adds)) {
        for (int64_t i = 0; i < side; ++i) {
          const bool any = i >= rows.begin && i < rows.end;
          WICK_UNROLL for (int64_t j = 0; j < kPointsOnSide; ++j) {
            const int64_t at = corner + plane + i * rowStride + j * t.planes;
            store(any && j >= columns.begin && j < columns.end ? load(t.images + at, lanes) : V(0),
                  buffer + (i * side + j) * kLanes<T>);
          }
        }
      }
      if constexpr (ToPoints) {
        probe = multiplyAdd(transform.toPoints(square, points, t.pointStride), V(0), probe);
        continue;
      }
      transform.fromPoints(square, points, t.pointStride, t.bias != nullptr ? load(t.bias + plane, lanes) : V(0));
      for (int64_t i = rows.begin; !whole && i < rows.end; ++i) {
        for (int64_t j = columns.begin; j < columns.end; ++j)
          store(load(buffer + (i * side + j) * kLanes<T>), t.images + (corner + plane + i * rowStride + j * t.planes),
                lanes);
      }
    }
    if (++column < t.across) continue;
    column = 0;
    if (++row < t.down) continue;
    row = 0;
    ++sample;
  }
  return sumOfLanes(probe) == 0;
}

}  // namespace

bool transformFloats(const WinogradTiles<float>& tiles, bool to) {
  return to ? transformTiles<true>(tiles) : transformTiles<false>(tiles);
}

bool transformDoubles(const WinogradTiles<double>& tiles, bool to) {
  return to ? transformTiles<true>(tiles) : transformTiles<false>(tiles);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(transformFloats);
HWY_EXPORT(transformDoubles);

bool toPoints(const WinogradTiles<float>& tiles) { return HWY_DYNAMIC_DISPATCH(transformFloats)(tiles, true); }
bool toPoints(const WinogradTiles<double>& tiles) { return HWY_DYNAMIC_DISPATCH(transformDoubles)(tiles, true); }
void fromPoints(const WinogradTiles<float>& tiles) { HWY_DYNAMIC_DISPATCH(transformFloats)(tiles, false); }
void fromPoints(const WinogradTiles<double>& tiles) { HWY_DYNAMIC_DISPATCH(transformDoubles)(tiles, false); }

}  // namespace wick
#endif
