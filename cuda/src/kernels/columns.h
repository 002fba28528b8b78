// Passes down the columns of (outer, rows, columns). A block has a tile of columns and a part of the rows, and a thread
// has one pack of each of some of those rows. The last block of a tile to finish adds up the parts, in their order, so
// the result repeats to the bit.
//
// An operation has `kWidth`, a `Total` for each column, and:
//
//   gather(strip, totals)    sums a thread's rows into `kWidth` totals, which start empty
//   finish(index, total)     takes the total of column `index` of (outer, columns)
//   apply(strip)             optional: a second pass, which may read what `finish` wrote
#pragma once

#include "kernels/packs.h"

#include <algorithm>

namespace wick::gpu {

/// A total of `Count` plain sums.
template <class C, int Count>
struct Sums {
  static constexpr int kCount = Count;

  WICK_DEVICE void merge(const Sums& other) {
    WICK_UNROLLED
    for (int i = 0; i < Count; ++i) values[i] += other.values[i];
  }

  C values[Count];
};

/// One thread's packs.
struct Strip {
  WICK_DEVICE int64_t row(int i) const { return firstRow + int64_t{i} * rowStep; }
  WICK_DEVICE int64_t at(int i) const { return first + i * step; }

  int count;  ///< 0 past the last column
  int rowStep;
  int64_t firstRow;
  int64_t first;
  int64_t step;
  int64_t column;
  int64_t index;  ///< of its first column in (outer, columns)
};

struct ColumnTiling {
  ColumnTiling(Extent extent, int width, int fewestThreads = 1) : extent(extent), width(width) {
    const int64_t packs = extent.inner / width;
    const int wanted = powerOfTwoFor(partsOfSize(extent.length, kRowsInFlight), kBlockThreads);
    across = powerOfTwoFor(packs, std::max(width == 1 ? kWarp : kPacksAcross, kBlockThreads / wanted));
    down = std::max(std::min(wanted, kBlockThreads / across), fewestThreads / across);
    tilesAcross = partsOfSize(packs, across);
    cutInto(std::min(kBlocksToFill / tiles(), kMostColumnParts), kFewestRowsOfThread);
  }

  void cutInto(int64_t mostParts, int fewestRows) {
    parts = static_cast<int>(std::max<int64_t>(1, std::min(mostParts, extent.length / (int64_t{down} * fewestRows))));
  }

  int64_t tiles() const { return extent.outer * tilesAcross; }
  int64_t blocks() const { return tiles() * parts; }
  int threads() const { return across * down; }

  /// Neighbouring blocks have the same rows, so that together they read whole rows.
  WICK_DEVICE Strip stripOf(int thread, int64_t tile, int part) const {
    const int64_t column = (takeDigit(tile, tilesAcross) * across + thread % across) * width;
    const int64_t row = part * down + thread / across;
    const int rowStep = parts * down;
    const int64_t count = column < extent.inner && row < extent.length ? partsOfSize(extent.length - row, rowStep) : 0;
    return {static_cast<int>(count),
            rowStep,
            row,
            (tile * extent.length + row) * extent.inner + column,
            rowStep * extent.inner,
            column,
            tile * extent.inner + column};
  }

  Extent extent;
  int width;
  int across;  ///< threads side by side, and one below another: powers of two
  int down;
  int64_t tilesAcross;
  int parts = 1;
};

template <class Operation>
concept HasSecondPass = requires {
  &Operation::apply;
};

template <class Operation>
struct ColumnPass {
  using Total = typename Operation::Total;
  static constexpr int kWidth = Operation::kWidth;
  static constexpr int kMostThreads = kBlockThreads;

  static int64_t partialTotals(const ColumnTiling& t) { return t.parts > 1 ? t.blocks() * t.across * kWidth : 0; }
  static size_t sharedBytes(const ColumnTiling& t) { return sizeof(Total) * kWidth * t.threads(); }

