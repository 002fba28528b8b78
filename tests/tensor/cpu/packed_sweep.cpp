// The kernels of a predictor, which run on the CPU whatever the trial's device is.
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "support/sweep.h"

#include <wick/detail/packed_filters.h>

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

using wick::detail::PackedFilters;
using Method = PackedFilters::Method;

constexpr int64_t kRowsLikeMakingWeights = 20;

Tensor onHost(const Operand& x) { return x.tensor.to(Device::cpu()); }

/// A batch of images under a window, with plain loops for each result.
struct PackedCase {
  /// Adds a dimension with `count` places, or as few more as its padding allows.
  void along(int64_t count, int64_t size, int64_t stride, int64_t padding, int64_t dilation = 1, int64_t spare = 0) {
    const int64_t span = (size - 1) * dilation + 1;
    image.push_back(std::max<int64_t>((count - 1) * stride + span - 2 * padding + spare % stride, 1));
    const int64_t room = image.back() + 2 * padding - span;
    const int64_t whole = room / stride + 1;
    places.push_back(whole +
                     (window.ceilMode && room % stride != 0 && whole * stride < image.back() + padding ? 1 : 0));
    window.size.push_back(size);
    window.stride.push_back(stride);
    window.padding.push_back(padding);
    window.dilation.push_back(dilation);
  }

  void alongAny(Trial& trial, int64_t count) {
    along(count, trial.pick("size", {1, 2, 3}), trial.pick("stride", {1, 2, 3}), trial.pick("padding", {0, 1, 2}),
          trial.pick("dilation", {1, 1, 2}), trial.pick("spare", {0, 1}));
  }

  /// The pixel under a tap of a place, or -1 in the padding.
  int64_t pixelAt(int64_t place, int64_t tap) const {
    int64_t pixel = 0;
    for (int64_t d = image.rank() - 1, step = 1; d >= 0; step *= image[d--]) {
      const int64_t at =
          place % places[d] * window.stride[d] - window.padding[d] + tap % window.size[d] * window.dilationAlong(d);
      if (at < 0 || at >= image[d]) return -1;
      pixel += at * step;
      place /= places[d];
      tap /= window.size[d];
    }
    return pixel;
  }

  static Shape behind(int64_t first, int64_t second, Shape rest) {
    rest.insert(0, second);
    rest.insert(0, first);
    return rest;
  }

  /// Without a window it is a matrix product of `batch` rows.
  void check(Trial& trial, Method method, bool withNaN = false) const {
    const int64_t taps = window.size.nElement();
    const int64_t count = places.nElement();
    const int64_t area = image.nElement();
    const int64_t planes = groups * out;
    if (!trial.affords((batch * count + kRowsLikeMakingWeights) * planes * in * taps, 5e7)) return;
    Values pixels = trial.random(batch * groups * in * area);
    for (double& pixel : pixels) pixel = std::abs(pixel) < zeroShare ? 0 : pixel;
    if (withNaN) pixels[trial.pick("place of the NaN", {0, 1, 2, 3}) * (pixels.size() - 1) / 3] = std::nan("");
    const Operand x = trial.operand("input", behind(batch, groups * in, image), pixels);
    const Operand weight = trial.operand("weight", behind(planes, in, window.size));
    const Operand scale = trial.operand("scale", {planes});
    const Operand bias = trial.operand("bias", {planes});
    const Operand addend = trial.operand("addend", behind(batch, planes, places));
    const bool folds = trial.flag("scale and bias");
    const bool adds = trial.flag("addend");
    const double low = trial.flag("low") ? -0.25 : -HUGE_VAL;
    const double high = trial.flag("high") ? 1.5 : HUGE_VAL;

    Values expected(addend.values.size());
    Values patch(in * taps);
    for (int64_t part = 0; part < batch * groups; ++part) {
      for (int64_t place = 0; place < count; ++place) {
        for (int64_t tap = 0; tap < taps; ++tap) {
          const int64_t pixel = pixelAt(place, tap);
          for (int64_t i = 0; i < in; ++i) patch[i * taps + tap] = pixel < 0 ? 0 : x[(part * in + i) * area + pixel];
        }
        for (int64_t o = 0; o < out; ++o) {
          const int64_t plane = part % groups * out + o;
          const int64_t at = (part * out + o) * count + place;
          double y = 0;
          for (int64_t k = 0; k < in * taps; ++k) y += patch[k] * weight[plane * in * taps + k];
          y = (folds ? y * scale[plane] + bias[plane] : y) + (adds ? addend[at] : 0);
          expected[at] = y < low ? low : y > high ? high : y;
        }
      }
    }
    const PackedFilters filters(
        {onHost(weight), folds ? onHost(scale) : Tensor(), folds ? onHost(bias) : Tensor(), window, groups, low, high});
    const Tensor result = filters.roomFor(onHost(x)).fill(std::nan(""));
    filters.apply(result, onHost(x), adds ? onHost(addend) : Tensor(), method);
    trial.expect("the result", result, expected, static_cast<double>(in * taps));
  }

