// Passes along the rows of a matrix. A team of neighbouring threads shares each row, and reads it again from the cache
// for each pass.
#pragma once

#include "kernels/packs.h"

#include <algorithm>

namespace wick::gpu {

struct RowTiling {
  RowTiling(int64_t rows, int64_t length, int width, int mostLanes = kMostRowLanes, int fewestThreads = 1)
      : rows(rows), length(length), lanes(powerOfTwoFor(partsOfSize(length / width, kPacksOfLane), mostLanes)) {
    threads = std::max({lanes, fewestThreads, lanes > 1 ? kWarp : 1, powerOfTwoFor(rows * lanes, kBlockThreads)});
  }

  int64_t blocks() const { return partsOfSize(rows, threads / lanes); }
  /// With room for `mergeAmong`.
  Grid grid() const { return {blocks(), threads, sizeof(double) * kWarp}; }

  int64_t rows;
  int64_t length;
  int lanes;  ///< of a team. It and the threads of a block are powers of two
  int threads;
};

/// Gives each of `lanes` neighbouring threads the merge of all their values, with the same bits. Every thread of the
/// block must come to it, and a block that has more than one lane to a team has whole warps.
template <class C, class Merge>
WICK_DEVICE C mergeAmong(const Thread& thread, int lanes, C value, const Merge& merge) {
  for (int mask = 1; mask < lanes && mask < kWarp; mask *= 2) value = merge(value, thread.exchange(value, mask));
  if (lanes <= kWarp) return value;
  C* const ofWarps = thread.shared<C>();
  if (thread.index % kWarp == 0) ofWarps[thread.index / kWarp] = value;
  thread.barrier();
  const int first = (thread.index & -lanes) / kWarp;
  value = ofWarps[first];
  for (int warp = 1; warp < lanes / kWarp; ++warp) value = merge(value, ofWarps[first + warp]);
  thread.barrier();
  return value;
}

template <class C>
WICK_DEVICE C sumAmong(const Thread& thread, int lanes, C value) {
  return mergeAmong(thread, lanes, value, [](C a, C b) { return a + b; });
}

/// One thread's share of a row. A team past the last row has no packs, but takes part in every merge.
template <int Width>
struct RowShare {
  WICK_DEVICE RowShare(const Thread& thread, const RowTiling& tiling, int64_t block)
      : thread(thread),
        lanes(tiling.lanes),
        lane(thread.index & (lanes - 1)),
        row(block * (thread.count / lanes) + thread.index / lanes),
        start(row * tiling.length),
        exists(row < tiling.rows),
        count(exists ? static_cast<int>(partsOfSize(tiling.length / Width - lane, lanes)) : 0) {}

  /// Calls `body(column)` with the first column of each pack.
  template <class Body>
  WICK_DEVICE void forEachPack(const Body& body) const {
    WICK_UNROLLED_BY(2)
    for (int i = 0; i < count; ++i) body((int64_t{i} * lanes + lane) * Width);
  }

  template <class C>
  WICK_DEVICE C sum(C value) const {
    return sumAmong(thread, lanes, value);
  }

  /// Whether this thread is the one that writes what the row has once.
  WICK_DEVICE bool leads() const { return exists && lane == 0; }

  const Thread& thread;
  int lanes;
  int lane;
  int64_t row;
  int64_t start;  ///< the offset of the row
  bool exists;
  int count;
};

}  // namespace wick::gpu
