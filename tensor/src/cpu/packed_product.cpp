#include "cpu/packed_product.h"

#include "cpu/tuning.h"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/packed_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/epilogue-inl.h"
#include "cpu/register_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// Some rows, some of the depth, and one panel.
template <class T>
struct PackedBlock : PackedProduct<T> {
  bool starts;  ///< c holds nothing yet
  bool ends;
  uintptr_t ahead;  ///< the next address to fetch, which may be past the end of b
  uintptr_t aheadStep;
};

template <int Rows, int Vectors, class T>
HWY_INLINE void finishTile(const PackedBlock<T>& block, const int64_t* cRows, Vector<T> (&sums)[Rows][Vectors],
                           int64_t lastCount) {
  const auto add = [&](const T* from) HWY_ATTR __attribute__((always_inline)) {
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] =
          sums[i][j] + load(from + cRows[i] + j * kLanes<T>, j + 1 < Vectors ? kLanes<T> : lastCount);
    }
  };
  T* const c = block.c;
  if (!block.starts) add(c);
  if (block.ends && block.epilogue.addend != nullptr) add(block.epilogue.addend);
  if (block.ends) {
    const Vector<T> low(block.epilogue.low);
    const Vector<T> high(block.epilogue.high);
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] = clampKeepingNaN(sums[i][j], low, high);
    }
  }
  WICK_UNROLL for (int i = 0; i < Rows; ++i) {
    T* row = c + cRows[i];
    WICK_UNROLL for (int j = 0; j < Vectors; ++j)
        store(sums[i][j], row + j * kLanes<T>, j + 1 < Vectors ? kLanes<T> : lastCount);
  }
}

template <int Vectors, class T>
HWY_INLINE void startSums(const PackedBlock<T>& block, Vector<T> (&sums)[Vectors]) {
  const T* bias = block.starts ? block.epilogue.bias : nullptr;
  WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[j] = bias != nullptr ? load(bias + j * kLanes<T>) : Vector<T>(0);
}

template <int Rows, int Vectors, class T>
HWY_NOINLINE void packedTiles(PackedBlock<T>& block, int64_t firstRow, int64_t endRow) {
  constexpr int64_t kWidth = Vectors * kLanes<T>;
  for (; firstRow < endRow; firstRow += Rows) {
    const T* a[Rows];
    Vector<T> sums[Rows][Vectors];
    startSums(block, sums[0]);
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      a[i] = block.a + block.aRows[firstRow + i];
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] = sums[0][j];
    }
    // The tile's own lines of c arrive while it computes.
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      WICK_UNROLL for (int64_t j = 0; j < kWidth; j += kLineElements<T>)
          __builtin_prefetch(block.c + block.cRows[firstRow + i] + j, 1);
    }
    const T* b = block.b;
    uintptr_t ahead = block.ahead;
    const uintptr_t aheadStep = block.aheadStep;
    for (int64_t segment = 0; segment < block.segments; ++segment) {
      int64_t k = block.aSegments[segment];
      const int64_t end = k + block.length;
      do {
        WICK_UNROLL for (size_t line = 0; line < kWidth * sizeof(T); line += kCacheLine)
            __builtin_prefetch(reinterpret_cast<const void*>(ahead + line), 0, 2);  // NOLINT: it is never read
        ahead += aheadStep;
        addToTile(sums, a, k, b);
        b += kWidth;
      } while (++k < end);
    }
    block.ahead = ahead;
    // Keeps the compiler from holding what the end needs in registers through the loop.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    finishTile(block, block.cRows + firstRow, sums, block.columns - (Vectors - 1) * kLanes<T>);
  }
}

template <int Rows, int Vectors, class T>
HWY_INLINE void packedTilesOf(int64_t rows, PackedBlock<T>& block, int64_t firstRow, int64_t endRow) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return packedTilesOf<Rows - 1, Vectors>(rows, block, firstRow, endRow);
  }
  packedTiles<Rows, Vectors>(block, firstRow, endRow);
}

