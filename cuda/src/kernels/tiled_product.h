// A batch of matrix products whose operands are never laid out as matrices. An element's offset is that of its row or
// column plus that of its depth, and it counts as 0 if either is negative. A problem computes in its type `C`, and has
//
//   instance(index)    one product of the batch, with `a`, `b`, `depth` and these:
//     rowOffset(row), columnOffset(column), depthOffsets(k, inA, inB), store(row, column, value)
#pragma once

#include "kernels/packs.h"

#include <algorithm>

namespace wick::gpu {

/// A block has a tile of one result. If the tiles are too few to fill the GPU, blocks share each one's depth, and the
/// last of them to finish adds up the slices in their order.
struct ProductTiling {
  ProductTiling(int64_t count, int64_t rows, int64_t columns, int64_t depth)
      : rows(rows),
        columns(columns),
        tileRows(std::max(kProductSide, powerOfTwoFor(rows, kMostTileRows))),
        tileColumns(std::max(kProductSide,
                             powerOfTwoFor(columns, std::min(kMostTileColumns, kBlockThreads * kSquare / tileRows)))),
        tilesDown(partsOfSize(rows, tileRows)),
        tilesAcross(partsOfSize(columns, tileColumns)),
        tiles(count * tilesDown * tilesAcross),
        slices(std::max<int64_t>(1, std::min({kBlocksToFill / tiles, depth / kLeastDepthOfSlice, kMostDepthSlices}))),
        sliceDepth(partsOfSize(partsOfSize(depth, slices), kProductStep) * kProductStep) {}

  /// The threads that have results. There may be more, which only load.
  WICK_PORTABLE int workers() const { return tileRows * tileColumns / kSquare; }
  int threads() const { return std::min(kBlockThreads, std::max(tileRows, tileColumns) * kProductStep / kLoadsOfA); }
  int64_t partialSums() const { return slices > 1 ? tiles * slices * tileRows * tileColumns : 0; }

  static constexpr int kSquare = kProductSide * kProductSide;
  /// The most elements that a thread loads for one step.
  static constexpr int kLoadsOfA = kMostTileRows * kProductStep / kBlockThreads;
  static constexpr int kLoadsOfB = kMostTileColumns * kProductStep / kBlockThreads;

  int64_t rows;
  int64_t columns;
  int tileRows;  ///< powers of two
  int tileColumns;
  int64_t tilesDown;
  int64_t tilesAcross;
  int64_t tiles;
  int64_t slices;
  int64_t sliceDepth;
  /// Whether an operand's neighbours in memory are neighbours in depth. Neighbouring threads load them.
  bool aRunsInDepth = false;
  bool bRunsInDepth = false;
};

/// One operand's way through registers into shared memory, where it is (kProductStep, side) with padded rows.
template <class C, int Loads>
struct StagedOperand {
  WICK_DEVICE int pitch() const { return side + kProductSide; }
  WICK_DEVICE int depthOf(int element) const { return runsInDepth ? element % kProductStep : element >> sideBits; }
  WICK_DEVICE int placeOf(int element) const { return runsInDepth ? element / kProductStep : element & (side - 1); }

  template <class Element>
  WICK_DEVICE void fetch(const Thread& thread, const Element* from, int firstDepth) {
    WICK_UNROLLED
    for (int i = 0; i < Loads; ++i) {
      const int element = i * thread.count + thread.index;
      if (element >= side * kProductStep) break;
      const int64_t ofSide = sideOffsets[placeOf(element)];
      const int64_t ofDepth = depthOffsets[firstDepth + depthOf(element)];
      values[i] = (ofSide | ofDepth) < 0 ? 0 : convert<C>(from[ofSide + ofDepth]);
    }
  }

  WICK_DEVICE void stage(const Thread& thread) const {
    WICK_UNROLLED
    for (int i = 0; i < Loads; ++i) {
      const int element = i * thread.count + thread.index;
      if (element < side * kProductStep) tile[depthOf(element) * pitch() + placeOf(element)] = values[i];
    }
  }

  int side;
  int sideBits;
  bool runsInDepth;
  int64_t* sideOffsets;
  int64_t* depthOffsets;
  C* tile;
  C values[Loads];
};

template <class Problem>
struct TiledProduct {
  using C = typename Problem::C;
  using Square = C[kProductSide][kProductSide];
  static constexpr int kMostThreads = kBlockThreads;

  static size_t sharedBytes(const ProductTiling& t) {
    const int sides = t.tileRows + t.tileColumns;
    return sizeof(int64_t) * (sides + 2 * kProductChunk) + sizeof(C) * kProductStep * (sides + 2 * kProductSide);
  }

  static WICK_DEVICE int bitsOf(int powerOfTwo) {
    int bits = 0;
    while (powerOfTwo >> (bits + 1) != 0) ++bits;
    return bits;
  }