  WICK_DEVICE void operator()(const Thread& thread) const {
    int64_t part = thread.block;
    const int64_t tile = takeDigit(part, tiling.extent.outer * tiling.tilesAcross);
    const Strip strip = tiling.stripOf(thread.index, tile, static_cast<int>(part));
    if (reduces) reduce(thread, strip, tile, part);
    if constexpr (HasSecondPass<Operation>) {
      if (reduces && applies) thread.barrier();
      if (applies && strip.count > 0) operation.apply(strip);
    }
  }

  WICK_DEVICE void reduce(const Thread& thread, const Strip& strip, int64_t tile, int64_t part) const {
    Total totals[kWidth] = {};
    if (strip.count > 0) operation.gather(strip, totals);
    mergeDown(thread, totals);
    const bool onTop = thread.index < tiling.across;
    if (tiling.parts > 1) {
      const int tileWidth = tiling.across * kWidth;
      Total* const own = partial + tile * tiling.parts * tileWidth + thread.index % tiling.across * kWidth;
      WICK_UNROLLED
      for (int i = 0; i < kWidth; ++i) {
        if (onTop) own[part * tileWidth + i] = totals[i];
        totals[i] = {};
      }
      if (!thread.isLastToArrive(tickets + tile, tiling.parts)) return;
      for (int other = thread.index / tiling.across; other < tiling.parts; other += tiling.down) {
        WICK_UNROLLED
        for (int i = 0; i < kWidth; ++i) {
          Total total;
          WICK_UNROLLED
          for (int k = 0; k < Total::kCount; ++k) total.values[k] = loadFresh(&own[other * tileWidth + i].values[k]);
          totals[i].merge(total);
        }
      }
      mergeDown(thread, totals);
    }
    if (!onTop || strip.column >= tiling.extent.inner) return;
    WICK_UNROLLED
    for (int i = 0; i < kWidth; ++i) operation.finish(strip.index + i, totals[i]);
  }

  /// Leaves the block's totals with its top row of threads. In each round the lower half hands its own to the upper.
  WICK_DEVICE void mergeDown(const Thread& thread, Total (&totals)[kWidth]) const {
    Total* const slots = thread.shared<Total>() + thread.index;
    for (int half = thread.count / 2; half >= tiling.across; half /= 2) {
      if (thread.index >= half && thread.index < 2 * half) {
        WICK_UNROLLED
        for (int i = 0; i < kWidth; ++i) slots[i * thread.count] = totals[i];
      }
      thread.barrier();
      if (thread.index < half) {
        WICK_UNROLLED
        for (int i = 0; i < kWidth; ++i) totals[i].merge(slots[i * thread.count + half]);
      }
    }
  }

  Operation operation;
  ColumnTiling tiling;
  bool reduces;
  bool applies;  ///< with `reduces`, only if there is one part
  Total* partial;
  unsigned* tickets;
};

/// Runs the first pass, the second or both. Both take one launch if each tile is one block.
template <class Operation>
void passDownColumns(const GpuBackend& gpu, Device device, Extent extent, const Operation& operation,
                     bool reduces = true, bool applies = false) {
  using Pass = ColumnPass<Operation>;
  ColumnTiling tiling(extent, Operation::kWidth);
  if (reduces) {
    const bool both = applies && tiling.parts == 1;
    const Workspace<typename Pass::Total> partial(gpu, device, Pass::partialTotals(tiling));
    launchBlocks(gpu, {tiling.blocks(), tiling.threads(), Pass::sharedBytes(tiling)},
                 Pass{operation, tiling, true, both, partial.data(), gpu.stream().tickets()});
    if (both) return;
  }
  if (!applies) return;
  // With nothing to add up, more blocks cost nothing, and leave less of a tail.
  tiling.cutInto(4 * kBlocksToFill / tiling.tiles(), kRowsInFlight);
  launchBlocks(gpu, {tiling.blocks(), tiling.threads()}, Pass{operation, tiling, false, true, nullptr, nullptr});
}

}  // namespace wick::gpu
