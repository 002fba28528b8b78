// The products that attention is made of, on tiles that a block's threads share: each thread has a patch of the result.
#pragma once

#include "kernels/attention.h"
#include "kernels/packs.h"

namespace wick::gpu {

struct TilePatch {
  float at[kAttentionPatch][kAttentionPatch] = {};
};

/// Up to a tile's worth of rows, or of their columns, in device memory.
template <class T>
struct TileRows {
  T* data;
  int64_t stride;
  int count;
};

WICK_PORTABLE int upToTile(int count) { return count < kAttentionTile ? count : kAttentionTile; }

/// Every thread of the block must make the same calls.
class TileProducts {
 public:
  static constexpr int kAcross = kAttentionTile / kAttentionPatch;
  static constexpr int kThreads = kAcross * kAcross;
  /// In packs. With the spare one, eight lines start on different banks.
  static constexpr int kPitch = kAcross + 1;
  using Line = Pack<float, kAttentionPatch>;
  static constexpr size_t kSharedBytes = sizeof(Line) * 2 * kAttentionTile * kPitch;

  WICK_DEVICE explicit TileProducts(const Thread& thread)
      : thread_(thread),
        down_(thread.index / kAcross),
        across_(thread.index % kAcross),
        left_(thread.shared<Line>()),
        right_(left_ + kAttentionTile * kPitch) {}

  /// Where this thread's patch starts in a tile.
  WICK_DEVICE int row() const { return down_ * kAttentionPatch; }
  WICK_DEVICE int column() const { return across_ * kAttentionPatch; }

  /// x · yᵀ, for rows of `size` elements.
  template <class T>
  WICK_DEVICE TilePatch dots(const TileRows<T>& x, const TileRows<T>& y, int size) const {
    TilePatch sums;
    for (int first = 0; first < size; first += kAttentionTile) {
      const int depth = upToTile(size - first);
      thread_.barrier();
      stageTransposed(left_, x, first, depth);
      stageTransposed(right_, y, first, depth);
      thread_.barrier();
      if (row() < x.count && column() < y.count) multiply(sums, depth);
    }
    return sums;
  }

  /// sums += weights · y, or with `Transposed` weightsᵀ · y. The sums are `height` by `width`.
  template <bool Transposed, class T>
  WICK_DEVICE void addWeighted(TilePatch& sums, const TilePatch& weights, const TileRows<T>& y, int height,
                               int width) const {
    thread_.barrier();
    WICK_UNROLLED
    for (int i = 0; i < kAttentionPatch; ++i) {
      Line line;
      WICK_UNROLLED
      for (int j = 0; j < kAttentionPatch; ++j) line[j] = Transposed ? weights.at[i][j] : weights.at[j][i];
      left_[Transposed ? (row() + i) * kPitch + across_ : (column() + i) * kPitch + down_] = line;
    }
    const int own = thread_.index % kAttentionTile;
    WICK_UNROLLED
    for (int turn = 0; turn < kAttentionTile * kAttentionTile / kThreads; ++turn) {
      const int k = turn * (kThreads / kAttentionTile) + thread_.index / kAttentionTile;
      if (k < y.count) element(right_, k, own) = own < width ? convert<float>(y.data[k * y.stride + own]) : 0.0F;
    }
    thread_.barrier();
    if (row() < height && column() < width) multiply(sums, y.count);
  }

  /// Merges the values of the threads that share this one's rows. All of them get the same result.
  template <class Merge>
  WICK_DEVICE float acrossRow(float value, const Merge& merge) const {
    WICK_UNROLLED
    for (int distance = 1; distance < kAcross; distance *= 2) value = merge(value, thread_.exchange(value, distance));
    return value;
  }

  template <class T>
  WICK_DEVICE void write(const TileRows<T>& to, int width, const TilePatch& patch, float scale) const {
    WICK_UNROLLED
    for (int i = 0; i < kAttentionPatch; ++i) {
      WICK_UNROLLED
      for (int j = 0; j < kAttentionPatch; ++j) {
        if (row() + i < to.count && column() + j < width)
          to.data[(row() + i) * to.stride + column() + j] = roundTo<T>(scale * patch.at[i][j]);
      }
    }
  }

 private:
  WICK_DEVICE static float& element(Line* tile, int line, int place) {
    return tile[line * kPitch + place / kAttentionPatch][place % kAttentionPatch];
  }

  /// A warp takes eight elements from each of four rows, and so writes to all 32 banks.
  template <class T>
  WICK_DEVICE void stageTransposed(Line* tile, const TileRows<T>& x, int first, int depth) const {
    constexpr int kRun = 8;
    WICK_UNROLLED
    for (int rows = 0; rows < kAttentionTile; rows += kThreads / kRun) {
      const int own = rows + thread_.index / kRun;
      WICK_UNROLLED
      for (int run = 0; run < kAttentionTile; run += kRun) {
        const int k = run + thread_.index % kRun;
        if (k < depth)
          element(tile, k, own) = own < x.count ? convert<float>(x.data[own * x.stride + first + k]) : 0.0F;
      }
    }
  }

  WICK_DEVICE void multiply(TilePatch& sums, int depth) const {
    WICK_UNROLLED_BY(4)
    for (int k = 0; k < depth; ++k) {
      const Line x = left_[k * kPitch + down_];
      const Line y = right_[k * kPitch + across_];
      WICK_UNROLLED
      for (int i = 0; i < kAttentionPatch; ++i) {
        WICK_UNROLLED
        for (int j = 0; j < kAttentionPatch; ++j) sums.at[i][j] += x.values[i] * y.values[j];
      }
    }
  }

  const Thread& thread_;
  int down_;
  int across_;
  Line* left_;
  Line* right_;
};

}  // namespace wick::gpu
