// The block sizes and thresholds of a predictor's kernels. The sweeps take their sizes from here.
#pragma once

#include "cpu/tuning.h"

namespace wick {

/// The rows that pass over all of the packed filters at a time. If those stay in L2, few rows do, and stay in L1.
/// Otherwise there are enough to hide the fetching of the filters. Both are whole tiles.
constexpr int64_t kShortPackedRun = 24;
constexpr int64_t kMostPackedRows = 96;
constexpr int64_t kResidentFilterBytes = 128 << 10;
/// A block of a panel, and the next one, which is being fetched, stay in L2. Longer sums would drift.
constexpr int64_t kPackedDepthBlock = 256;
/// The same for a single row, whose sum is spread over several chains.
constexpr int64_t kRowDepthBlock = 1024;
/// With fewer rows, reading the filters is what takes the time.
constexpr int64_t kRowsToHideFilterLoads = 4;
/// A place has one bit for each of its taps.
constexpr int64_t kMostMaskedTaps = 64;
/// Loading and storing a tile for each tap costs as much as this many steps of the depth.
constexpr double kDepthLostForTap = 6;
/// Each thread's share of the images that are padded together has at least this many places.
constexpr int64_t kPlacesToPadAtOnce = 384;
/// Winograd's filters up to this size stay in L2 beside the points of a short run of tiles.
constexpr int64_t kResidentPointBytes = 640 << 10;
/// A thread that takes its own tiles reads all of the filters.
constexpr int64_t kFewestTilesForThread = 24;
/// With the three taps of a line and the bounds of the clamp, their sums fit 16 registers.
constexpr int kPlanePlacesAtOnce = 6;

// The choice of a method counts multiply-adds of one lane.

/// The transform of one plane of one tile, to or from its points, for each point.
constexpr double kCostOfTransform = 8;
/// Reading one weight. Filters of more than kCachedFilterBytes are taken to come from memory.
constexpr double kCostOfCachedWeight = 4;
constexpr double kCostOfDistantWeight = 10;
constexpr int64_t kCachedFilterBytes = 4 << 20;

}  // namespace wick
