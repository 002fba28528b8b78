// The product behind a predictor's layers: its b was packed beforehand, and its tiles end in an epilogue.
#pragma once

#include "cpu/epilogue.h"

#include <cstdint>

namespace wick {

/// c(i, j) = epilogue(Σ a(i, k) * b(k, j)), where c(i, j) = c[cRows[i] + j]. The depth is made of segments of one
/// length, and element k of segment s is a[aRows[i] + aSegments[s] + k].
template <class T>
struct PackedProduct {
  int64_t rows;  ///< at most kMostPackedRows
  int64_t columns;
  int64_t segments;
  int64_t length;
  const T* a;
  const int64_t* aRows;
  const int64_t* aSegments;
  const T* b;  ///< finite, and from `packPanels`. What follows it in memory is fetched ahead.
  T* c;
  const int64_t* cRows;
  Epilogue<T> epilogue = {};
  /// If given, row i has only the segments whose bits are set in `masks[i]`, and the others are not read.
  const uint64_t* masks = nullptr;
  bool mayBeSparse = false;  ///< a comes from another layer, and there is a bias
};

/// On the calling thread. No size is 0.
void run(const PackedProduct<float>& product);
void run(const PackedProduct<double>& product);
/// For one row of one segment, without masks and with a bias.
void runOneRow(const PackedProduct<float>& product);
void runOneRow(const PackedProduct<double>& product);
/// If a is mostly zeros, does the first columns in a way that leaves those out. Returns how many: whole panels, or 0.
int64_t runIfSparse(const PackedProduct<float>& product);
int64_t runIfSparse(const PackedProduct<double>& product);

}  // namespace wick
