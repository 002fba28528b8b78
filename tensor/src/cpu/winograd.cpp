#include "cpu/winograd.h"

#include "core/allocator.h"
#include "core/backend.h"
#include "core/layout.h"
#include "core/thread_pool.h"
#include "cpu/map.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "cpu/winograd_tiles.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

/// How the images are cut into tiles, and the tiles into groups whose points stay in L2 from one step to the next.
class Tiling {
 public:
  Tiling(const WindowGeometry& g, DType dtype) : g_(g), lanes_(tileWidths(dtype).vector) {
    const int64_t side = g.size[2];
    const auto plain = [&](int d) { return g.size[d] == side && g.stride[d] == 1 && g.dilation[d] == 1; };
    if (g.rank != 2 || (side != 3 && side != 5) || !plain(1) || !plain(2)) return;
    down_ = ceilDiv(g.places[1], kPointsOnSide + 1 - side);
    across_ = ceilDiv(g.places[2], kPointsOnSide + 1 - side);
    const auto tileBytes =
        static_cast<int64_t>(kPoints * (whole(g.inPlanes) + whole(g.outPlanes)) * elementSize(dtype));
    group_ = kTileRowMultiple * std::clamp<int64_t>(kWinogradGroupBytes / tileBytes / kTileRowMultiple,
                                                    kFewestStripsInGroup, kMostStripsInGroup);
  }

  /// It compares what one thread has to do, in multiply-adds of one lane. Every thread reads all the filters' points.
  bool pays() const {
    constexpr double kForPlaneOfTile = 300;
    constexpr double kForPointOfFilter = 12;
    const auto in = static_cast<double>(whole(g_.inPlanes));
    const auto out = static_cast<double>(whole(g_.outPlanes));
    const double cost = static_cast<double>(count()) / parts() * (kPoints * in * out + kForPlaneOfTile * (in + out)) +
                        kForPointOfFilter * kPoints * in * out;
    const double direct = static_cast<double>(g_.batch * g_.placeCount() * g_.patchSize()) * out;
    return count() > 0 && cost < 0.9 * direct / partsFor(convert<int64_t>(direct), kMultiplyAddsPerPart);
  }

  int64_t perImage() const { return down_ * across_; }
  int64_t count() const { return g_.batch * perImage(); }
  int parts() const {
    return partsFor(count(),
                    std::max(kTileRowMultiple, grainFor(kPoints * g_.inPlanes * g_.outPlanes, kMultiplyAddsPerPart)));
  }
  int64_t whole(int64_t planes) const { return roundUp(planes, lanes_); }
  /// An odd number of vectors, which spreads the points over the sets of the cache.
  int64_t pointStride(int64_t elements) const { return (ceilDiv(elements, lanes_) | 1) * lanes_; }
  /// The room for the points of a group.
  int64_t roomFor(const Tensor& images) const { return kPoints * pointStride(group_ * whole(images.size(1))); }

  template <class T>
  WinogradTiles<T> tiles(TileKind kind, const Tensor& images, T* points) const {
    const bool padded = kind == TileKind::Windows;
    return {.kind = kind,
            .filterSide = g_.size[2],
            .images = addressOf<T>(images),
            .height = images.size(2),
            .width = images.size(3),
            .planes = images.size(1),
            .padding = {padded ? g_.padding[1] : 0, padded ? g_.padding[2] : 0},
            .down = down_,
            .across = across_,
            .points = points,
            .pointStride = roomFor(images) / kPoints};
  }

  /// `filters` is (taps, planes).
  template <class T>
  WinogradTiles<T> filterTile(T* filters, int64_t planes, T* points, int64_t stride) const {
    return {.kind = TileKind::Filters,
            .filterSide = g_.size[2],
            .images = filters,
            .height = g_.size[2],
            .width = g_.size[2],
            .planes = planes,
            .points = points,
            .pointStride = stride};
  }

