#include "cpu/winograd.h"

#include "core/allocator.h"
#include "core/backend.h"
#include "core/layout.h"
#include "core/thread_pool.h"
#include "cpu/partial_sums.h"
#include "cpu/patches.h"
#include "cpu/winograd_filters.h"
#include "cpu/winograd_tiling.h"

#include <wick/tensor/factories.h>

namespace wick {
namespace {

/// Calls `body(block, staged)` for every block of the filters, on the pool.
template <class T, class Body>
void forFilterBlocks(const FilterBlocks<T>& blocks, int parts, int64_t room, const Body& body) {
  const Scratch<T> buffers(parts * room);
  parallelParts(parts, blocks.count(), [&](int part, int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; ++number) body(blocks[number], &buffers[part * room]);
  });
}

/// (kPoints, the packed panels of one point), or undefined if a weight is not finite.
template <class T>
Tensor filterPoints(const WinogradTiling& tiling, const Tensor& weight, WinogradPass pass) {
  const bool forward = pass == WinogradPass::Forward;
  const FilterBlocks<T> blocks(weight, pass, 1, tiling.parts());
  const int64_t depth = weight.size(forward ? 1 : 0);
  const Tensor points =
      empty({kPoints, tiling.pointStride(depth * tiling.whole(weight.size(forward ? 0 : 1)))}, dtypeOf<T>());
  std::atomic<bool> finite = true;
  forFilterBlocks(blocks, partsFor(blocks.count(), 1), blocks.stagingRoom(), [&](const auto& b, T* staged) {
    if (!blocks.toPoints(b, addressOf<T>(points) + b.column * depth + b.first * b.width, points.stride(0), staged))
      finite = false;
  });
  return finite ? points : Tensor();
}

/// Calls `body(tiles)` on the pool for shares of `all`, which start at multiples of `unit` tiles.
template <class T, class Body>
void forShares(const WinogradTiling& tiling, const WinogradTiles<T>& all, int64_t unit, const Body& body) {
  const int64_t planes = tiling.whole(all.planes);
  parallelFor(tiling.count() / unit, grainFor(kPoints * planes * unit), [&](int64_t begin, int64_t end) {
    WinogradTiles<T> share = all;
    share.first = begin * unit;
    share.count = (end - begin) * unit;
    share.points += share.first * planes;
    body(share);
  });
}

template <class T>
bool allToPoints(const WinogradTiling& tiling, const WinogradTiles<T>& all) {
  std::atomic<bool> finite = true;
  forShares(tiling, all, 1, [&](const WinogradTiles<T>& share) {
    if (!toPoints(share)) finite = false;
  });
  return finite;
}

/// Windows overlap, so they are added to images that start as zeros. `unit` is the number of tiles in an image.
template <class T>
void clearImagesStartedBy(const WinogradTiles<T>& t, int64_t unit) {
  const int64_t imageSize = t.height * t.width * t.planes;
  std::fill(t.images + ceilDiv(t.first, unit) * imageSize, t.images + ceilDiv(t.first + t.count, unit) * imageSize, 0);
}

/// As `throughTiles`, but each block of the filters is used once, straight after its transform.
template <class T>
bool throughFilters(const WinogradTiling& tiling, const Tensor& to, const Tensor& from, const Tensor& weight,
                    const Tensor& bias, WinogradPass pass) {
  const bool fromWindows = pass != WinogradPass::Back;
  const Scratch<T> points(tiling.roomFor(from) + tiling.roomFor(to));
  const auto a = tiling.tiles(fromWindows ? TileKind::Windows : TileKind::Results, from, points.data());
  auto c = tiling.tiles(fromWindows ? TileKind::Results : TileKind::Windows, to, a.points + tiling.roomFor(from));
  c.bias = addressOf<T>(bias);
  if (!allToPoints(tiling, a)) return false;

  const int panelParts = tiling.panelParts();
  const int tileParts = tiling.tileParts();
  const FilterBlocks<T> blocks(weight, pass, panelParts);
  const int64_t stride = tiling.pointStride(blocks.elementsInBlock());
  const int64_t room = kPoints * stride + blocks.stagingRoom();
  const Scratch<T> buffers(panelParts * tileParts * room);
  std::atomic<bool> finite = true;
  parallelParts(panelParts * tileParts, panelParts * tileParts, [&](int part, int64_t /*begin*/, int64_t /*end*/) {
    const auto tileAt = [&](int share) { return tiling.count() * (part / panelParts + share) / tileParts; };
    const auto blockAt = [&](int share) {
      return blocks.panels() * (part % panelParts + share) / panelParts * blocks.blocksInPanel();
    };
    T* filters = &buffers[part * room];
    for (int64_t number = blockAt(0); number < blockAt(1); ++number) {
      const auto b = blocks[number];
      if (!blocks.toPoints(b, filters, stride, filters + kPoints * stride)) finite = false;
      run(TiledProduct<T>{.rows = tileAt(1) - tileAt(0),
                          .columns = b.width,
                          .depth = b.depth,
                          .a = a.points + tileAt(0) * tiling.whole(a.planes) + b.first,
                          .aRows = tiling.whole(a.planes),
                          .aDepths = 1,
                          .b = filters,
                          .bDepths = 1,
                          .c = c.points + tileAt(0) * tiling.whole(c.planes) + b.column,
                          .cRows = tiling.whole(c.planes),
                          .accumulate = b.first > 0,
                          .packed = true,
                          .repeats = {kPoints, a.pointStride, stride, c.pointStride}});
    }
  });
  if (!finite) return false;
  forShares(tiling, c, fromWindows ? 1 : tiling.perImage(), [&](const WinogradTiles<T>& share) {
    if (!fromWindows) clearImagesStartedBy(share, tiling.perImage());
    fromPoints(share);
  });
  return true;
}

/// From windows to results, or else back. Windows overlap, so on the way back each thread takes whole images.
template <class T>
bool throughTiles(const WinogradTiling& tiling, const Tensor& to, const Tensor& from, const Tensor& weight,
                  const Tensor& bias, WinogradPass pass) {
  const bool fromWindows = pass != WinogradPass::Back;
  const int parts = fromWindows ? tiling.parts() : static_cast<int>(std::min<int64_t>(tiling.parts(), to.size(0)));
  // The direct method shares an image among threads, which is faster than leaving most of them idle.
  if (2 * parts < tiling.parts()) return false;
  const Tensor weights = filterPoints<T>(tiling, weight, pass);
  if (!weights.defined()) return false;
  const int64_t room = tiling.roomFor(from) + tiling.roomFor(to);
  const Scratch<T> buffers(parts * room);
  const int64_t unit = fromWindows ? 1 : tiling.perImage();
  std::atomic<bool> finite = true;
  parallelParts(parts, tiling.count() / unit, [&](int part, int64_t begin, int64_t end) {
    auto a = tiling.tiles(fromWindows ? TileKind::Windows : TileKind::Results, from, &buffers[part * room]);
    auto c = tiling.tiles(fromWindows ? TileKind::Results : TileKind::Windows, to, a.points + tiling.roomFor(from));
    c.bias = addressOf<T>(bias);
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
      if (!fromWindows) clearImagesStartedBy(c, unit);
      fromPoints(c);
      return true;
    });
    if (!done) finite = false;
  });
  return finite;
}

