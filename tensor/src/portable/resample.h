#pragma once

#include "core/backend.h"

namespace wick::portable {

/// Each thread does `run` neighbouring elements of one slice.
template <class T>
struct Resample {
  T* to;
  const T* from;
  const int64_t* starts;
  const int64_t* sources;
  const T* weights;
  Extent extent;
  int64_t slices;
  int64_t run;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index * run;
    T* y = to + rest;
    const int64_t inner = takeDigit(rest, extent.inner);
    const int64_t slice = takeDigit(rest, slices);
    for (int64_t i = 0; i < run; ++i) y[i] = 0;
    for (int64_t term = starts[slice]; term < starts[slice + 1]; ++term) {
      const T* x = from + (rest * extent.length + sources[term]) * extent.inner + inner;
      const T weight = weights[term];
      for (int64_t i = 0; i < run; ++i) y[i] += weight * x[i];
    }
  }
};

}  // namespace wick::portable
