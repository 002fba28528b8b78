// The sliding windows: convolution by each method, locally connected layers and pooling. A transposed convolution is
// the same three kernels with the passes exchanged.
#include "../../../cuda/src/kernels/tuning.h"
#include "core/convolution_problem.h"
#include "core/thread_pool.h"
#include "cpu/tiled_product.h"
#include "cpu/tuning.h"
#include "cpu/winograd.h"
#include "cpu/winograd_tiles.h"
#include "support/sweep.h"

#include <wick/kernels.h>

#include <cmath>
#include <numeric>

namespace sweep {
namespace {

/// A window and the images that it slides over.
struct Slide {
  /// Adds a dimension along which the window takes `count` places, or as few more as its padding allows. `spare` pixels
  /// are left over at the end.
  void add(int64_t count, int64_t size, int64_t stride, int64_t padding, int64_t dilation = 1, int64_t spare = 0) {
    const int64_t span = (size - 1) * dilation + 1;
    image.push_back(std::max<int64_t>((count - 1) * stride + span - 2 * padding + spare % stride, 1));
    const int64_t room = image.back() + 2 * padding - span;
    const int64_t whole = room / stride + 1;
    const bool overhangs = window.ceilMode && room % stride != 0 && whole * stride < image.back() + padding;
    places.push_back(whole + (overhangs ? 1 : 0));
    window.size.push_back(size);
    window.stride.push_back(stride);
    window.padding.push_back(padding);
    window.dilation.push_back(dilation);
  }

  /// Likewise, with any small window.
  void addAny(Trial& trial, int64_t count) {
    add(count, trial.pick("size", {1, 2, 3}), trial.pick("stride", {1, 1, 2, 3}), trial.pick("padding", {0, 1, 2}),
        trial.pick("dilation", {1, 1, 2}), trial.pick("spare", {0, 1, 2}));
  }

  /// For each place and tap, the number of the pixel, or -1 in the padding.
  Sizes pixels() const {
    Sizes table;
    const int64_t taps = window.size.nElement();
    for (int64_t i = 0, count = places.nElement() * taps; i < count; ++i) {
      int64_t pixel = 0;
      for (int64_t d = image.rank() - 1, place = i / taps, tap = i % taps, step = 1; d >= 0 && pixel >= 0; --d) {
        const int64_t at =
            place % places[d] * window.stride[d] - window.padding[d] + tap % window.size[d] * window.dilationAlong(d);
        pixel = at < 0 || at >= image[d] ? -1 : pixel + at * step;
        place /= places[d];
        tap /= window.size[d];
        step *= image[d];
      }
      table.push_back(pixel);
    }
    return table;
  }

  Shape image;
  Shape places;
  kernels::Window window;
};

Shape joined(Shape first, const Shape& second) {
  for (const int64_t size : second) first.push_back(size);
  return first;
}

struct Filtering {
  Slide slide;
  int64_t batch;
  int64_t in;  ///< planes in a group
  int64_t out;
  int64_t groups = 1;
  bool local = false;