/// While its tiles run, they fetch as much of b again, which is the next block.
template <int Vectors, class T>
void multiplyBlock(PackedBlock<T>& block) {
  if constexpr (Vectors > 1) {
    if (block.columns <= (Vectors - 1) * kLanes<T>) return multiplyBlock<Vectors - 1>(block);
  }
  constexpr int kRows = rowsFor(Vectors);
  const auto rows = static_cast<int>(block.rows);
  const int tiles = (rows + kRows - 1) / kRows;
  block.ahead = reinterpret_cast<uintptr_t>(block.b + block.segments * block.length * Vectors * kLanes<T>);
  block.aheadStep = (static_cast<int>(Vectors * kLanes<T> * sizeof(T)) + tiles - 1) / tiles;
  if constexpr (Vectors == kMostVectors) {
    // Tiles of nearly one size: 16 rows are 6, 5 and 5.
    const int size = rows / tiles;
    const int inLarger = rows % tiles * (size + 1);
    if (inLarger > 0) packedTilesOf<kRows, Vectors>(size + 1, block, 0, inLarger);
    packedTilesOf<kRows, Vectors>(size, block, inLarger, rows);
  } else {
    static_assert(kRows == 8);
    packedTiles<8, Vectors>(block, 0, rows & ~7);
    if ((rows & 4) != 0) packedTiles<4, Vectors>(block, rows & ~7, rows & ~3);
    if ((rows & 2) != 0) packedTiles<2, Vectors>(block, rows & ~3, rows & ~1);
    if ((rows & 1) != 0) packedTiles<1, Vectors>(block, rows - 1, rows);
  }
}

/// Cuts the depth into blocks: several short segments, or a piece of a long one.
template <class T>
void multiplyInBlocks(PackedBlock<T> block) {
  const auto [segments, length, a, aSegments, ends] =
      std::tuple(block.segments, block.length, block.a, block.aSegments, block.ends);
  const int64_t together = std::max<int64_t>(kPackedDepthBlock / length, 1);
  const int64_t piece = ceilDiv(length, ceilDiv(length, kPackedDepthBlock));
  for (int64_t segment = 0; segment < segments; segment += together) {
    block.segments = std::min(together, segments - segment);
    block.aSegments = aSegments + segment;
    for (int64_t k = 0; k < length; k += piece) {
      block.a = a + k;
      block.length = std::min(piece, length - k);
      block.ends = ends && segment + together >= segments && k + piece >= length;
      multiplyBlock<kMostVectors>(block);
      block.starts = false;
      block.b += block.segments * block.length * roundUp(block.columns, kLanes<T>);
    }
  }
}

/// Each segment meets the rows that have it. Passes without depth start and end the sums.
template <class T>
void multiplyMasked(const PackedBlock<T>& panel) {
  static constexpr int64_t kNoOffset = 0;
  int64_t aRows[kMostPackedRows];
  int64_t cRows[kMostPackedRows];
  PackedBlock<T> whole = panel;
  whole.segments = 0;
  whole.aRows = aRows;
  std::fill_n(aRows, panel.rows, 0);
  whole.ends = false;
  multiplyBlock<kMostVectors>(whole);

  PackedBlock<T> block = panel;
  block.starts = block.ends = false;
  block.segments = 1;
  block.aSegments = &kNoOffset;
  block.aRows = aRows;
  block.cRows = cRows;
  for (int64_t segment = 0; segment < panel.segments; ++segment) {
    block.rows = 0;
    for (int64_t i = 0; i < panel.rows; ++i) {
      aRows[block.rows] = panel.aRows[i] + panel.aSegments[segment];
      cRows[block.rows] = panel.cRows[i];
      block.rows += static_cast<int64_t>(panel.masks[i] >> segment & 1);
    }
    if (block.rows > 0) multiplyInBlocks(block);
    block.b += panel.length * roundUp(panel.columns, kLanes<T>);
  }

  std::fill_n(aRows, panel.rows, 0);
  whole.starts = false;
  whole.ends = true;
  multiplyBlock<kMostVectors>(whole);
}

template <class T>
void multiplyPacked(const PackedProduct<T>& product) {
  constexpr int64_t kWidth = kMostVectors * kLanes<T>;
  const int64_t depth = product.segments * product.length;
  const auto [bias, addend, low, high] = product.epilogue;
  PackedBlock<T> panel{product, true, true, 0, 0};
  for (int64_t column = product.mayBeSparse ? runIfSparse(product) : 0; column < product.columns; column += kWidth) {
    panel.columns = std::min(kWidth, product.columns - column);
    panel.b = product.b + column * depth;
    panel.c = product.c + column;
    if (bias != nullptr) panel.epilogue.bias = bias + column;
    if (addend != nullptr) panel.epilogue.addend = addend + column;
    product.masks != nullptr     ? multiplyMasked(panel)
    : depth <= kPackedDepthBlock ? multiplyBlock<kMostVectors>(panel)
                                 : multiplyInBlocks(panel);
  }
}

}  // namespace

void multiplyPackedFloats(const PackedProduct<float>& product) { multiplyPacked(product); }
void multiplyPackedDoubles(const PackedProduct<double>& product) { multiplyPacked(product); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(multiplyPackedFloats);
HWY_EXPORT(multiplyPackedDoubles);

void run(const PackedProduct<float>& product) { HWY_DYNAMIC_DISPATCH(multiplyPackedFloats)(product); }
void run(const PackedProduct<double>& product) { HWY_DYNAMIC_DISPATCH(multiplyPackedDoubles)(product); }

}  // namespace wick
#endif
