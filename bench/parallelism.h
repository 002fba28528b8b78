#pragma once

#include <functional>

namespace bench {

/// How a step is shared among threads. Times are in microseconds.
struct Parallelism {
  double serial = 0;   ///< outside parallel regions
  double inParts = 0;  ///< of all parts together
  double longest = 0;  ///< the sum over the regions of each one's longest part
  int regions = 0;
  double meanParts = 0;  ///< in a region, weighted by its time
  double balance = 0;    ///< the mean part over the longest, likewise
};

/// Cuts `step` up for `threads`, but runs the parts one after another and times each. Every stretch counts with its
/// shortest time in several steps.
Parallelism measureParallelism(const std::function<void()>& step, int threads, double seconds);

}  // namespace bench