/// Each block of the gradient is summed over all tiles at once.
template <class T>
bool gradientByFilters(const WinogradTiling& tiling, const Tensor& gradWeight, const Tensor& input,
                       const Tensor& gradOutput, T scale) {
  const Scratch<T> points(tiling.roomFor(input) + tiling.roomFor(gradOutput));
  const auto x = tiling.tiles(TileKind::Windows, input, points.data());
  const auto dy = tiling.tiles(TileKind::Results, gradOutput, x.points + tiling.roomFor(input));
  if (!allToPoints(tiling, x) || !allToPoints(tiling, dy)) return false;
  const FilterBlocks<T> blocks(gradWeight, WinogradPass::Forward, 1, numThreads());
  const int64_t stride = tiling.pointStride(blocks.elementsInBlock());
  const int64_t room = kPoints * stride + blocks.stagingRoom();
  forFilterBlocks(blocks, partsFor(blocks.count(), 1), room, [&](const auto& b, T* sums) {
    run(TiledProduct<T>{.rows = b.depth,
                        .columns = b.width,
                        .depth = tiling.count(),
                        .a = x.points + b.first,
                        .aRows = 1,
                        .aDepths = tiling.whole(x.planes),
                        .b = dy.points + b.column,
                        .bDepths = tiling.whole(dy.planes),
                        .c = sums,
                        .cRows = b.width,
                        .scale = scale,
                        .repeats = {kPoints, x.pointStride, dy.pointStride, stride}});
    blocks.addFromPoints(b, sums, stride, b.width, sums + kPoints * stride);
  });
  return true;
}