  int64_t batch, in, out;  ///< the planes of one group
  int64_t groups = 1;
  Shape image = {}, places = {};
  kernels::Window window = {};
  double zeroShare = 0;  ///< of the input
};

Method methodAmong(Trial& trial, Method first, Method second) {
  return trial.each("second method", {0, 1}) == 0 ? first : second;
}

Sizes packedColumns(const Trial& trial) {
  return around({trial.lanes(), trial.tile()}, {1, 2 * trial.lanes(), 3 * trial.lanes() - 1, 2 * trial.tile() + 1});
}

}  // namespace

SWEEP(packedProductTiles) {
  const int64_t rows = trial.size("rows", around({2, kWideTileRows, kNarrowTileRows, kTileRowMultiple}, {4, 15}));
  const int64_t columns = trial.size("columns", packedColumns(trial));
  PackedCase{rows, trial.pick("depth", around({kDotsAtOnce}, {1, 2, 21})), columns}.check(trial, Method::Cheapest);
}

SWEEP(packedProductBlocks) {
  const int64_t depth = trial.size("depth", around({kPackedDepthBlock, kRowDepthBlock}));
  const int64_t rows = trial.size("rows", around({kMostPackedRows}, {1, 3}));
  PackedCase c{rows, depth, 2 * trial.tile() - 1};
  c.zeroShare = rows == 1 ? 0.3 : 0;
  c.check(trial, Method::Cheapest);
}

SWEEP(packedSparseProduct) {
  const int64_t width = kSparseVectors * trial.lanes();
  const int64_t block = trial.elementsIn(kSparseBlockBytes) / width;
  const int64_t depth =
      trial.size("depth", around({kShortestSparseDepth, block, kLongestSparseBlock}, {2 * block + 1}));
  const int64_t columns = trial.size("columns", around({width / 2, width}, {5 * width / 2 + 1}));
  PackedCase c{trial.pick("rows", {2, kRowsSampledForZeros + 1, 13}), depth, columns};
  const double limit = trial.flag("Intel's limit") ? kMostNonzerosToSkipOnIntel : kMostNonzerosToSkip;
  c.zeroShare = 1 - limit * static_cast<double>(trial.pick("tenths of the limit", {1, 7, 7, 10})) / 10;
  c.check(trial, Method::Cheapest, trial.flag("NaN"));
}

SWEEP(packedSparseConvolution) {
  const Method method = methodAmong(trial, Method::Padded, Method::InPlace);
  const int64_t in = trial.size("in", {kShortestSparseDepth, kLongestSparseBlock + 1});
  const int64_t padding = trial.each("padding", {0, 1, 3});
  const int64_t groups = trial.each("groups", {1, 2});
  PackedCase c{1, in, trial.pick("halves", {1, 3}) * kSparseVectors / 2 * trial.lanes() + trial.pick("more", {0, 1}),
               groups};
  c.zeroShare = 1 - 0.7 * kMostNonzerosToSkipOnIntel;
  c.along(2, 2, 1, 1);
  c.along(4, 3, trial.pick("stride", {1, 2}), padding, trial.pick("dilation", {1, 2}));
  c.check(trial, method);
}

