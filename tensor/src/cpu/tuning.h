// The block sizes and thresholds of the CPU kernels. The sweeps in tests/tensor/cpu take their sizes from here, so a
// constant that changes takes its tests with it.
#pragma once

#include <cstdint>

namespace wick {

// Sharing work among threads.

/// With this many items for each thread, it does not matter that some get one more than others.
constexpr int64_t kItemsToBalance = 4;
/// The parts of an element-wise pass meet at whole vectors and cache lines.
constexpr int64_t kElementsAtSeam = 64;

// Matrix products.

/// The rows of a tile of the most vectors, and of a narrower one. Each row takes a general register.
constexpr int kWideTileRows = 6;
constexpr int kNarrowTileRows = 8;
/// The rows of a strip: whole vectors, and whole tiles.
constexpr int64_t kStripRows = 24;
/// A panel of b, kDepthBlock by one tile's width, is 64 KiB at most; a block of a is 528 KiB in Float32. Both stay in
/// L2.
constexpr int64_t kDepthBlock = 256;
constexpr int64_t kRowBlock = 528;
/// The depth of a block where the widest tiles run strip by strip. A strip and a panel then share L1.
constexpr int64_t kWideStripDepth = 96;
/// A group of panels takes a quarter of the smaller L2 that goes with 16 registers.
constexpr int64_t kPanelGroupBytes = 128 << 10;
/// Copying a panel together pays when this many rows read it.
constexpr int64_t kRowsWorthPacking = 48;
/// A b of this size is unlikely to be in L2, so each of its panels is fetched during the one before.
constexpr int64_t kFewestBytesToFetchPanels = 384 << 10;
/// An operand with a side this long is unlikely to be in L2.
constexpr int64_t kLongSide = 2048;
/// Up to this many rows, dot products beat transposing b. Over a depth of enough vectors, they do for more rows.
constexpr int64_t kMostDotRows = 3;
constexpr int64_t kMostDeepDotRows = 12;
constexpr int64_t kVectorsInDeepDot = 12;
/// The rows of a tile of dot products.
constexpr int kDotRowsAtOnce = 4;
/// Two multiply-adds start in each cycle, and each takes four.
constexpr int kDotsAtOnce = 8;
/// Longer sums would drift.
constexpr int64_t kVectorsPerDotBlock = 256;
/// Threads share the depth, each with a result of its own, if it is this many times the longer side and gives each
/// that much.
constexpr int64_t kDepthOverSideToShare = 8;
constexpr int64_t kShortestDepthInPart = 128;
/// Otherwise each takes a rectangle of the result. Fetching an element of an operand costs this many multiply-adds.
constexpr int64_t kCostOfFetchingOperand = 16;
/// OpenBLAS packs both operands, which pays only when every side is long.
constexpr int64_t kShortestBlasSide = 384;
/// The widest tiles, those of Float32 on AVX-512, stay ahead of it for longer.
constexpr int64_t kShortestBlasSideForWideTiles = 1024;
/// The next matrix of a batch is fetched ahead if it is at most this large, and its tensor at least that large.
constexpr int64_t kMostBytesToFetchAhead = 128 << 10;
constexpr int64_t kFewestBytesOutsideL2 = 1 << 20;

// Sliding windows.

/// The most places in a run, so that their table fits on the stack.
constexpr int64_t kPlacesPerRun = 384;
/// When places are the depth of a product, their patches should stay in L1 and L2 while every filter passes over them.
constexpr int64_t kPlacesPerSum = 256;
/// The images that a thread pads at a time stay in its L2.
constexpr int64_t kPaddedImageBytes = 128 << 10;
/// Row-major images with fewer planes are padded as they are, and not as channels-last.
constexpr int64_t kFewestPlanesToReorder = 8;
/// Rows that are a multiple of this many elements apart would compete for a few sets of the cache.
constexpr int64_t kCollidingStride = 128;
/// The gradient of images with so few planes runs vectors along the places.
constexpr int64_t kMostPlanesAlongPlaces = 3;
/// Groups with more planes than this, or than a tile is wide, are convolved one after another.
constexpr int64_t kWidestJointGroup = 16;
/// The points of a group of Winograd's tiles stay in L2 from one step to the next. A group has 2 to 4 strips of rows.
constexpr int64_t kWinogradGroupBytes = 768 << 10;
constexpr int64_t kFewestStripsInGroup = 2;
constexpr int64_t kMostStripsInGroup = 4;
/// So do the points of a block of filters. They are gathered from the weight for this many planes at a time.
constexpr int64_t kWinogradFilterBytes = 288 << 10;
constexpr int64_t kFiltersAtOnce = 16;
/// Threads that share a block of filters each transform it, which pays only over this many tiles.
constexpr int64_t kFewestTilesInPart = 12;
/// Each place has its own chain of multiply-adds.
constexpr int kDepthwisePlacesAtOnce = 6;
/// A place of a locally connected layer costs at least as much as with this many samples, since its weights are read
/// from memory.
constexpr int64_t kSamplesToHideWeights = 4;

// A predictor's kernels.

/// The rows that pass over all of the packed filters at a time: whole tiles, and enough to hide fetching the filters.
constexpr int64_t kMostPackedRows = 96;
/// A block of a panel, and the next one, which is being fetched, stay in L2. Longer sums would drift.
constexpr int64_t kPackedDepthBlock = 256;
/// The same for a single row, whose sum is spread over several chains.
constexpr int64_t kRowDepthBlock = 1024;
/// How far ahead such a row fetches filters that come from memory.
constexpr int64_t kRowsFetchedAhead = 16;
/// With fewer rows, reading the filters is what takes the time.
constexpr int64_t kRowsToHideFilterLoads = 4;
/// Zeros are left out if at most this share of some rows is not 0. On Zen 4 that pays up to 0.8. Intel's AVX-512 has
/// more multiply-adds for each load, and there it loses at 0.5.
constexpr double kMostNonzerosToSkip = 0.6;
constexpr double kMostNonzerosToSkipOnIntel = 0.4;
constexpr int64_t kRowsSampledForZeros = 4;
constexpr int64_t kShortestSparseDepth = 32;
/// Such a row has this many sums, or half as many twice. The block of filters stays in L1, and a bit stands for each of
/// its rows.
constexpr int kSparseVectors = 8;
constexpr int64_t kSparseBlockBytes = 24 << 10;
constexpr int64_t kLongestSparseBlock = 64;
/// A place has one bit for each of its taps.
constexpr int64_t kMostMaskedTaps = 64;
/// Loading and storing a tile for each tap costs as much as this many steps of the depth.
constexpr double kDepthLostForTap = 6;
/// Each thread's share of the images that are padded together has at least this many places.
constexpr int64_t kPlacesToPadAtOnce = 384;
/// Winograd's filters up to this size stay in L2 beside the points of a group of tiles, which has at least
/// kTileRowMultiple. Larger filters get a group that hides fetching them.
constexpr int64_t kTileGroupBytes = 256 << 10;
constexpr int64_t kLargeTileGroup = 48;
constexpr int64_t kResidentPointBytes = 640 << 10;
/// A thread that takes its own tiles reads all of the filters.
constexpr int64_t kFewestTilesForThread = 24;
/// With the five taps of a line and the bounds of the clamp, their sums fit 16 registers.
constexpr int kPlanePlacesAtOnce = 6;

// Its choice of a method counts multiply-adds of one lane.

/// The transform of one plane of one tile, to or from its points, for each point.
constexpr double kCostOfTransform = 8;
/// Reading one weight. Filters of more than kCachedFilterBytes are taken to come from memory.
constexpr double kCostOfCachedWeight = 4;
constexpr double kCostOfDistantWeight = 10;
constexpr int64_t kCachedFilterBytes = 4 << 20;

// Sums, softmax and the normalisations.

/// Terms are added in the tensor's precision in blocks of this many, and the blocks in Float64.
constexpr int64_t kTermsPerBlock = 64;
/// Independent sums along a row, to hide the latency of an addition.
constexpr int kSumChains = 4;
/// Columns are summed a strip at a time. It is wide enough for the prefetcher, and its sums stay in L1.
constexpr int64_t kSumStripColumns = 1024;
/// Rows can be a power of two apart, and then share one set of L1, which has 8 ways.
constexpr int64_t kSumRowsAtOnce = 8;
/// Columns that lie within this many bytes are summed in one go.
constexpr int64_t kSumBytesInL1 = 16 << 10;
/// CMul's two gradients take one pass over rows of at least this length.
constexpr int64_t kFewestColumnsToFuse = 32;
/// Beyond it a row of a softmax or a normalisation leaves the cache, and a plain sum starts to drift.
constexpr int64_t kLongestFusedRow = 16384;
/// Softmax gives each row of at most this length one lane.
constexpr int64_t kLongestShortRow = 16;
/// A normalisation adds this many rows in the tensor's precision, and their totals in Float64.
constexpr int64_t kRowsPerBlock = 256;
/// Batch normalisation keeps a plane's sums in registers for this many rows.
constexpr int64_t kPlaneRowsAtOnce = 16;
/// With enough rows, the moments take one pass, about the mean of a sample of them.
constexpr int64_t kSampledRows = 64;
constexpr int64_t kFewestRowsToSample = 16 * kSampledRows;
/// A row's three passes wait for each other, so each runs over several rows.
constexpr int64_t kNormalizedRowsAtOnce = 4;

// Transposition and element-wise kernels.

/// A band of columns is transposed at a time, so that the cache lines written by one row of tiles are there for the
/// next.
constexpr int64_t kTransposedBand = 256;
/// Below it, most of a square of vectors would be empty.
constexpr int64_t kShortestTransposedSide = 4;
/// A large input that lies in another order than the output is cheaper to transpose whole than to pick apart.
constexpr int64_t kFewestToTranspose = 1024;
/// Strided elements, and those left over from whole vectors, go through buffers of this many.
constexpr int64_t kStagedElements = 256;
/// At least this many short rows run several at a time, as rows of at most that many elements.
constexpr int64_t kFewestRowsToWiden = 32;
constexpr int64_t kWidestRow = 1024;
/// Dropout's numbers are drawn in runs of this many: a bit for each in the widest vector.
constexpr int64_t kDrawnAtOnce = 512;

}  // namespace wick