  /// About the rows of the images that the group after `t` covers, or with `offset` 0 its own.
  template <class T>
  std::span<const T> rowsOf(const WinogradTiles<T>& t, int64_t offset = 1) const {
    const auto start = [&](int64_t tile) {
      const int64_t row = std::min(tile, count()) / across_;
      return (row / down_ * t.height + std::min(row % down_ * (kPointsOnSide + 1 - t.filterSide), t.height)) * t.width *
             t.planes;
    };
    return {t.images + start(t.first + offset * group_), t.images + start(t.first + (offset + 1) * group_)};
  }

  /// Sets `a` and `b` to each group of the tiles [begin, end), for as long as `body()` gives true.
  template <class Tiles, class Body>
  bool forGroups(int64_t begin, int64_t end, Tiles& a, Tiles& b, const Body& body) const {
    for (int64_t first = begin; first < end; first += group_) {
      a.first = b.first = first;
      a.count = b.count = std::min(group_, end - first);
      if (!body()) return false;
    }
    return true;
  }

 private:
  const WindowGeometry& g_;
  int64_t lanes_;
  int64_t down_ = 0;
  int64_t across_ = 0;
  int64_t group_ = 0;
};

/// (kPoints, the packed panels of one point), or undefined if a weight is not finite.
template <class T>
Tensor filterPoints(const Tiling& tiling, const Tensor& filters) {
  const int64_t depth = filters.size(1);
  const int64_t columns = tiling.whole(filters.size(2));
  const int64_t tile = tileWidths(dtypeOf<T>()).tile;
  const Tensor panels = packPanels(filters);
  const Tensor points = empty({kPoints, tiling.pointStride(depth * columns)}, dtypeOf<T>());
  std::atomic<bool> finite = true;
  parallelFor(ceilDiv(columns, tile), grainFor(kPoints * depth * tile), [&](int64_t begin, int64_t end) {
    for (int64_t column = begin * tile; column < end * tile; column += tile) {
      if (!toPoints(tiling.filterTile(addressOf<T>(panels) + column * depth * filters.size(0),
                                      depth * std::min(tile, columns - column), addressOf<T>(points) + column * depth,
                                      points.stride(0))))
        finite = false;
    }
  });
  return finite ? points : Tensor();
}

/// From windows to results, or else back. Windows overlap, so on the way back each thread takes whole images.
template <class T>
bool throughFilters(const Tiling& tiling, const Tensor& to, const Tensor& from, const Tensor& filters,
                    const Tensor& bias, bool forward) {
  const int parts = tiling.parts();
  if (!forward && parts > to.size(0)) return false;
  const Tensor weights = filterPoints<T>(tiling, filters);
  if (!weights.defined()) return false;
  const int64_t room = tiling.roomFor(from) + tiling.roomFor(to);
  const Scratch<T> buffers(parts * room);
  const int64_t unit = forward ? 1 : tiling.perImage();
  std::atomic<bool> finite = true;
  parallelParts(parts, tiling.count() / unit, [&](int part, int64_t begin, int64_t end) {
    auto a = tiling.tiles(forward ? TileKind::Windows : TileKind::Results, from, &buffers[part * room]);
    auto c = tiling.tiles(forward ? TileKind::Results : TileKind::Windows, to, a.points + tiling.roomFor(from));
    c.bias = addressOf<T>(bias);
    const int64_t imageSize = c.height * c.width * c.planes;
    const bool done = tiling.forGroups(begin * unit, end * unit, a, c, [&] {
      if (!toPoints(a)) return false;
      run(TiledProduct<T>{.rows = a.count,
                          .columns = tiling.whole(c.planes),
                          .depth = a.planes,
                          .a = a.points,
                          .aRows = tiling.whole(a.planes),
                          .aDepths = 1,
                          .b = addressOf<T>(weights),
                          .bDepths = 1,
                          .c = c.points,
                          .cRows = tiling.whole(c.planes),
                          .packed = true,
                          .repeats = {kPoints, a.pointStride, weights.stride(0), c.pointStride},
                          .upcoming = {tiling.rowsOf(c, 0), tiling.rowsOf(a)}});
      if (!forward)
        std::fill(c.images + ceilDiv(c.first, unit) * imageSize,
                  c.images + ceilDiv(c.first + c.count, unit) * imageSize, 0);
      fromPoints(c);
      return true;
    });
    if (!done) finite = false;
  });
  return finite;
}

