// The inner loops of the tiled product: the tiles of one panel, with their sums in registers. Highway includes this
// file once for each instruction set, hence the toggling guard.
#if defined(WICK_REGISTER_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_REGISTER_TILE_INL_H
#undef WICK_REGISTER_TILE_INL_H
#else
#define WICK_REGISTER_TILE_INL_H
#endif

#include "cpu/prefetch.h"
#include "cpu/tuning.h"
#include "cpu/vector-inl.h"

#include <atomic>

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

// A tile's sums, one row of b and one element of a must fit the registers: 24 + 4 + 1 of 32, or 12 + 2 + 1 of 16.
constexpr bool kHas32Registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;
constexpr int kMostVectors = kHas32Registers ? 4 : 2;
constexpr int rowsFor(int vectors) { return vectors == kMostVectors ? kWideTileRows : kNarrowTileRows; }

/// How a tile finds its operands along the depth. With 16 registers it does so little at each step that reading two
/// tables costs a sixth of its speed, so two layouts go without. In both, the rows of b follow one another.
enum class Walk {
  ByTables,
  AlongRows,  ///< each row of a has no gaps
  InStrip,    ///< a is (depth, kStripRows)
};

/// Some rows of a, times a panel of b whose rows are whole vectors.
template <class T>
struct Panel {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  const T* a;
  const int64_t* aRows;
  const int64_t* aDepths;
  const T* b;
  const int64_t* bDepths;
  T* c;
  const int64_t* cRows;
  bool accumulate;
  T scale;
  const T* bias;
  Prefetcher<T> prefetcher;
  PiecePrefetcher<T> nextPanel;
  Walk walk;
};

template <int Rows, int Vectors, class T>
HWY_INLINE void storeTile(const Panel<T>& panel, const int64_t* cRows, const Vector<T> (&sums)[Rows][Vectors]) {
  using V = Vector<T>;
  const V scale(panel.scale);
  const int64_t lastCount = panel.columns - (Vectors - 1) * kLanes<T>;
  T* const firstColumn = panel.c;
  // A test for each row, or for each vector, would take longer than the stores.
  const auto storeAll = [&](int64_t count, const auto& addend) HWY_ATTR __attribute__((always_inline)) {
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      T* c = firstColumn + cRows[i];
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) {
        const int64_t lanes = j + 1 < Vectors ? kLanes<T> : count;
        store(multiplyAdd(sums[i][j], scale, addend(c + j * kLanes<T>, j, lanes)), c + j * kLanes<T>, lanes);
      }
    }
  };
  if (panel.accumulate) {
    const auto old = [](const T* c, int /*j*/, int64_t lanes) HWY_ATTR { return load(c, lanes); };
    return lastCount == kLanes<T> ? storeAll(kLanes<T>, old) : storeAll(std::min(lastCount, kLanes<T> - 1), old);
  }
  V biases[Vectors];
  WICK_UNROLL for (int j = 0; j < Vectors; ++j) {
    biases[j] =
        panel.bias != nullptr ? load(panel.bias + j * kLanes<T>, j + 1 < Vectors ? kLanes<T> : lastCount) : V(0);
  }
  const auto bias = [&](const T* /*c*/, int j, int64_t /*lanes*/) HWY_ATTR { return biases[j]; };
  lastCount == kLanes<T> ? storeAll(kLanes<T>, bias) : storeAll(std::min(lastCount, kLanes<T> - 1), bias);
}

/// One step of the depth.
template <int Rows, int Vectors, class T>
HWY_INLINE void addToTile(Vector<T> (&sums)[Rows][Vectors], const T* const (&a)[Rows], int64_t offset, const T* b) {
  Vector<T> row[Vectors];
  WICK_UNROLL for (int j = 0; j < Vectors; ++j) row[j] = load(b + j * kLanes<T>);
  WICK_UNROLL for (int i = 0; i < Rows; ++i) {
    const Vector<T> element(a[i][offset]);
    WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] = multiplyAdd(element, row[j], sums[i][j]);
  }
}

