// Shares matrix products out among the threads, and chooses between OpenBLAS and the tiled product.
#include "core/allocator.h"
#include "cpu/blas.h"
#include "cpu/cpu_backend.h"
#include "cpu/partial_sums.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"

#include <wick/detail/solo_scope.h>

#include <climits>

namespace wick {
namespace {

struct Range {
  int64_t begin;
  int64_t count;
};

/// A side of c in nearly equal shares. They meet at whole tiles, or at multiples of `finer` if tiles are too few.
struct Cut {
  Cut(int64_t side, int64_t shares, int64_t tile, int64_t finer)
      : side(side), shares(shares), unit(side % (tile * shares) == 0 || side >= 8 * tile * shares ? tile : finer) {}

  Range operator[](int64_t share) const {
    const auto start = [&](int64_t i) { return std::min(ceilDiv(side, unit) * i / shares * unit, side); };
    return {start(share), start(share + 1) - start(share)};
  }
  int64_t longest() const { return ceilDiv(ceilDiv(side, unit), shares) * unit; }

  int64_t side, shares, unit;
};

/// Each thread takes one rectangle of c.
struct Grid {
  Grid(const MatrixProduct& p, int down, int across)
      : rows(p.rows, down, kTileRowMultiple, 2), columns(p.columns, across, kTileColumnMultiple, 16) {}

  /// Of the largest rectangle, for one step of the depth. Lanes that a narrow tile leaves out save only half their
  /// time.
  int64_t cost() const {
    const int64_t width = (columns.longest() + roundUp(columns.longest(), kTileColumnMultiple)) / 2;
    return rows.longest() * width + kCostOfFetchingOperand * (rows.longest() + columns.longest());
  }