/// Each thread sums its own tiles.
template <class T>
bool gradientByTiles(const WinogradTiling& tiling, const Tensor& gradWeight, const Tensor& input,
                     const Tensor& gradOutput, T scale) {
  const int parts = tiling.parts();
  const int64_t rows = input.size(1);
  const int64_t columns = tiling.whole(gradOutput.size(1));
  const int64_t stride = tiling.pointStride(rows * columns);
  const Scratch<T> sums(parts * kPoints * stride);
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
                          .c = &sums[part * kPoints * stride],
                          .cRows = columns,
                          .accumulate = a.first > begin,
                          .scale = scale,
                          .repeats = {kPoints, a.pointStride, b.pointStride, stride},
                          .upcoming = {tiling.rowsOf(a), tiling.rowsOf(b)}});
      return true;
    });
    if (!done) finite = false;
  });
  if (!finite) return false;
  addUpParts(sums.data(), parts, kPoints, rows * columns, stride);
  const FilterBlocks<T> blocks(gradWeight, WinogradPass::Forward, 1, parts);
  forFilterBlocks(blocks, partsFor(blocks.count(), 1), blocks.stagingRoom(), [&](const auto& b, T* staged) {
    blocks.addFromPoints(b, &sums[b.first * columns + b.column], stride, columns, staged);
  });
  return true;
}

bool applyFilters(const WinogradTiling& tiling, const Tensor& to, const Tensor& from, const Tensor& weight,
                  const Tensor& bias, WinogradPass pass) {
  return withFloatType(to.dtype(), [&]<class T>(T) {
    return (tiling.goesByFilters() ? throughFilters<T> : throughTiles<T>)(tiling, to, from, weight, bias, pass);
  });
}

}  // namespace

WinogradWay winogradWay(const Shape& inputSizes, int64_t outPlanes, const kernels::Window& window, DType dtype) {
  const WindowGeometry geometry("convolution", inputSizes, outPlanes, window);
  const WinogradTiling tiling(geometry, dtype);
  return !tiling.pays() ? WinogradWay::None : tiling.goesByFilters() ? WinogradWay::ByFilters : WinogradWay::ByTiles;
}

bool winogradForward(const Tensor& output, const Tensor& input, const Tensor& weight, const Tensor& bias,
                     const WindowGeometry& geometry) {
  const WinogradTiling tiling(geometry, output.dtype());
  return tiling.pays() &&
         applyFilters(tiling, output, inOrder(input, channelsLastOrder(4)), weight, bias, WinogradPass::Forward);
}

bool winogradBackwardData(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& weight,
                          const WindowGeometry& geometry) {
  const WinogradTiling tiling(geometry, gradInput.dtype());
  if (!tiling.pays()) return false;
  // Results do not overlap, so they need no clearing, and threads can share an image. That must take no more tiles.
  if (std::max(geometry.padding[1], geometry.padding[2]) < geometry.size[2]) {
    const WindowGeometry turned = turnedAround(geometry);
    if (const WinogradTiling mirrored(turned, gradInput.dtype()); mirrored.count() <= tiling.count())
      return applyFilters(mirrored, gradInput, gradOutput, weight, {}, WinogradPass::Mirrored);
  }
  return applyFilters(tiling, gradInput, gradOutput, weight, {}, WinogradPass::Back);
}

bool winogradBackwardFilter(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                            const WindowGeometry& geometry, double scale) {
  const WinogradTiling tiling(geometry, input.dtype());
  return tiling.pays() && withFloatType(input.dtype(), [&]<class T>(T) {
           return (tiling.goesByFilters() ? gradientByFilters<T>
                                          : gradientByTiles<T>)(tiling, gradWeight,
                                                                inOrder(input, channelsLastOrder(4)), gradOutput,
                                                                static_cast<T>(scale));
         });
}

}  // namespace wick
