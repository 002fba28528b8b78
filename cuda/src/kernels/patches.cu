#include "kernels/patches.h"

#include "core/layout.h"
#include "kernels/launch.h"
#include "kernels/window_taps.h"

namespace wick::gpu {
namespace {

template <class T>
struct Unfold {
  T* patches;
  const T* input;
  ImageStrides strides;
  WindowGeometry g;
  Region region;
  bool byPlace;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index;
    int64_t sample = byPlace ? takeDigit(rest, region.samples) : 0;
    int64_t plane = byPlace ? 0 : takeDigit(rest, g.inPlanes);
    const Point tap(takeDigit(rest, g.taps()), g.size);
    if (byPlace) plane = takeDigit(rest, g.inPlanes);
    const Point place(region.firstPlace + takeDigit(rest, region.places), g.places);
    sample += region.firstSample + rest;
    const int64_t offset = pixelUnder(g, place, tap, strides.image);
    patches[index] = offset < 0 ? 0 : input[sample * strides.sample + plane * strides.plane + offset];
  }
};

/// `gradInput` starts at the region's first sample.
template <class T>
struct Fold {
  T* gradInput;
  const T* patches;
  WindowGeometry g;
  Region region;
  bool byPlace;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index;
    int64_t sample = byPlace ? takeDigit(rest, region.samples) : 0;
    const int64_t plane = takeDigit(rest, g.inPlanes);
    const int64_t pixel = takeDigit(rest, g.pixels());
    sample += rest;
    const T total = sumOverWindows<T>(g, pixel, [&](int64_t placeInImage, int64_t tap) -> T {
      const int64_t place = placeInImage - region.firstPlace;
      if (place < 0 || place >= region.places) return 0;
      return patches[byPlace ? ((place * g.inPlanes + plane) * g.taps() + tap) * region.samples + sample
                             : ((sample * region.places + place) * g.taps() + tap) * g.inPlanes + plane];
    });
    gradInput[index] = region.firstPlace == 0 ? total : gradInput[index] + total;
  }
};

}  // namespace

Patches::Patches(const GpuBackend& gpu, const WindowGeometry& geometry, PatchLayout layout, DType dtype)
    : gpu_(gpu),
      g_(geometry),
      layout_(layout),
      width_(static_cast<int64_t>(elementSize(dtype))),
      pixels_(g_.taps() == 1 && !g_.isPadded() && g_.placeCount() == g_.pixels()),
      samples_(g_.batch),
      places_(g_.placeCount()) {
  if (pixels_) return;
  const int64_t patches = workspaceBytes / (g_.patchSize() * width_);
  if (layout == PatchLayout::Rows) samples_ = std::clamp<int64_t>(patches / places_, 1, g_.batch);
  places_ = std::clamp<int64_t>(patches / samples_, 1, places_);
}

size_t Patches::bytes() const { return samples_ * places_ * g_.patchSize() * width_; }

Shape Patches::order(int64_t rank) const {
  return layout_ == PatchLayout::Rows ? channelsLastOrder(rank) : batchLastOrder();
}

Tensor Patches::partOf(const Tensor& images, const Region& region) const {
  const Tensor ordered = images.permute(order(images.dim()));
  if (layout_ == PatchLayout::ByPlace) {
    return ordered.view({-1, images.size(1), g_.batch}).narrow(0, region.firstPlace, region.places);
  }
  return ordered.view({-1, images.size(1)})
      .narrow(0, region.firstSample * g_.placeCount() + region.firstPlace, region.samples * region.places);
}

Tensor Patches::emptyFor(const Region& region, const Tensor& model) const {
  return empty(layout_ == PatchLayout::Rows ? Shape{region.samples * region.places, g_.patchSize()}
                                            : Shape{region.places, g_.patchSize(), region.samples},
               model.dtype(), model.device());
}

Tensor Patches::copyOut(const Tensor& input, const Region& region) const {
  if (pixels_) return partOf(inOrder(input, order(input.dim())), region);
  Tensor patches = emptyFor(region, input);
  withFloatType(input.dtype(), [&]<class T>(T) {
    gpu_.launch(patches.nElement(), 1,
                Unfold<T>{gpu_.pointer<T>(patches), gpu_.pointer<T>(input), ImageStrides(input.strides()), g_, region,
                          layout_ == PatchLayout::ByPlace});
  });
  return patches;
}

void Patches::fold(const Tensor& gradInput, const Tensor& patches, const Region& region) const {
  const Tensor samples = gradInput.narrow(0, region.firstSample, region.samples);
  withFloatType(patches.dtype(), [&]<class T>(T) {
    gpu_.launch(
        samples.nElement(), 1,
        Fold<T>{gpu_.pointer<T>(samples), gpu_.pointer<T>(patches), g_, region, layout_ == PatchLayout::ByPlace});
  });
}

}  // namespace wick::gpu