  Cut rows, columns;
};

Grid cheapestGrid(const MatrixProduct& p, int parts) {
  Grid best(p, parts, 1);
  for (int across = 2; across <= parts; ++across) {
    if (parts % across != 0) continue;
    if (const Grid grid(p, parts / across, across); grid.cost() < best.cost()) best = grid;
  }
  return best;
}

bool suitsBlas(const MatrixProduct& p) {
  const int64_t shortest = std::min({p.rows, p.columns, p.depth});
  return shortest >= kShortestBlasSide &&
         (shortest >= kShortestBlasSideForWideTiles || tileWidths(p.c->dtype()).tile < kTileColumnMultiple) &&
         !detail::SoloScope::isOpen() && !blasHasNarrowerVectors() &&
         std::max({p.rows, p.columns, p.depth, p.aStrides.row, p.aStrides.column, p.bStrides.row, p.bStrides.column,
                   p.cStrides.row}) <= INT_MAX;
}

/// The matrices of a batch are too short for the processor to fetch them ahead by itself. This names those of the
/// product after this one that are other ones, have no gaps, and are part of a tensor that L2 cannot hold.
template <class T>
void lookAhead(TiledProduct<T>& product, const MatrixProduct& p, int64_t step, int64_t term) {
  constexpr int64_t kLargestMatrix = kMostBytesToFetchAhead / sizeof(T);
  constexpr int64_t kSmallestTensor = kFewestBytesOutsideL2 / sizeof(T);
  const bool lastTerm = term + 1 == p.summed.count;
  if (lastTerm && step + 1 == p.batch.count) return;
  const ProductBatch::Offset base = p.batch.at(lastTerm ? step + 1 : step);
  const ProductBatch::Offset offset = p.summed.at(lastTerm ? 0 : term + 1);
  int named = 0;
  const auto name = [&](const Tensor& x, int64_t at, const T* current, int64_t rows, int64_t columns,
                        MatrixStrides strides) {
    const T* next = addressOf<T>(x) + at;
    if (named < 2 && next != current && rows * columns <= kLargestMatrix && x.nElement() >= kSmallestTensor &&
        (rows - 1) * strides.row + (columns - 1) * strides.column + 1 == rows * columns)
      product.upcoming[named++] = {next, next + rows * columns};
  };
  name(*p.a, base.a + offset.a, product.a, p.rows, p.depth, p.aStrides);
  name(*p.b, base.b + offset.b, product.b, p.depth, p.columns, p.bStrides);
  name(*p.c, base.c, product.c, p.rows, p.columns, p.cStrides);
}

/// A rectangle of the c at one step of the batch. c is row-major.
template <class T>
void multiplyPiece(const MatrixProduct& p, int64_t step, Range rows, Range columns) {
  const ProductBatch::Offset base = p.batch.at(step);
  T* c = addressOf<T>(*p.c) + base.c + rows.begin * p.cStrides.row + columns.begin;
  const T* bias = p.bias != nullptr ? addressOf<T>(*p.bias) + columns.begin : nullptr;
  const auto scale = static_cast<T>(p.scale);
  for (int64_t term = 0; term < p.summed.count; ++term) {
    const ProductBatch::Offset offset = p.summed.at(term);
    const T* a = addressOf<T>(*p.a) + base.a + offset.a + rows.begin * p.aStrides.row;
    const T* b = addressOf<T>(*p.b) + base.b + offset.b + columns.begin * p.bStrides.column;
    const bool accumulate = p.accumulate || term > 0;
    if (suitsBlas(p)) {
      for (int64_t i = 0; bias != nullptr && !accumulate && i < rows.count; ++i) {
        std::copy_n(bias, columns.count, c + i * p.cStrides.row);
      }
      blasMultiply(rows.count, columns.count, p.depth, scale, a, p.aStrides, b, p.bStrides,
                   accumulate || bias != nullptr, c, p.cStrides.row);
    } else {
      TiledProduct<T> product{rows.count,
                              columns.count,
                              p.depth,
                              a,
                              p.aStrides.row,
                              p.aStrides.column,
                              b,
                              p.bStrides.row,
                              p.bStrides.column,
                              c,
                              p.cStrides.row,
                              accumulate,
                              scale,
                              bias};
      if (p.batch.count * p.summed.count > 1) lookAhead(product, p, step, term);
      run(product);
    }
  }
}

/// For a small result of a long sum, such as a weight's gradient over a tall batch. No operand is read twice.
template <class T>
void multiplyByDepths(const MatrixProduct& p, int parts) {
  const int64_t size = p.rows * p.columns;
  const int64_t room = roundUp(size, kElementsAtSeam);
  const Scratch<T> sums((parts - 1) * room);
  T* c = addressOf<T>(*p.c);
  parallelParts(parts, p.depth, [&](int part, int64_t begin, int64_t end) {
    const bool first = part == 0;
    run(TiledProduct<T>{.rows = p.rows,
                        .columns = p.columns,
                        .depth = end - begin,
                        .a = addressOf<T>(*p.a) + begin * p.aStrides.column,
                        .aRows = p.aStrides.row,
                        .aDepths = p.aStrides.column,
                        .b = addressOf<T>(*p.b) + begin * p.bStrides.row,
                        .bDepths = p.bStrides.row,
                        .bColumnStride = p.bStrides.column,
                        .c = first ? c : &sums[(part - 1) * room],
                        .cRows = first ? p.cStrides.row : p.columns,
                        .accumulate = first && p.accumulate,
                        .scale = static_cast<T>(p.scale),
                        .bias = first && p.bias != nullptr ? addressOf<T>(*p.bias) : nullptr});
  });
  parallelFor(p.rows, grainFor(parts * p.columns), [&](int64_t begin, int64_t end) {
    for (int part = 1; part < parts; ++part) {
      addRows(c + begin * p.cStrides.row, p.cStrides.row, &sums[(part - 1) * room + begin * p.columns], p.columns,
              end - begin, p.columns);
    }
  });
}

template <class T>
void multiplyInParts(const MatrixProduct& p) {
  // With few rows, reading b is what takes the time.
  constexpr int64_t kRowsToHideLoads = 4;
  const double work = static_cast<double>(std::max(p.rows, kRowsToHideLoads) * p.columns * p.batch.count) *
                      static_cast<double>(p.depth * p.summed.count);
  const int parts = partsFor(convert<int64_t>(work), kMultiplyAddsPerPart);
  const Range allRows{0, p.rows};
  const Range allColumns{0, p.columns};
  if (parts == 1 || p.batch.count % parts == 0 || p.batch.count >= kItemsToBalance * parts) {
    parallelParts(parts, p.batch.count, [&](int, int64_t begin, int64_t end) {
      for (int64_t step = begin; step < end; ++step) multiplyPiece<T>(p, step, allRows, allColumns);
    });
    return;
  }
  if (p.batch.count * p.summed.count == 1 && !suitsBlas(p) && p.depth >= parts * kShortestDepthInPart &&
      p.depth >= kDepthOverSideToShare * std::max(p.rows, p.columns))
    return multiplyByDepths<T>(p, parts);
  const Grid grid = cheapestGrid(p, parts);
  parallelParts(parts, parts, [&](int part, int64_t /*begin*/, int64_t /*end*/) {
    const Range rows = grid.rows[part / grid.columns.shares];
    const Range columns = grid.columns[part % grid.columns.shares];
    for (int64_t step = 0; rows.count > 0 && columns.count > 0 && step < p.batch.count; ++step)
      multiplyPiece<T>(p, step, rows, columns);
  });
}

}  // namespace

void CpuBackend::multiply(const MatrixProduct& product) {
  // Vectors run along the rows of c, so a single column is better seen as a row.
  const bool oneColumn = product.columns == 1 && product.cStrides.row == 1 && product.bias == nullptr;
  const bool flip = oneColumn || !product.cStrides.isRowMajor(product.rows, product.columns);
  withFloatType(product.c->dtype(),
                [&]<class T>(T) { flip ? multiplyInParts<T>(product.transposed()) : multiplyInParts<T>(product); });
}

}  // namespace wick
