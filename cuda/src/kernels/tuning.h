// The block sizes and thresholds of the kernels that are written in blocks. None depends on the GPU, so that the order
// of every sum is the same on all of them.
#pragma once

#include <cstdint>

namespace wick::gpu {

constexpr int kWarp = 32;
/// Eight such blocks fill a multiprocessor, if its registers allow.
constexpr int kBlockThreads = 256;
/// Work is cut into about this many blocks where it can be: four for each multiprocessor of the largest GPUs.
constexpr int64_t kBlocksToFill = 512;
/// The widest load.
constexpr int kPackBytes = 16;

// Element-wise formulas.

/// One load of Float32. More would repeat every formula's code more often.
constexpr int kMapRun = 4;

// Passes down the columns of a matrix.

/// Threads side by side in a block that has rows enough: they read 128 bytes of a row, which is a cache line.
constexpr int kPacksAcross = 8;
/// A thread has this many loads in flight, so a block gets no more threads than have as many rows.
constexpr int kRowsInFlight = 4;
/// Rows are shared among blocks only if each thread keeps this many.
constexpr int kFewestRowsOfThread = 16;
/// The last block of a tile adds up all parts alone.
constexpr int64_t kMostColumnParts = 256;
/// The plain kernel takes such sums in one launch too, and its blocks are always full.
constexpr int64_t kMostTermsForOneThread = 64;

// Passes along rows.

/// A warp then takes a row of 1,024 Float32 elements with no barrier.
constexpr int kPacksOfLane = 8;
/// With few long rows in flight, the second reading of each comes from the L2 cache.
constexpr int kMostRowLanes = 1024;
/// A loss has a partial sum for each block.
constexpr int64_t kMostLossBlocks = 1024;
/// Up to this many labels, each block of a loss's gradient adds up their weights itself, which saves a launch.
constexpr int64_t kMostLabelsForEachBlock = 1024;

// Tiled products.

/// A thread's square of results: two wide loads from shared memory feed 16 multiply-adds.
constexpr int kProductSide = 4;
constexpr int kMostTileRows = 64;
constexpr int kMostTileColumns = 128;
/// The depth of the operands that are in shared memory at a time.
constexpr int kProductStep = 16;
/// The depth whose offsets are worked out at a time.
constexpr int kProductChunk = 128;
/// The depth is shared among blocks only if each keeps this much of it.
constexpr int64_t kLeastDepthOfSlice = 512;
constexpr int64_t kMostDepthSlices = 64;
/// In multiply-adds. A term of a summed product of this size repays a launch of cuBLAS.
constexpr int64_t kLargeProductTerm = int64_t{1} << 27;

// Recurrences whose weights are in shared memory.

constexpr int kMostStepThreads = 512;
/// A unit's thread adds up the slices of the depth one after another.
constexpr int kMostStepSlices = 8;

}  // namespace wick::gpu
