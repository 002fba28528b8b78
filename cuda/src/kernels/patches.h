// Copying a window's patches out as matrices for cuBLAS, a region at a time, and adding their gradients back.
#pragma once

#include "kernels/gpu_backend.h"

#include <algorithm>

namespace wick::gpu {

enum class PatchLayout {
  Rows,     ///< for convolution: (samples × places, taps × planes); its images are channels-last
  ByPlace,  ///< for locally connected layers: (places, planes × taps, samples); its images are batch-last
};

/// Some places of some samples. In Rows they are whole samples or part of one, and so neighbouring rows.
struct Region {
  int64_t firstSample;
  int64_t samples;
  int64_t firstPlace;
  int64_t places;
};

class Patches {
 public:
  Patches(const GpuBackend& gpu, const WindowGeometry& geometry, PatchLayout layout, DType dtype);

  /// The fast path: under a window of one pixel that visits every pixel, the images are their own patches.
  bool arePixels() const { return pixels_; }
  size_t bytes() const;

  template <class Body>
  void forEachRegion(const Body& body) const {
    for (int64_t sample = 0; sample < g_.batch; sample += samples_) {
      for (int64_t place = 0; place < g_.placeCount(); place += places_) {
        body(Region{sample, std::min(samples_, g_.batch - sample), place, std::min(places_, g_.placeCount() - place)});
      }
    }
  }

  /// A region's part of images that are in this layout's order, as matrices with a row or column for each plane.
  Tensor partOf(const Tensor& images, const Region& region) const;
  /// `input` has any strides.
  Tensor copyOut(const Tensor& input, const Region& region) const;

  /// `multiply(region, patches)` writes the gradient of each region's patches, and these are added up in `gradInput`.
  template <class Multiply>
  void addBack(const Tensor& gradInput, const Multiply& multiply) const {
    forEachRegion([&](const Region& region) {
      const Tensor patches = pixels_ ? partOf(gradInput, region) : emptyFor(region, gradInput);
      multiply(region, patches);
      if (!pixels_) fold(gradInput, patches, region);
    });
  }

 private:
  Shape order(int64_t rank) const;
  Tensor emptyFor(const Region& region, const Tensor& model) const;
  void fold(const Tensor& gradInput, const Tensor& patches, const Region& region) const;

  const GpuBackend& gpu_;
  const WindowGeometry& g_;
  PatchLayout layout_;
  int64_t width_;
  bool pixels_;
  int64_t samples_;  ///< of a whole region
  int64_t places_;
};

}  // namespace wick::gpu