template <class T>
bool toFilters(const Tiling& tiling, const Tensor& gradFilters, const Tensor& input, const Tensor& gradOutput,
               double scale) {
  const int parts = tiling.parts();
  const int64_t rows = input.size(1);
  const int64_t columns = tiling.whole(gradOutput.size(1));
  const Tensor sums = empty({parts, kPoints, tiling.pointStride(rows * columns)}, dtypeOf<T>());
  const int64_t room = tiling.roomFor(input) + tiling.roomFor(gradOutput);
  const Scratch<T> buffers(parts * room);
  std::atomic<bool> finite = true;
  parallelParts(parts, tiling.count(), [&](int part, int64_t begin, int64_t end) {
    auto a = tiling.tiles(TileKind::Windows, input, &buffers[part * room]);
    auto b = tiling.tiles(TileKind::Results, gradOutput, a.points + tiling.roomFor(input));
    const bool done = tiling.forGroups(begin, end, a, b, [&] {
      if (!toPoints(a) || !toPoints(b)) return false;
      run(TiledProduct<T>{.rows = rows,
                          .columns = columns,
                          .depth = a.count,
                          .a = a.points,
                          .aRows = 1,
                          .aDepths = tiling.whole(rows),
                          .b = b.points,
                          .bDepths = columns,
                          .c = addressOf<T>(sums) + part * sums.stride(0),
                          .cRows = columns,
                          .accumulate = a.first > begin,
                          .repeats = {kPoints, a.pointStride, b.pointStride, sums.stride(1)},
                          .upcoming = {tiling.rowsOf(a), tiling.rowsOf(b)}});
      return true;
    });
    if (!done) finite = false;
  });
  if (!finite) return false;
  const Tensor used = sums.narrow(2, 0, rows * columns);
  for (int part = 1; part < parts; ++part) addInto(used[0], used[part]);
  const Tensor gradient = empty({gradFilters.size(0), rows, columns}, dtypeOf<T>());
  fromPoints(tiling.filterTile(addressOf<T>(gradient), rows * columns, addressOf<T>(sums), sums.stride(1)));
  addInto(gradFilters, gradient.narrow(2, 0, gradOutput.size(1)), scale);
  return true;
}

}  // namespace

bool winogradPays(const Shape& inputSizes, int64_t outPlanes, const kernels::Window& window, DType dtype) {
  const WindowGeometry geometry("convolution", inputSizes, outPlanes, window);
  return Tiling(geometry, dtype).pays();
}

bool winogradForward(const Tensor& output, const Tensor& input, const Tensor& filters, const Tensor& bias,
                     const WindowGeometry& geometry) {
  const Tiling tiling(geometry, output.dtype());
  return tiling.pays() && withFloatType(output.dtype(), [&]<class T>(T) {
           return throughFilters<T>(tiling, output, inOrder(input, channelsLastOrder(4)), filters, bias, true);
         });
}

bool winogradBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& filters,
                          const WindowGeometry& geometry) {
  const Tiling tiling(geometry, gradInput.dtype());
  return tiling.pays() && withFloatType(gradInput.dtype(), [&]<class T>(T) {
           return throughFilters<T>(tiling, gradInput, gradOutput, filters, {}, false);
         });
}

bool winogradBackwardFilter(const Tensor& gradFilters, const Tensor& input, const Tensor& gradOutput,
                            const WindowGeometry& geometry, double scale) {
  const Tiling tiling(geometry, input.dtype());
  return tiling.pays() && withFloatType(input.dtype(), [&]<class T>(T) {
           return toFilters<T>(tiling, gradFilters, inOrder(input, channelsLastOrder(4)), gradOutput, scale);
         });
}

}  // namespace wick
