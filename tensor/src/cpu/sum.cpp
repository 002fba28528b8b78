// Sums of floats. Terms are added in short blocks, and the blocks in Float64, so that long sums do not drift.
#include "cpu/cpu_backend.h"
#include "cpu/tuning.h"

#include <wick/tensor/factories.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sum.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

#ifndef WICK_SUM_PIECE
#define WICK_SUM_PIECE
namespace wick {

/// One thread's share of a sum: ranges of the extent's three dimensions.
struct SumPiece {
  const SumTerms& terms;
  Extent extent;
  Extent begin;
  Extent end;
  void* to;  ///< (outer, inner)
};

}  // namespace wick
#endif

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

enum class Factor { One, Itself, Other };

template <Factor Kind, class T>
HWY_INLINE Vector<T> addTerm(Vector<T> total, Vector<T> deviation, const T* y, int64_t at, int64_t count) {
  if constexpr (Kind == Factor::One) return total + deviation;
  if constexpr (Kind == Factor::Itself) return multiplyAdd(deviation, deviation, total);
  if constexpr (Kind == Factor::Other) return multiplyAdd(deviation, load(y + at, count), total);
}

template <Factor Kind, class T>
double sumRow(const T* x, const T* y, T center, int64_t begin, int64_t end) {
  const Vector<T> shift(center);
  double total = 0;
  for (int64_t at = begin; at < end;) {
    const int64_t stop = std::min(end, at + kTermsPerBlock * kSumChains * kLanes<T>);
    Vector<T> sums[kSumChains] = {Vector<T>(0), Vector<T>(0), Vector<T>(0), Vector<T>(0)};
    while (at + kSumChains * kLanes<T> <= stop) {
      WICK_UNROLL for (int i = 0; i < kSumChains; ++i) {
        sums[i] = addTerm<Kind>(sums[i], load(x + at) - shift, y, at, kLanes<T>);
        at += kLanes<T>;
      }
    }
    for (; at < stop; at += kLanes<T>) {
      const int64_t count = std::min(stop - at, kLanes<T>);
      const Vector<T> deviation = select(firstLanes<T>(count), load(x + at, count) - shift, Vector<T>(0));
      sums[0] = addTerm<Kind>(sums[0], deviation, y, at, count);
    }
    total += sumOfLanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }
  return total;
}

/// Sums `rows` rows of at most kSumStripColumns columns.
template <Factor Kind, class T>
void sumStrip(T* to, const T* x, const T* y, const T* center, int64_t rows, int64_t columns, int64_t rowStride) {
  constexpr int64_t kRowsAtOnce = Kind == Factor::Other ? kSumRowsAtOnce / 2 : kSumRowsAtOnce;  // y has rows too
  if (rows <= kTermsPerBlock && rows * rowStride * sizeof(T) <= kSumBytesInL1) {
    for (int64_t column = 0; column < columns; column += kLanes<T>) {
      const int64_t count = columns - column;
      const Vector<T> shift = center != nullptr ? load(center + column, count) : Vector<T>(0);
      Vector<T> sum(0);
      for (int64_t at = column; at < rows * rowStride; at += rowStride)
        sum = addTerm<Kind>(sum, load(x + at, count) - shift, y, at, count);
      store(sum, to + column, count);
    }
    return;
  }
  double totals[kSumStripColumns];
  HWY_ALIGN T sums[kSumStripColumns];
  std::fill_n(totals, columns, 0.0);
  for (int64_t block = 0; block < rows; block += kTermsPerBlock) {
    for (int64_t first = block; first < std::min(block + kTermsPerBlock, rows); first += kRowsAtOnce) {
      const int64_t last = std::min(first + kRowsAtOnce, rows);
      for (int64_t column = 0; column < columns; column += kLanes<T>) {
        const int64_t count = columns - column;
        const Vector<T> shift = center != nullptr ? load(center + column, count) : Vector<T>(0);
        Vector<T> sum(0);
        for (int64_t at = first * rowStride + column, row = first; row < last; ++row, at += rowStride) {
          sum = addTerm<Kind>(sum, load(x + at, count) - shift, y, at, count);
        }
        store(first == block ? sum : sum + load(sums + column), sums + column);
      }
    }
    for (int64_t column = 0; column < columns; ++column) totals[column] += sums[column];
  }
  for (int64_t column = 0; column < columns; ++column) to[column] = static_cast<T>(totals[column]);
}

template <Factor Kind, class T>
void sumPieceWith(const SumPiece& piece) {
  const auto [outers, length, inner] = piece.extent;
  const T* x = addressOf<T>(piece.terms.x);
  const T* y = Kind == Factor::Other ? addressOf<T>(piece.terms.y) : x;
  const T* center = addressOf<T>(piece.terms.center);
  T* to = static_cast<T*>(piece.to);
  for (int64_t outer = piece.begin.outer; outer < piece.end.outer; ++outer) {
    const int64_t firstRow = outer * length + piece.begin.length;
    const int64_t rows = piece.end.length - piece.begin.length;
    if (inner == 1) {
      to[outer] = static_cast<T>(sumRow<Kind>(x, y, center != nullptr ? center[outer] : 0, firstRow, firstRow + rows));
      continue;
    }
    for (int64_t column = piece.begin.inner; column < piece.end.inner; column += kSumStripColumns) {
      const int64_t at = firstRow * inner + column;
      const int64_t result = outer * inner + column;
      sumStrip<Kind>(to + result, x + at, y + at, center != nullptr ? center + result : nullptr, rows,
                     std::min(kSumStripColumns, piece.end.inner - column), inner);
    }
  }
}

template <class T>
void sumPieceOf(const SumPiece& piece) {
  if (piece.terms.square) return sumPieceWith<Factor::Itself, T>(piece);
  if (piece.terms.y.defined()) return sumPieceWith<Factor::Other, T>(piece);
  sumPieceWith<Factor::One, T>(piece);
}

}  // namespace

void sumPiece(const SumPiece& piece) {
  (piece.terms.x.dtype() == DType::Float32 ? sumPieceOf<float> : sumPieceOf<double>)(piece);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(sumPiece);

void CpuBackend::sum(const Tensor& to, const SumTerms& terms, Extent extent) {
  if (to.dtype() == DType::Int64) return PortableBackend::sum(to, terms, extent);

  // Cut the outermost dimension that is long enough, so that each thread reads the memory that it wrote.
  const int parts = partsFor(terms.x.nElement(), 2 * kElementsPerPart);
  const bool byOuter = parts == 1 || extent.outer >= kItemsToBalance * parts;
  const bool byLength = !byOuter && extent.length >= kItemsToBalance * parts;
  int64_t Extent::*const cut = byOuter ? &Extent::outer : byLength ? &Extent::length : &Extent::inner;
  const Tensor partial = byLength ? empty({parts, to.nElement()}, to.dtype()) : Tensor();
  parallelParts(parts, extent.*cut, [&](int part, int64_t begin, int64_t end) {
    if (begin == end) return;
    SumPiece piece{terms, extent, {0, 0, 0}, extent, byLength ? addressOf(partial[part]) : addressOf(to)};
    piece.begin.*cut = begin;
    piece.end.*cut = end;
    HWY_DYNAMIC_DISPATCH(sumPiece)(piece);
  });
  if (byLength) sum(to, {partial}, {1, parts, to.nElement()});
}

}  // namespace wick
#endif