template <Walk Way, int Rows, int Vectors, class T>
HWY_NOINLINE void walkTiles(Panel<T>& panel, int64_t firstRow, int64_t endRow) {
  using V = Vector<T>;
  for (; firstRow < endRow; firstRow += Rows) {
    if (panel.prefetcher.forRow > 0) panel.prefetcher.fetchFor(Rows);
    if (panel.nextPanel.left > 0) panel.nextPanel.fetchForTile();
    // The tile's own lines of c arrive while it computes.
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      WICK_UNROLL for (int64_t j = 0; j < Vectors * kLanes<T>; j += kLineElements<T>)
          __builtin_prefetch(panel.c + panel.cRows[firstRow + i] + j, 1);
    }
    const T* a[Rows];
    V sums[Rows][Vectors];
    WICK_UNROLL for (int i = 0; i < Rows; ++i) {
      a[i] = panel.a + (Way == Walk::InStrip ? firstRow + i : panel.aRows[firstRow + i]);
      WICK_UNROLL for (int j = 0; j < Vectors; ++j) sums[i][j] = V(0);
    }

    const T* b = panel.b;
    if constexpr (Way == Walk::ByTables) {
      // Counting up to 0 saves the register that a bound would take.
      const int64_t* aDepths = panel.aDepths + panel.depth;
      const int64_t* bDepths = panel.bDepths + panel.depth;
      int64_t k = -panel.depth;
      do addToTile(sums, a, aDepths[k], b + bDepths[k]);
      while (++k != 0);
    } else {
      constexpr int64_t kStep = Way == Walk::InStrip ? kStripRows : 1;
      const int64_t first = Way == Walk::InStrip ? 0 : panel.aDepths[0];
      const int64_t end = first + panel.depth * kStep;
      b += panel.bDepths[0];
#pragma GCC unroll 2
      for (int64_t k = first; k < end; k += kStep, b += Vectors * kLanes<T>) addToTile(sums, a, k, b);
    }
    // Keeps the compiler from holding the offsets of c in registers through the loop.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    storeTile(panel, panel.cRows + firstRow, sums);
  }
}

/// The tiles of the rows [firstRow, endRow). The tables are valid for every walk, and serve the small tiles.
template <int Rows, int Vectors, class T>
HWY_INLINE void multiplyTiles(Panel<T>& panel, int64_t firstRow, int64_t endRow) {
  if constexpr (!kHas32Registers && Rows * Vectors >= 8) {
    if (panel.walk == Walk::AlongRows) return walkTiles<Walk::AlongRows, Rows, Vectors>(panel, firstRow, endRow);
    if (panel.walk == Walk::InStrip) return walkTiles<Walk::InStrip, Rows, Vectors>(panel, firstRow, endRow);
  }
  walkTiles<Walk::ByTables, Rows, Vectors>(panel, firstRow, endRow);
}

template <int Vectors, class T>
void multiplyPanel(Panel<T>& panel) {
  if constexpr (Vectors > 1) {
    if (panel.columns <= (Vectors - 1) * kLanes<T>) return multiplyPanel<Vectors - 1>(panel);
  }
  constexpr int kRows = rowsFor(Vectors);
  const int64_t rows = panel.rows;
  // Two tiles of 4 rows are faster than one of 6 and one of 2.
  const int64_t whole = kRows == 6 && rows % 6 == 2 && rows > 2 ? rows - 8 : rows - rows % kRows;
  const int64_t fours = rows - (rows - whole) % 4;
  if (whole > 0) multiplyTiles<kRows, Vectors>(panel, 0, whole);
  if (whole < fours) multiplyTiles<4, Vectors>(panel, whole, fours);
  if (fours + 2 <= rows) multiplyTiles<2, Vectors>(panel, fours, fours + 2);
  if (rows % 2 != 0) multiplyTiles<1, Vectors>(panel, rows - 1, rows);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
