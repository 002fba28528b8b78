// A predictor's kernels on the CPU. They share their work among the threads, and no size is 0.
#pragma once

#include "core/window_geometry.h"
#include "cpu/epilogue.h"

#include <wick/tensor/tensor.h>

namespace wick {

/// What the kernels on images have in common. Images and results are channels-last, without gaps.
template <class T>
struct PackedWindows {
  const WindowGeometry& geometry;
  const T* images;
  const T* filters;
  T* results;
  Epilogue<T> epilogue;
};

/// Rows without gaps, times a matrix from `packPanels`.
template <class T>
void multiplyPackedRows(int64_t rows, int64_t columns, int64_t depth, const T* a, const T* b, T* c,
                        const Epilogue<T>& epilogue);

// Direct convolution. Each group in turn has its (taps, in, out) from `packPanels`, and its biases up to a whole
// vector.

/// The share of the windows' taps that lie in the image, and not in its padding.
double shareInsideImage(const WindowGeometry& g);
/// Whether to leave out the taps in the padding, which makes the other taps a little dearer.
bool skippingPaddingPays(const WindowGeometry& g, int64_t groups);
/// Reads the images where they lie, and takes no memory. With padding, a window has at most kMostMaskedTaps.
template <class T>
void convolveInPlace(const PackedWindows<T>& windows, int64_t groups);
/// Reads padded copies of `images`, which may have any strides, in the place of `windows.images`.
template <class T>
void convolvePadded(const PackedWindows<T>& windows, int64_t groups, const Tensor& images);

// Winograd's method, named by the side of its tiles of results and that of the filters.

enum class WinogradKind { TwoOfThree, FourOfThree, TwoOfFive, FourOfFive };

constexpr int64_t resultSideOf(WinogradKind kind) {
  return kind == WinogradKind::FourOfThree || kind == WinogradKind::FourOfFive ? 4 : 2;
}
constexpr int64_t pointSideOf(WinogradKind kind) {
  return kind == WinogradKind::TwoOfThree ? 4 : kind == WinogradKind::FourOfFive ? 8 : 6;
}

/// From the filters of a direct convolution with one group: the packed panels of each point.
Tensor packedFilterPoints(WinogradKind kind, const Tensor& filters, int64_t in, int64_t out);
/// Returns false, and may leave wrong results, if it met an infinity or NaN, which it would spread over a whole tile.
bool convolveByPoints(WinogradKind kind, const PackedWindows<float>& windows);
bool convolveByPoints(WinogradKind kind, const PackedWindows<double>& windows);

// Windows that see one plane each.

enum class PlaneWindow {
  Filter,  ///< by `filters`, which is (taps, planes)
  Max,     ///< NaN always wins
};
void slideOverPlanes(PlaneWindow kind, const PackedWindows<float>& windows);
void slideOverPlanes(PlaneWindow kind, const PackedWindows<double>& windows);

}  // namespace wick