SWEEP(packedConvolution) {
  const Method method = methodAmong(trial, Method::Padded, Method::InPlace);
  const int64_t rank = trial.each("rank", {1, 2, 3});
  const int64_t in = trial.size("in", around({kFewestPlanesToReorder}, {1}));
  const int64_t width = trial.size("width", around({kMostPackedRows / 3}, {1, 5}));
  const int64_t groups = trial.pick("groups", {1, 1, 3});
  const int64_t out = std::max(trial.pick("out", packedColumns(trial)), groups > 1 ? trial.lanes() / 2 + 1 : 1);
  PackedCase c{trial.pick("batch", {1, 2}), in, out, groups};
  for (int64_t d = 1; d <= rank; ++d) c.alongAny(trial, d == rank ? width : trial.pick("places", {1, 3}));
  c.check(trial, method);
}

SWEEP(packedConvolutionBlocks) {
  const Method method = methodAmong(trial, Method::Padded, Method::InPlace);
  const int64_t edge = trial.each("edge", {0, 1, 2});
  PackedCase c{2, 2, trial.lanes() + 1};
  if (edge == 0) {
    c.in = trial.size("in", around({kPackedDepthBlock / 4, kPackedDepthBlock / 2, kPackedDepthBlock}));
    c.along(3, 2, 1, 1);
    c.along(4, 2, 1, 1, trial.pick("dilation", {1, 2}));
  } else if (edge == 1) {
    c.along(9, trial.size("taps", around({kMostMaskedTaps})), 1, 3, trial.each("dilation", {1, 2}));
  } else {
    c.batch = 5;
    c.along(trial.size("places", around({kPlacesToPadAtOnce / 2, kPlacesToPadAtOnce})), 3, 1, 1);
  }
  c.check(trial, method);
}

SWEEP(packedWinograd) {
  const Method method = methodAmong(trial, Method::SmallTiles, Method::LargeTiles);
  const int64_t side = trial.each("side", {3, 5});
  const int64_t in = trial.size("in", around({trial.lanes()}, {1}));
  const int64_t width = trial.size("width", {1, 2, 3, 4, 5, 9});
  PackedCase c{trial.pick("batch", {1, 2}), in, trial.pick("out", packedColumns(trial))};
  c.along(trial.pick("height", {1, 3, 4, 6}), side, 1, trial.pick("padding", {0, 1, 2}));
  c.along(width, side, 1, trial.pick("padding", {0, 1, 3}));
  c.check(trial, method, trial.pick("NaN", {0, 0, 0, 1}) == 1);
}

SWEEP(packedWinogradGroups) {
  const int64_t tiles = trial.size("tiles", around({kTileRowMultiple, kLargeTileGroup, 2 * kFewestTilesForThread}));
  // The points are just few enough to stay in the cache, or just too many.
  const int64_t out = 2 * trial.tile();
  const int64_t in = trial.elementsIn(kResidentPointBytes) / 36 / out + trial.each("beyond", {0, 1});
  PackedCase c{1, in, out};
  c.along(1, 3, 1, 1);
  c.along(4 * tiles - 1, 3, 1, 1);
  c.check(trial, Method::LargeTiles);
}

SWEEP(packedWinogradNarrowGroups) {
  PackedCase c{1, 2, trial.each("vectors", {1, 2}) * trial.lanes()};
  c.along(1, 3, 1, 1);
  c.along(4 * trial.size("tiles", around({kMostPackedRows / 2, kMostPackedRows, 2 * kMostPackedRows})), 3, 1, 1);
  c.check(trial, Method::LargeTiles);
}