  Shape inputSizes() const { return joined({batch, groups * in}, slide.image); }
  int64_t patchSize() const { return in * slide.window.size.nElement(); }
};

struct Passes {
  Values y;
  Values dx;
  Values dw;
};

Passes plainFiltering(const Filtering& f, const Values& x, const Values& w, const Values& dy) {
  Passes result{Values(dy.size()), Values(x.size()), Values(w.size())};
  const Sizes pixels = f.slide.pixels();
  const int64_t places = f.slide.places.nElement();
  const int64_t taps = f.slide.window.size.nElement();
  const int64_t area = f.slide.image.nElement();
  const int64_t size = f.patchSize();
  Sizes sources(size);
  Values patch(size);
  Values gradPatch(size);
  for (int64_t image = 0; image < f.batch * f.groups; ++image) {
    for (int64_t place = 0; place < places; ++place) {
      for (int64_t plane = 0, k = 0; plane < f.in; ++plane) {
        for (int64_t tap = 0; tap < taps; ++tap, ++k) {
          const int64_t pixel = pixels[place * taps + tap];
          sources[k] = pixel < 0 ? -1 : (image * f.in + plane) * area + pixel;
          patch[k] = pixel < 0 ? 0 : x[sources[k]];
          gradPatch[k] = 0;
        }
      }
      for (int64_t o = 0; o < f.out; ++o) {
        const int64_t filter = ((f.local ? place : image % f.groups) * f.out + o) * size;
        const int64_t at = (image * f.out + o) * places + place;
        const double gradient = dy[at];
        result.y[at] = std::transform_reduce(patch.begin(), patch.end(), &w[filter], 0.0);
        for (int64_t k = 0; k < size; ++k) gradPatch[k] += gradient * w[filter + k];
        for (int64_t k = 0; k < size; ++k) result.dw[filter + k] += gradient * patch[k];
      }
      for (int64_t k = 0; k < size; ++k) {
        if (sources[k] >= 0) result.dx[sources[k]] += gradPatch[k];
      }
    }
  }
  return result;
}

void checkFiltering(Trial& trial, const Filtering& f, double mostWork = 1e9) {
  using namespace kernels;
  const Window& window = f.slide.window;
  const int64_t places = f.slide.places.nElement();
  const int64_t planes = f.groups * f.out;
  // Three passes, in which a patch costs as much as a few filters.
  if (!trial.affords(3 * f.batch * places * f.groups * f.patchSize() * (f.out + 4), mostWork)) return;
  const Shape weightSizes = joined(joined(f.local ? f.slide.places : Shape(), {planes, f.in}), window.size);
  const Operand x = trial.operand("input", f.inputSizes());
  const Operand w = trial.operand("weight", weightSizes);
  const Operand dy = trial.operand("gradOutput", joined({f.batch, planes}, f.slide.places));
  const Operand dw = trial.destination("gradWeight", weightSizes);
  const Operand bias = !f.local && trial.flag("has a bias") ? trial.operand("bias", {planes}) : Operand();

  Passes expected = plainFiltering(f, x.values, w.values, dy.values);
  for (int64_t i = 0; bias.tensor.defined() && i < std::ssize(expected.y); ++i)
    expected.y[i] += bias[i / places % planes];
  for (int64_t i = 0; i < std::ssize(expected.dw); ++i) expected.dw[i] = dw[i] - 0.5 * expected.dw[i];

  trial.expect(
      "output",
      f.local ? locallyConnected(x.tensor, w.tensor, window) : convolution(x.tensor, w.tensor, bias.tensor, window),
      expected.y, f.patchSize());
  const auto backwardData = f.local ? locallyConnectedBackwardData : convolutionBackwardData;
  trial.expect("gradInput", backwardData(dy.tensor, w.tensor, f.inputSizes(), window), expected.dx, f.out);
  (f.local ? locallyConnectedBackwardFilter : convolutionBackwardFilter)(dw.tensor, x.tensor, dy.tensor, window, -0.5);
  trial.expect("gradWeight", dw.tensor, expected.dw, f.batch * (f.local ? 1 : places));
}

Slide anySlide(Trial& trial, int64_t rank) {
  Slide slide;
  for (int64_t d = 0; d < rank; ++d) slide.addAny(trial, trial.pick("places", {1, 2, rank == 1 ? 9 : 3}));
  return slide;
}

/// The direct method, in the planes that its vectors run along.
SWEEP(convolutionPlanes) {
  const int64_t lanes = trial.lanes();
  checkFiltering(trial,
                 {anySlide(trial, trial.each("rank", {1, 2, 3})), trial.pick("batch", {1, 2, 3}),
                  trial.size("in", around({lanes, kFewestPlanesToReorder, trial.tile()}, {1, kCollidingStride})),
                  trial.size("out", around({lanes, 2 * lanes, trial.tile()}, {1, kCollidingStride, kDepthBlock + 1}))},
                 5e6);
}

/// The direct method, in its runs of places. Without a stride the way back gathers, and with one it scatters.
SWEEP(convolutionPlaces) {
  Slide slide;
  const int64_t places =
      trial.size("places", around({kRowsWorthPacking, kPlacesPerSum, kPlacesPerRun}, {2 * kPlacesPerRun + 1}));
  slide.add(places, trial.pick("size", {2, 3}), trial.each("stride", {1, 2}), trial.each("padding", {0, 1}),
            trial.pick("dilation", {1, 1, 2}));
  checkFiltering(trial, {slide, trial.pick("batch", {1, 2, 3}), trial.size("in", {1, trial.lanes(), trial.tile() + 1}),
                         trial.size("out", {3, 2 * trial.lanes() + 1})});
}

/// Batches that are padded a few images at a time, by each of the threads.
SWEEP(convolutionPaddedImages) {
  constexpr int64_t kPlanes = 8;
  const int64_t threads = trial.each("threads", {1, 2, 3});
  setNumThreads(static_cast<int>(threads));
  const int64_t atOnce = trial.each("images at once", {1, 3});
  const int64_t stride = trial.each("stride", {1, 2});
  Slide slide;
  slide.add((trial.elementsIn(kPaddedImageBytes) / atOnce / kPlanes - 3) / stride + 1, 3, stride, 1);
  const int64_t batch = trial.size("batch", around({threads * atOnce}));
  checkFiltering(trial, trial.each("depthwise", {0, 1}) == 1 ? Filtering{slide, batch, 1, 1, kPlanes}
                                                             : Filtering{slide, batch, kPlanes, 9});
}

SWEEP(convolutionPointwise) {
  Slide slide;
  slide.add(trial.size("height", {1, kWideTileRows + 1}), 1, trial.pick("stride", {1, 1, 2}), 0);
  slide.add(trial.size("width", {1, kNarrowTileRows}), 1, 1, trial.pick("padding", {0, 0, 1}));
  const Sizes planes = around({trial.lanes(), kDepthBlock}, {trial.tile() + 1});
  checkFiltering(trial, {slide, trial.pick("batch", {1, 2}), trial.size("in", planes), trial.size("out", planes)}, 5e6);
}

SWEEP(convolutionGroups) {
  checkFiltering(trial, {anySlide(trial, trial.each("rank", {1, 2, 3})), trial.pick("batch", {1, 2}),
                         trial.size("in", around({trial.lanes(), kWidestJointGroup}, {1, 2})),
                         trial.size("out", around({kMostFiltersForPlane, trial.lanes(), kWidestJointGroup}, {1})),
                         trial.size("groups", {2, 3})});
}

/// Too few places for the threads, which then also share the panels, the patch's elements or the groups.
SWEEP(convolutionShares) {
  const int64_t threads = trial.each("threads", {2, 4, 6});
  setNumThreads(static_cast<int>(threads));
  const int64_t edge =
      trial.each("edge", {kRowsWorthPacking, kPlacesPerSum}) * trial.pick("parts", {1, threads / 2, threads});
  Slide slide;
  slide.add(edge + trial.each("above the edge", {0, 1, 2}) - 1, 3, trial.pick("stride", {1, 2}),
            trial.pick("padding", {0, 1}));
  const bool grouped = trial.each("grouped", {0, 1}) == 1;
  const int64_t out = grouped ? 7 : trial.pick("out", {2 * trial.tile() + 1, 3 * trial.tile()});
  const int64_t enough = ceilDiv(threads * kMultiplyAddsPerPart, 3 * out * (edge - 1));
  checkFiltering(
      trial,
      grouped ? Filtering{slide, 1, 8, out, enough / 8 + 2} : Filtering{slide, 1, std::max<int64_t>(enough, 17), out},
      3e7);
}

/// Too few images for the threads on the way back, which then share the planes if those divide into whole vectors.
SWEEP(convolutionPlaneShares) {
  const int64_t threads = trial.each("threads", {2, 4, 6});
  setNumThreads(static_cast<int>(threads));
  const int64_t in = trial.size("in", around({4 * trial.lanes()}, {12 * trial.lanes()}));
  const int64_t size = trial.pick("size", {1, 3});
  Slide slide;
  slide.add(ceilDiv(threads * kMultiplyAddsPerPart, in * size * 40), size, 2, trial.each("padding", {0, 1}));
  checkFiltering(trial, {slide, trial.size("batch", {1, 2}), in, 40});
}

/// The gradient of images with few planes, in rows that end inside a run of places.
SWEEP(convolutionFewPlanes) {
  Slide slide;
  slide.addAny(trial, trial.size("rows", {1, 2, 13}));
  slide.add(trial.size("places", around({trial.lanes(), kPlacesPerRun}, {30})), trial.pick("size", {1, 3, 5, 29}),
            trial.each("stride", {1, 2}), trial.pick("padding", {0, 2}), trial.pick("dilation", {1, 1, 2}));
  checkFiltering(trial,
                 {slide, trial.pick("batch", {1, 3}), trial.size("in", around({kMostPlanesAlongPlaces}, {1})),
                  trial.pick("out", {1, 5, trial.lanes() + 1})},
                 2e6);
}

SWEEP(convolutionDepthwise) {
  Slide slide = anySlide(trial, trial.each("outer dimensions", {0, 1, 2}));
  slide.addAny(trial,
               trial.size("places", around({kDepthwisePlacesAtOnce, 2 * kDepthwisePlacesAtOnce, kPlacesPerRun}, {1})));
  checkFiltering(trial,
                 {slide, trial.pick("batch", {1, 2, 3}), 1, trial.size("filters", {1, 2}),
                  trial.size("planes", around({trial.lanes(), 2 * trial.lanes()}, {2}))},
                 5e6);
}

/// The smallest batch for which Winograd's method pays, or 0 if there is none.
int64_t firstWinogradBatch(Trial& trial, Filtering f) {
  for (f.batch = 1; f.batch <= 200; ++f.batch) {
    if (winogradWay(f.inputSizes(), f.out, f.slide.window, trial.dtype) != WinogradWay::None) return f.batch;
  }
  return 0;
}

/// Square filters of 3 or 5, on images that are `down` by `across` of Winograd's tiles, less `missing` places.
Slide winogradSlide(Trial& trial, int64_t side, int64_t down, int64_t across, const Shape& missing) {
  const int64_t step = kPointsOnSide + 1 - side;
  Slide slide;
  slide.add(down * step - missing[0], side, 1, trial.pick("padding", {0, side / 2, side / 2, side}));
  slide.add(across * step - missing[1], side, 1, trial.pick("padding", {0, side / 2, side / 2, side - 1}));
  return slide;
}

/// Fewer planes do not pay for the transforms.
int64_t winogradPlanes(const Trial& trial) { return std::max<int64_t>(trial.lanes(), 16); }

/// Whole and partial tiles and vectors, with the first batch that takes this method, and the last that does not.
SWEEP(winogradTiles) {
  const int64_t side = trial.each("side", {3, 5});
  const Sizes missing = side == 3 ? Sizes{0, 1, 2, 3} : Sizes{0, 1};
  const int64_t planes = winogradPlanes(trial);
  Filtering f{winogradSlide(trial, side, 4, 5, {trial.pick("missing", missing), trial.each("missing", missing)}), 0,
              trial.size("in", around({2 * planes}, {planes})),
              trial.size("out", around({std::max(2 * planes, trial.tile())}, {planes}))};
  f.batch = std::max<int64_t>(firstWinogradBatch(trial, f) + trial.pick("more samples", {-1, 0, 0, 0, 0, 1}), 1);
  checkFiltering(trial, f, 4e7);
}

/// Groups of tiles, which may end inside an image or a row, on each number of threads.
SWEEP(winogradGroups) {
  setNumThreads(static_cast<int>(trial.each("threads", {1, 2, 3})));
  const int64_t side = trial.each("side", {3, 5});
  const int64_t tiles =
      trial.size("tiles", around({kFewestStripsInGroup * kTileRowMultiple, kMostStripsInGroup * kTileRowMultiple},
                                 {2 * kMostStripsInGroup * kTileRowMultiple + 3}));
  // The tiles are one row of one image, or else are spread as widely as their number allows.
  const auto factorOf = [](int64_t n) { return n % 3 == 0 ? 3 : n % 2 == 0 ? 2 : n % 5 == 0 ? 5 : n % 7 == 0 ? 7 : 1; };
  const int64_t batch = factorOf(tiles);
  const int64_t down = factorOf(tiles / batch);
  const int64_t planes = winogradPlanes(trial);
  checkFiltering(trial, {winogradSlide(trial, side, down, tiles / batch / down, {0, trial.pick("missing", {0, 1})}),
                         batch, planes + trial.pick("more in", {0, planes - 1}), planes});
}

/// Planes in more than one block of the product's depth, which also makes the groups as small as they get.
SWEEP(winogradDeepPlanes) {
  const int64_t planes = trial.size("planes", around({kDepthBlock}));
  const bool deepInput = trial.each("deep input", {0, 1}) == 1;
  const int64_t few = winogradPlanes(trial);
  checkFiltering(trial, {winogradSlide(trial, 3, 2, 5, {0, 1}), 5, deepInput ? planes : few, deepInput ? few : planes});
}

/// Few tiles and many planes: whole and partial blocks of the filters, shared out by panels and by tiles.
SWEEP(winogradFilterBlocks) {
  const int64_t threads = trial.each("threads", {1, 3, 8});
  setNumThreads(static_cast<int>(threads));
  const int64_t block = trial.elementsIn(kWinogradFilterBytes) / kPoints / trial.tile();
  const int64_t one = trial.size("planes", around({block, 3 * kFiltersAtOnce, std::max<int64_t>(trial.tile(), 32)}));
  const int64_t other = trial.pick("other planes", {4 * kFiltersAtOnce + 1, 5 * kFiltersAtOnce});
  const bool inFirst = trial.each("of the input", {0, 1}) == 1;
  const int64_t tiles = threads < 8 ? 6 : trial.pick("tiles", around({2 * kFewestTilesInPart}));
  const int64_t batch = tiles % 3 == 0 ? 3 : 1;
  const int64_t side = trial.pick("side", {3, 3, 5});
  const Filtering f{winogradSlide(trial, side, 1, tiles / batch, {0, trial.pick("missing", {0, 1})}), batch,
                    inFirst ? one : other, inFirst ? other : one};
  checkFiltering(trial, f, 1e8);
}

SWEEP(locallyConnectedPlanes) {
  const int64_t lanes = trial.lanes();
  const int64_t batch = trial.size("batch", around({lanes / 2, lanes, trial.tile()}, {1, kDepthBlock + 1}));
  checkFiltering(trial,
                 {anySlide(trial, 2), batch, trial.size("in", {1, 2, lanes + 1, kDepthBlock / 4 + 1}),
                  trial.size("out", around({kWideTileRows, lanes, trial.tile()}, {1, kDepthBlock + 1})), 1, true},
                 1e7);
}

/// The general path, which copies each row of a window as one piece.
SWEEP(locallyConnectedRows) {
  Slide slide;
  slide.addAny(trial, 2);
  slide.add(3, trial.size("size", around({trial.lanes() / 2, trial.lanes()}, {1, 2})), trial.pick("stride", {1, 2}),
            trial.each("padding", {0, 1}));
  checkFiltering(trial, {slide, trial.size("batch", {1, 2}), trial.size("in", {1, 2, 9}), 9, 1, true});
}

/// Enough places for every thread, and on the way back fewer or more planes than threads.
SWEEP(locallyConnectedThreads) {
  const int64_t threads = trial.each("threads", {2, 3, 5});
  setNumThreads(static_cast<int>(threads));
  Filtering f{{},  trial.size("batch", around({trial.lanes() / 2}, {33})), trial.size("in", around({threads})), 17, 1,
              true};
  const int64_t work = std::max(f.batch, kSamplesToHideWeights) * 9 * f.in * f.out;
  f.slide.add(ceilDiv(threads * grainFor(work, kMultiplyAddsPerPart), 5), 3, 1, trial.pick("padding", {0, 1}));
  f.slide.add(5, 3, trial.pick("stride", {1, 2}), 1);
  checkFiltering(trial, f);
}

/// The planes and the batch are a tile's rows, its columns or its depth, depending on the pass.
SWEEP(gpuLocallyConnectedTiles) {
  const Sizes planes = around({gpu::kProductSide, gpu::kProductStep, gpu::kMostTileRows}, {1});
  const int64_t many = trial.size("planes", planes);
  const int64_t batch = trial.size("batch", around({gpu::kProductSide, gpu::kProductStep, gpu::kMostTileColumns}, {1}));
  const bool inward = trial.each("the planes are the input's", {0, 1}) == 1;
  Filtering f{{}, batch, inward ? many : 2, inward ? 3 : many, 1, true};
  for (int d = 0; d < 2; ++d) f.slide.addAny(trial, trial.pick("places", {1, 2}));
  checkFiltering(trial, f, 2e6);
}

/// A depth of several chunks, and one that blocks share, in each pass.
SWEEP(gpuLocallyConnectedDepth) {
  const int64_t depth = trial.size("depth", around({gpu::kProductChunk, 2 * gpu::kLeastDepthOfSlice}));
  const int64_t pass = trial.each("pass", {0, 1, 2});
  Filtering f{{}, pass == 2 ? depth : 2, pass == 0 ? depth : 1, pass == 1 ? depth : 2, 1, true};
  f.slide.add(1, 1, 1, 0);
  f.slide.add(2, 1, 2, 0);
  checkFiltering(trial, f);
}

SWEEP(maxPooling) {
  Slide slide;
  slide.window.ceilMode = trial.each("ceil mode", {0, 1}) == 1;
  const int64_t planes = trial.size("planes", around({trial.lanes(), 2 * trial.lanes()}, {1}));
  const int64_t batch = trial.size("batch", {1, 2, 5});
  // A long last dimension gives each of two threads enough to do.
  const int64_t length = trial.size("places", {1, 4, ceilDiv(kElementsPerPart, planes * batch)});
  for (int64_t left = trial.each("rank", {1, 2, 3}); left > 0; --left) {
    const int64_t size = trial.pick("size", {1, 2, 3, 4});
    slide.add(left == 1 ? length : trial.pick("places", {1, 2, 3}), size, trial.pick("stride", {1, 2, 3}),
              trial.pick("padding", {0, size / 2}), 1, trial.pick("spare", {0, 1, 2}));
  }
  slide.window.dilation = {};
  const int64_t area = slide.image.nElement();
  const int64_t places = slide.places.nElement();
  const int64_t taps = slide.window.size.nElement();
  if (!trial.affords(10 * batch * planes * (area + places * taps), 3e6)) return;
  // Few distinct values give ties, and negative ones lose to any padding that counts.
  Values few = trial.random(batch * planes * area);
  for (double& value : few) value = std::floor(4 * value) - 5;
  const Operand x = trial.operand("input", joined({batch, planes}, slide.image), few);
  const Operand dy = trial.operand("gradOutput", joined({batch, planes}, slide.places));

  const Sizes pixels = slide.pixels();
  Values y(dy.values.size());
  Values dx(few.size());
  for (int64_t image = 0; image < batch * planes; ++image) {
    for (int64_t place = 0; place < places; ++place) {
      int64_t best = -1;
      for (const int64_t pixel : std::span(pixels).subspan(place * taps, taps)) {
        if (pixel >= 0 && (best < 0 || x[image * area + pixel] > x[best])) best = image * area + pixel;
      }
      y[image * places + place] = x[best];
      dx[best] += dy[image * places + place];
    }
  }
  const kernels::MaxPooled pooled = kernels::maxPool(x.tensor, slide.window);
  trial.expect("output", pooled.output, y);
  trial.expect("gradInput", kernels::maxPoolBackward(dy.tensor, pooled.choices, x.tensor.sizes(), slide.window), dx);
}

}  // namespace
}  // namespace sweep
