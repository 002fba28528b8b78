// Between a weight (out, in, taps) and Winograd's points, a block at a time, so that the points can stay in L2.
#pragma once

#include "core/thread_pool.h"
#include "cpu/prefetch.h"
#include "cpu/tiled_product.h"
#include "cpu/transpose.h"
#include "cpu/tuning.h"
#include "cpu/winograd_tiles.h"

#include <wick/detail/storage.h>

namespace wick {

enum class WinogradPass {
  Forward,
  Back,      ///< from results to windows, which overlap
  Mirrored,  ///< the way back as a convolution with mirrored filters, from windows to results
};

/// Cuts the filters, seen as the b of a product, into blocks of one panel by some of the depth. On the way forward the
/// depth runs over the input planes, and on the way back over the output planes.
template <class T>
class FilterBlocks {
 public:
  struct Block {
    int64_t column;
    int64_t columns;
    int64_t width;  ///< the columns, in whole vectors
    int64_t first;
    int64_t depth;
  };

  /// Panels get narrower, and blocks shallower, if that gives more nearly as many as are wanted.
  FilterBlocks(const Tensor& weight, WinogradPass pass, int panelsWanted = 1, int blocksWanted = 1)
      : weight_(addressOf<T>(weight)),
        side_(weight.size(2)),
        taps_(side_ * side_),
        filterSize_(weight.size(1) * taps_),
        forward_(pass == WinogradPass::Forward),
        mirrored_(pass == WinogradPass::Mirrored),
        depth_(weight.size(forward_ ? 1 : 0)),
        columns_(weight.size(forward_ ? 0 : 1)),
        lanes_(tileWidths(dtypeOf<T>()).vector),
        width_(tileWidths(dtypeOf<T>()).tile) {
    if (panels() < panelsWanted) width_ = 2 * lanes_;
    const int64_t share = roundUp(ceilDiv(depth_, ceilDiv(blocksWanted, panels())), kWideTileRows);
    blockDepth_ = std::min({kWinogradFilterBytes / (kPoints * width_ * int64_t{sizeof(T)}), depth_, share});
  }

  int64_t panels() const { return ceilDiv(columns_, width_); }
  int64_t blocksInPanel() const { return ceilDiv(depth_, blockDepth_); }
  int64_t count() const { return panels() * blocksInPanel(); }
  int64_t elementsInBlock() const { return blockDepth_ * width_; }
  /// The room that a thread needs as `staged`.
  int64_t stagingRoom() const { return kFiltersAtOnce * taps_ * width_; }

  /// The blocks of a panel follow one another.
  Block operator[](int64_t number) const {
    const int64_t column = number / blocksInPanel() * width_;
    const int64_t first = number % blocksInPanel() * blockDepth_;
    const int64_t columns = std::min(width_, columns_ - column);
    return {column, columns, roundUp(columns, lanes_), first, std::min(blockDepth_, depth_ - first)};
  }

  /// `points` is (kPoints, depth, width). Returns false if a weight is not finite.
  bool toPoints(const Block& b, T* points, int64_t pointStride, T* staged) const {
    if (b.columns < b.width) std::fill_n(staged, stagingRoom(), 0);
    for (int64_t k = 0; k < b.depth; k += kFiltersAtOnce) {
      const int64_t count = std::min(kFiltersAtOnce, b.depth - k);
      if (forward_) {
        transpose(Transposition<T>{b.columns, count * taps_, at(b.column, b.first + k), filterSize_, staged, b.width});
      }
      for (int64_t i = 0; !forward_ && i < count; ++i) {
        T* firstTap = staged + (mirrored_ ? (i + 1) * taps_ - 1 : i * taps_) * b.width;
        transpose(Transposition<T>{b.columns, taps_, at(b.first + k + i, b.column), taps_, firstTap,
                                   mirrored_ ? -b.width : b.width});
      }
      for (int64_t i = 0; i < count; ++i) {
        fetchShare(b, b.first + k + count, i);
        if (!wick::toPoints(tile(b, staged + i * taps_ * b.width, points + (k + i) * b.width, pointStride)))
          return false;
      }
    }
    return true;
  }

  /// Adds to the weight what `points` stand for. Their rows are `rowStride` apart. The blocks are those of the way
  /// forward.
  void addFromPoints(const Block& b, T* points, int64_t pointStride, int64_t rowStride, T* staged) const {
    for (int64_t k = 0; k < b.depth; k += kFiltersAtOnce) {
      const int64_t count = std::min(kFiltersAtOnce, b.depth - k);
      for (int64_t i = 0; i < count; ++i) {
        fetchShare(b, b.first + k + count, i);
        fromPoints(tile(b, staged + i * taps_ * b.width, points + (k + i) * rowStride, pointStride));
      }
      transpose(
          Transposition<T>{count * taps_, b.columns, staged, b.width, at(b.column, b.first + k), filterSize_, true});
    }
  }

 private:
  T* at(int64_t out, int64_t in) const { return weight_ + out * filterSize_ + in * taps_; }

  /// A panel's weights lie in too many short pieces for the processor to fetch them ahead. This asks for share `i` of
  /// those that start at `depth`.
  void fetchShare(const Block& b, int64_t depth, int64_t i) const {
    if (!forward_) return depth + i < depth_ ? fetchIntoL2(at(depth + i, b.column), b.columns * taps_) : void();
    for (int64_t j = i; j < b.columns; j += kFiltersAtOnce)
      fetchIntoL2(at(b.column + j, depth), std::min(kFiltersAtOnce, depth_ - depth) * taps_);
  }

  WinogradTiles<T> tile(const Block& b, T* staged, T* points, int64_t pointStride) const {
    return {.kind = TileKind::Filters,
            .filterSide = side_,
            .images = staged,
            .height = side_,
            .width = side_,
            .planes = b.width,
            .points = points,
            .pointStride = pointStride};
  }

  T* weight_;
  int64_t side_;
  int64_t taps_;
  int64_t filterSize_;
  bool forward_;
  bool mirrored_;
  int64_t depth_;
  int64_t columns_;
  int64_t lanes_;
  int64_t width_;
  int64_t blockDepth_ = 0;
};

}  // namespace wick
