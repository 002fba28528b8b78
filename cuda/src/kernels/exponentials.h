#pragma once

#include "kernels/rows.h"

#include <cfloat>
#include <cmath>

namespace wick::gpu {

/// A row's largest element and Σ exp(x - largest), from one reading of it.
template <class C>
struct Exponentials {
  template <class T, int Width>
  WICK_DEVICE Exponentials(const RowShare<Width>& own, const T* matrix) {
    // From -∞, an element of -∞ would give exp(-∞ + ∞).
    C ownLargest = static_cast<C>(sizeof(C) == sizeof(float) ? -FLT_MAX : -DBL_MAX);
    C ownTotal = 0;
    own.forEachPack([&](int64_t column) {
      const auto values = load<Width>(matrix + own.start + column);
      const C before = ownLargest;
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) ownLargest = values[i] > ownLargest ? values[i] : ownLargest;
      ownTotal *= std::exp(before - ownLargest);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) ownTotal += std::exp(values[i] - ownLargest);
    });
    largest = mergeAmong(own.thread, own.lanes, ownLargest, [](C a, C b) { return a > b ? a : b; });
    total = own.sum(ownTotal * std::exp(ownLargest - largest));
  }

  C largest;
  C total;
};

}  // namespace wick::gpu