SWEEP(packedSingleRow) {
  const int64_t width = kSparseVectors * trial.lanes();
  const int64_t depth = trial.size("depth", around({kSparseVectors, 2 * trial.lanes()}));
  PackedCase c{1, depth, trial.size("columns", around({width - trial.lanes(), width}, {2 * width + 1}))};
  c.zeroShare = trial.flag("zeros") ? 0.2 : 0;
  c.check(trial, Method::Cheapest, trial.pick("NaN", {0, 0, 0, 1}) == 1);
}

SWEEP(packedDistantRow) {
  const int64_t depth = kRowDepthBlock + trial.pick("more", around({kRowsFetchedAhead, 2 * kRowsFetchedAhead}));
  PackedCase c{1, depth, trial.elementsIn(kCachedFilterBytes) / depth + trial.each("beyond", {0, 1})};
  c.zeroShare = 0.3;
  c.check(trial, Method::Cheapest);
}

SWEEP(packedDepthwise) {
  const int64_t planes = trial.size("planes", around({std::max<int64_t>(trial.lanes(), 3)}, {2 * trial.lanes() + 1}));
  const int64_t width = trial.size("width", around({kPlanePlacesAtOnce, 3 * kPlanePlacesAtOnce}, {1}));
  const int64_t stride = trial.each("stride", {1, 2, 3});
  PackedCase c{trial.pick("batch", {1, 2}), 1, 1, planes};
  for (int64_t d = trial.pick("rank", {1, 2, 2, 3}); d > 1; --d) c.alongAny(trial, trial.pick("places", {1, 3}));
  c.along(width, trial.each("size", {3, 4, 5}), stride, trial.pick("padding", {0, 1, 3}),
          trial.pick("dilation", {1, 1, 1, 2}), trial.pick("spare", {0, 1}));
  c.check(trial, Method::Cheapest, trial.flag("NaN"));
}

SWEEP(packedMaxPooling) {
  const int64_t planes = std::max(trial.size("planes", around({2 * trial.lanes()}, {1})), kFewestPlanesToReorder);
  const int64_t width = trial.size("width", around({kPlanePlacesAtOnce, 3 * kPlanePlacesAtOnce}, {1}));
  const int64_t rank = trial.each("rank", {1, 2, 3});
  PackedCase c{trial.pick("batch", {1, 2}), planes, planes};
  c.window.ceilMode = trial.flag("ceil");
  for (int64_t d = 1; d <= rank; ++d) {
    const int64_t size = trial.pick("size", {1, 2, 3});
    c.along(d == rank ? width : 2, size, trial.pick("stride", {1, 2, 3}), trial.pick("padding", {0, size / 2}), 1,
            trial.pick("spare", {0, 1}));
  }
  c.window.dilation = {};
  const int64_t area = c.image.nElement();
  const int64_t count = c.places.nElement();
  if (!trial.affords(c.batch * planes * area * 10)) return;
  Values pixels = trial.random(c.batch * planes * area);
  for (size_t i = 0; i < pixels.size(); i += 37) pixels[i] = std::nan("");
  const Operand x = trial.operand("input", PackedCase::behind(c.batch, planes, c.image), pixels, Layout::RowMajor);
  Values expected(c.batch * planes * count, -HUGE_VAL);
  for (int64_t i = 0; i < count * c.window.size.nElement(); ++i) {
    const int64_t pixel = c.pixelAt(i % count, i / count);
    for (int64_t plane = 0; pixel >= 0 && plane < c.batch * planes; ++plane) {
      const double value = x[plane * area + pixel];
      double& best = expected[plane * count + i % count];
      if (value > best || std::isnan(value)) best = value;
    }
  }
  Shape planesLast{0}, back{0, rank + 1};
  for (int64_t d = 1; d <= rank; ++d) planesLast.push_back(d + 1), back.push_back(d);
  planesLast.push_back(1);
  const Tensor images = onHost(x).permute(planesLast).clone().permute(back);
  trial.expect("the result", wick::detail::maxPoolOfPlanes(images, c.window), expected);
}

}  // namespace sweep
