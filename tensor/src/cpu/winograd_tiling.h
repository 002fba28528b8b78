// How images are cut into Winograd's tiles, and the tiles into groups whose points stay in L2 from step to step.
#pragma once

#include "core/thread_pool.h"
#include "core/window_geometry.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "cpu/winograd_tiles.h"

#include <wick/detail/storage.h>

namespace wick {

class WinogradTiling {
 public:
  WinogradTiling(const WindowGeometry& g, DType dtype) : g_(g), lanes_(tileWidths(dtype).vector) {
    const int64_t side = g.size[2];
    const auto plain = [&](int d) { return g.size[d] == side && g.stride[d] == 1 && g.dilation[d] == 1; };
    if (g.rank != 2 || (side != 3 && side != 5) || !plain(1) || !plain(2)) return;
    down_ = ceilDiv(g.places[1], kPointsOnSide + 1 - side);
    across_ = ceilDiv(g.places[2], kPointsOnSide + 1 - side);
    const auto tileBytes =
        static_cast<int64_t>(kPoints * (whole(g.inPlanes) + whole(g.outPlanes)) * elementSize(dtype));
    group_ = kTileRowMultiple * std::clamp<int64_t>(kWinogradGroupBytes / tileBytes / kTileRowMultiple,
                                                    kFewestStripsInGroup, kMostStripsInGroup);
    if (goesByFilters()) group_ = count();
  }

  /// It compares what one thread has to do, in multiply-adds of one lane.
  bool pays() const {
    constexpr double kForPlaneOfTile = 300;
    constexpr double kForPointOfFilter = 6;
    if (count() == 0) return false;
    const auto in = static_cast<double>(whole(g_.inPlanes));
    const auto out = static_cast<double>(whole(g_.outPlanes));
    const double forTiles = static_cast<double>(count()) * (kPoints * in * out + kForPlaneOfTile * (in + out));
    const double forFilters = kForPointOfFilter * kPoints * in * out;
    // Going by tiles, every thread also reads all the filters' points.
    const double cost =
        goesByFilters() ? forTiles / partsByFilters() + forFilters / panelParts() : forTiles / parts() + 2 * forFilters;
    const double direct = static_cast<double>(g_.batch * g_.placeCount() * g_.patchSize()) * out;
    return cost < 0.9 * direct / partsFor(convert<int64_t>(direct), kMultiplyAddsPerPart);
  }

  /// Whether the points of all tiles are kept, and those of the filters pass by them in blocks. That suits tiles that
  /// take less room than the filters, or that are too few for the threads.
  bool goesByFilters() const {
    return count() * (g_.inPlanes + g_.outPlanes) <= g_.inPlanes * g_.outPlanes || partsByFilters() >= 2 * parts();
  }
  /// Going by filters, threads share out the panels first, and then the tiles.
  int panelParts() const {
    const int64_t panels = ceilDiv(std::min(g_.inPlanes, g_.outPlanes), 2 * lanes_);
    return static_cast<int>(
        std::min<int64_t>(panels, partsFor(kPoints * count() * g_.inPlanes * g_.outPlanes, kMultiplyAddsPerPart)));
  }
  int tileParts() const {
    return static_cast<int>(std::clamp<int64_t>(count() / kFewestTilesInPart, 1, numThreads() / panelParts()));
  }
  int partsByFilters() const { return panelParts() * tileParts(); }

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

}  // namespace wick
