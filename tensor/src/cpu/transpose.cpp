#include "cpu/transpose.h"

#include "cpu/tuning.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/transpose.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// Separating even from odd elements rotates the bits of their positions by one, so log2(lanes) rounds of it swap the
/// row's bits with the column's.
template <class T>
HWY_INLINE void transposeSquare([[maybe_unused]] Vector<T> (&rows)[kLanes<T>]) {
  [[maybe_unused]] constexpr int64_t kHalf = kLanes<T> / 2;
#if HWY_TARGET == HWY_AVX2
  // Moves between a register's halves are slow here. So the four quarters of the square are put in place once, and each
  // is transposed by interleaving, which rotates the bits the other way.
  Vector<T> next[kLanes<T>];
  WICK_UNROLL for (int64_t i = 0; i < kHalf; ++i) {
    next[i] = hn::ConcatLowerLower(Tag<T>(), rows[kHalf + i].raw, rows[i].raw);
    next[kHalf + i] = hn::ConcatUpperUpper(Tag<T>(), rows[kHalf + i].raw, rows[i].raw);
  }
  WICK_UNROLL for (int64_t round = 1; round < kHalf; round *= 2) {
    WICK_UNROLL for (int64_t i = 0; i < kLanes<T>; i += 2) {
      const int64_t first = i / kHalf * kHalf + i % kHalf / 2;
      rows[i] = hn::InterleaveLower(Tag<T>(), next[first].raw, next[first + kHalf / 2].raw);
      rows[i + 1] = hn::InterleaveUpper(Tag<T>(), next[first].raw, next[first + kHalf / 2].raw);
    }
    WICK_UNROLL for (int64_t i = 0; i < kLanes<T>; ++i) next[i] = rows[i];
  }
#elif HWY_TARGET != HWY_SCALAR
  WICK_UNROLL for (int64_t round = 1; round < kLanes<T>; round *= 2) {
    Vector<T> next[kLanes<T>];
    WICK_UNROLL for (int64_t i = 0; i < kHalf; ++i) {
      next[i] = hn::ConcatEven(Tag<T>(), rows[2 * i + 1].raw, rows[2 * i].raw);
      next[kHalf + i] = hn::ConcatOdd(Tag<T>(), rows[2 * i + 1].raw, rows[2 * i].raw);
    }
    WICK_UNROLL for (int64_t i = 0; i < kLanes<T>; ++i) rows[i] = next[i];
  }
#endif
}

/// Inlined twice: with constant sizes its tests and masks disappear.
template <class T>
HWY_INLINE void transposeTile(const T* from, int64_t fromStride, T* to, int64_t toStride, int64_t rows, int64_t columns,
                              bool accumulate) {
  Vector<T> square[kLanes<T>];
  WICK_UNROLL for (int64_t i = 0; i < kLanes<T>; ++i) {
    square[i] = i < rows ? load(from + i * fromStride, columns) : Vector<T>(0);
  }
  transposeSquare<T>(square);
  WICK_UNROLL for (int64_t j = 0; j < kLanes<T>; ++j) {
    if (j < columns) store(accumulate ? square[j] + load(to + j * toStride, rows) : square[j], to + j * toStride, rows);
  }
}

template <class T>
void transposeAll(const Transposition<T> job) {
  constexpr int64_t kSide = kLanes<T>;
  for (int64_t band = 0; band < job.columns; band += kTransposedBand) {
    for (int64_t i = 0; i < job.rows; i += kSide) {
      for (int64_t j = band; j < std::min(band + kTransposedBand, job.columns); j += kSide) {
        const T* from = job.from + i * job.fromStride + j;
        T* to = job.to + j * job.toStride + i;
        if (i + kSide <= job.rows && j + kSide <= job.columns) {
          transposeTile(from, job.fromStride, to, job.toStride, kSide, kSide, job.accumulate);
        } else {
          transposeTile(from, job.fromStride, to, job.toStride, job.rows - i, job.columns - j, job.accumulate);
        }
      }
    }
  }
}

}  // namespace

void transposeFloats(const Transposition<float>& job) { transposeAll(job); }
void transposeDoubles(const Transposition<double>& job) { transposeAll(job); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(transposeFloats);
HWY_EXPORT(transposeDoubles);

void transpose(const Transposition<float>& job) { HWY_DYNAMIC_DISPATCH(transposeFloats)(job); }
void transpose(const Transposition<double>& job) { HWY_DYNAMIC_DISPATCH(transposeDoubles)(job); }

}  // namespace wick
#endif
