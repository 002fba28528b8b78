// Reductions along an Extent. A long one is dealt out to `parts` threads in turn, so that neighbours read neighbouring
// elements; their results, (outer, parts, inner), are reduced again.
#pragma once

#include "core/backend.h"

namespace wick::portable {

/// The position of one thread in (outer, parts, inner).
struct Lane {
  WICK_PORTABLE Lane(int64_t index, Extent extent, int64_t parts)
      : inner(takeDigit(index, extent.inner)),
        part(takeDigit(index, parts)),
        outer(index),
        first(outer * extent.length * extent.inner + inner) {}

  int64_t inner;
  int64_t part;
  int64_t outer;
  int64_t first;  ///< the offset of element 0 along the extent
};

template <class T>
struct Sum {
  T* to;
  const T* x;
  const T* y;
  const T* center;
  bool square;
  Extent extent;
  int64_t parts;

  WICK_PORTABLE void operator()(int64_t index) const {
    const Lane lane(index, extent, parts);
    const T shift = center != nullptr ? center[lane.outer * extent.inner + lane.inner] : 0;
    T total = 0;
    for (int64_t i = lane.part; i < extent.length; i += parts) {
      const int64_t at = lane.first + i * extent.inner;
      const T term = x[at] - shift;
      total += term * (square ? term : y != nullptr ? y[at] : 1);
    }
    to[index] = total;
  }
};

template <class T>
struct Extreme {
  T* values;
  int64_t* indices;
  const T* from;
  const int64_t* fromIndices;  ///< null in the first round
  bool largest;
  Extent extent;
  int64_t parts;

  WICK_PORTABLE void operator()(int64_t index) const {
    const Lane lane(index, extent, parts);
    T best = 0;
    int64_t bestIndex = -1;
    for (int64_t i = lane.part; i < extent.length; i += parts) {
      const int64_t at = lane.first + i * extent.inner;
      const T value = from[at];
      const int64_t place = fromIndices != nullptr ? fromIndices[at] : i;
      const bool tie = value == best || (value != value && best != best);
      const bool better = tie ? place < bestIndex : value != value || (largest ? value > best : value < best);
      if (bestIndex < 0 || better) {
        best = value;
        bestIndex = place;
      }
    }
    values[index] = best;
    indices[index] = bestIndex;
  }
};

template <class T>
struct CumulativeSum {
  T* to;
  const T* from;
  Extent extent;

  WICK_PORTABLE void operator()(int64_t index) const {
    const Lane lane(index, extent, 1);
    std::conditional_t<std::is_integral_v<T>, T, double> total = 0;
    for (int64_t i = 0, at = lane.first; i < extent.length; ++i, at += extent.inner) {
      total += from[at];
      to[at] = static_cast<T>(total);
    }
  }
};

/// Keeps the best k so far in `indices`, as a heap with the worst on top, then sorts the heap.
template <class T>
struct TopK {
  T* values;
  int64_t* indices;
  const T* from;
  bool largest;
  Extent extent;
  int64_t k;

  WICK_PORTABLE void operator()(int64_t index) const {
    const Lane lane(index, extent, 1);
    const int64_t step = extent.inner;
    const int64_t firstResult = lane.outer * k * step + lane.inner;
    const T* row = from + lane.first;
    int64_t* heap = indices + firstResult;
    for (int64_t i = k - 1; i >= 0; --i) sink(row, heap, k, i, i);
    for (int64_t i = k; i < extent.length; ++i) {
      if (precedes(row, i, heap[0])) sink(row, heap, k, 0, i);
    }
    for (int64_t last = k - 1; last >= 0; --last) {
      const int64_t worst = heap[0];
      sink(row, heap, last, 0, heap[last * step]);
      heap[last * step] = worst;
      values[firstResult + last * step] = row[worst * step];
    }
  }

  WICK_PORTABLE bool precedes(const T* row, int64_t i, int64_t j) const {
    const T a = row[i * extent.inner];
    const T b = row[j * extent.inner];
    if (a == b || (a != a && b != b)) return i < j;
    return (a != a || a > b) == largest;
  }

  /// Puts `item` at `hole` or below it, in a heap of `size`.
  WICK_PORTABLE void sink(const T* row, int64_t* heap, int64_t size, int64_t hole, int64_t item) const {
    const int64_t step = extent.inner;
    for (int64_t child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {
      if (child + 1 < size && precedes(row, heap[child * step], heap[(child + 1) * step])) ++child;
      if (!precedes(row, item, heap[child * step])) break;
      heap[hole * step] = heap[child * step];
    }
    heap[hole * step] = item;
  }
};

}  // namespace wick::portable