  WICK_DEVICE void operator()(const Thread& thread) const {
    int64_t tile = thread.block;
    const int64_t slice = takeDigit(tile, t.slices);
    int64_t index = tile;
    const int64_t firstColumn = takeDigit(index, t.tilesAcross) * t.tileColumns;
    const int64_t firstRow = takeDigit(index, t.tilesDown) * t.tileRows;
    const auto own = problem.instance(index);

    int64_t* const offsets = thread.shared<int64_t>();
    int64_t* const depths = offsets + t.tileRows + t.tileColumns;
    C* const tiles = reinterpret_cast<C*>(depths + 2 * kProductChunk);
    StagedOperand<C, ProductTiling::kLoadsOfA> a{t.tileRows, bitsOf(t.tileRows), t.aRunsInDepth, offsets, depths, tiles,
                                                 {}};
    StagedOperand<C, ProductTiling::kLoadsOfB> b{t.tileColumns,
                                                 bitsOf(t.tileColumns),
                                                 t.bRunsInDepth,
                                                 offsets + t.tileRows,
                                                 depths + kProductChunk,
                                                 tiles + kProductStep * a.pitch(),
                                                 {}};
    for (int i = thread.index; i < a.side; i += thread.count)
      a.sideOffsets[i] = firstRow + i < t.rows ? own.rowOffset(firstRow + i) : -1;
    for (int i = thread.index; i < b.side; i += thread.count)
      b.sideOffsets[i] = firstColumn + i < t.columns ? own.columnOffset(firstColumn + i) : -1;

    const bool works = thread.index < t.workers();
    const int row = (thread.index * kProductSide >> b.sideBits) * kProductSide;
    const int column = thread.index * kProductSide & (b.side - 1);
    const int64_t end = (slice + 1) * t.sliceDepth < own.depth ? (slice + 1) * t.sliceDepth : own.depth;
    Square sums = {};
    for (int64_t chunk = slice * t.sliceDepth; chunk < end; chunk += kProductChunk) {
      const int length = end - chunk < kProductChunk ? static_cast<int>(end - chunk) : kProductChunk;
      for (int k = thread.index; k < kProductChunk; k += thread.count) {
        a.depthOffsets[k] = b.depthOffsets[k] = -1;
        if (k < length) own.depthOffsets(chunk + k, a.depthOffsets[k], b.depthOffsets[k]);
      }
      thread.barrier();
      a.fetch(thread, own.a, 0);
      b.fetch(thread, own.b, 0);
      for (int step = 0; step < length; step += kProductStep) {
        a.stage(thread);
        b.stage(thread);
        thread.barrier();
        // The next step's loads are in flight during this one's arithmetic.
        if (step + kProductStep < length) {
          a.fetch(thread, own.a, step + kProductStep);
          b.fetch(thread, own.b, step + kProductStep);
        }
        if (works) multiplyStep(sums, a.tile + row, a.pitch(), b.tile + column, b.pitch());
        thread.barrier();
      }
    }
    if (t.slices > 1 && !addSlices(thread, sums, tile, slice)) return;
    WICK_UNROLLED
    for (int i = 0; i < kProductSide; ++i) {
      WICK_UNROLLED
      for (int j = 0; j < kProductSide; ++j) {
        if (works && firstRow + row + i < t.rows && firstColumn + column + j < t.columns)
          own.store(firstRow + row + i, firstColumn + column + j, sums[i][j]);
      }
    }
  }

  static WICK_DEVICE void multiplyStep(Square& sums, const C* a, int aPitch, const C* b, int bPitch) {
    WICK_UNROLLED
    for (int k = 0; k < kProductStep; ++k, a += aPitch, b += bPitch) {
      const auto left = loadStored<kProductSide>(a);
      const auto right = loadStored<kProductSide>(b);
      WICK_UNROLLED
      for (int i = 0; i < kProductSide; ++i) {
        WICK_UNROLLED
        for (int j = 0; j < kProductSide; ++j) sums[i][j] += left.values[i] * right.values[j];
      }
    }
  }

  /// Returns whether this thread has whole sums.
  WICK_DEVICE bool addSlices(const Thread& thread, Square& sums, int64_t tile, int64_t slice) const {
    constexpr int kSquare = ProductTiling::kSquare;
    const int workers = t.workers();
    C* const own = partial + tile * t.slices * kSquare * workers + thread.index;
    WICK_UNROLLED
    for (int i = 0; i < kSquare; ++i) {
      if (thread.index < workers) own[(slice * kSquare + i) * workers] = sums[i / kProductSide][i % kProductSide];
      sums[i / kProductSide][i % kProductSide] = 0;
    }
    if (!thread.isLastToArrive(tickets + tile, static_cast<unsigned>(t.slices)) || thread.index >= workers)
      return false;
    for (int64_t other = 0; other < t.slices; ++other) {
      WICK_UNROLLED
      for (int i = 0; i < kSquare; ++i)
        sums[i / kProductSide][i % kProductSide] += loadFresh(own + (other * kSquare + i) * workers);
    }
    return true;
  }

  Problem problem;
  ProductTiling t;
  C* partial;
  unsigned* tickets;
};

template <class Problem>
void multiplyInTiles(const GpuBackend& gpu, Device device, const ProductTiling& tiling, const Problem& problem) {
  const Workspace<typename Problem::C> partial(gpu, device, tiling.partialSums());
  launchBlocks(gpu, {tiling.tiles * tiling.slices, tiling.threads(), TiledProduct<Problem>::sharedBytes(tiling)},
               TiledProduct<Problem>{problem, tiling, partial.data(), gpu.stream().tickets()});
}

}  // namespace wick::gpu
