#pragma once

#include "core/allocator.h"
#include "core/thread_pool.h"
#include "cpu/patches.h"
#include "cpu/tuning.h"

namespace wick {

/// A stride for rows of `length` that spreads them over the sets of the cache.
constexpr int64_t apartInCache(int64_t length) { return length % kCollidingStride == 0 ? length + 16 : length; }

/// Walks the places of a batch in runs. Each thread pads a few images at a time, in memory that stays in its L2.
class ImageRuns {
 public:
  struct Run {
    int64_t first;  ///< the first place, numbered through the batch
    int64_t count;
    void* images;
    const int64_t* places;  ///< their offsets from `images`
  };

  enum class Layout {
    ChannelsLast,
    RowMajor,
    Any,  ///< whatever reads well an element at a time
  };

  /// `parts` threads will use it. `layout` is that of the padded images.
  ImageRuns(const Tensor& images, const WindowGeometry& geometry, int parts, Layout layout, int64_t groups = 1);

  /// The offsets of a patch's elements in the first group, with the planes last.
  int64_t* offsets() const { return offsets_.data(); }
  int64_t planeStride() const { return strides_.plane; }

  /// Calls `body(run)` for the places [begin, end).
  template <class Body>
  void read(int part, int64_t begin, int64_t end, int64_t longest, const Body& body) const {
    if (!buffers_.defined()) return walk(images_, 0, begin, end, longest, body);
    const Tensor padded = buffers_.narrow(0, part * atOnce_, atOnce_).zero();
    const Tensor interior = interiorOf(padded, g_);
    for (int64_t sample = begin / g_.placeCount(); sample * g_.placeCount() < end; sample += atOnce_) {
      const int64_t count = std::min(atOnce_, ceilDiv(end, g_.placeCount()) - sample);
      interior.narrow(0, 0, count).copy(images_.narrow(0, sample, count));
      walk(padded, sample, std::max(begin, sample * g_.placeCount()), std::min(end, (sample + count) * g_.placeCount()),
           longest, body);
    }
  }

  /// Makes the images [begin, end) the sum of what `body(run)` adds to their patches. `images` has the sizes and
  /// strides of the constructor's.
  template <class Body>
  void write(int part, const Tensor& images, int64_t begin, int64_t end, const Body& body) const {
    for (int64_t sample = begin; sample < end; sample += atOnce_) {
      const int64_t count = std::min(atOnce_, end - sample);
      const Tensor own = images.narrow(0, sample, count);
      const Tensor sums = buffers_.defined() ? buffers_.narrow(0, part * atOnce_, count) : own;
      walk(sums.zero(), sample, sample * g_.placeCount(), (sample + count) * g_.placeCount(), kPlacesPerRun, body);
      if (buffers_.defined()) own.copy(interiorOf(sums, g_));
    }
  }

 private:
  template <class Body>
  void walk(const Tensor& images, int64_t firstSample, int64_t begin, int64_t end, int64_t longest,
            const Body& body) const {
    int64_t places[kPlacesPerRun];
    for (int64_t first = begin; first < end; first += longest) {
      const int64_t count = std::min(longest, end - first);
      placeOffsets(g_, strides_, first - firstSample * g_.placeCount(), count, places);
      body(Run{first, count, addressOf(images), places});
    }
  }

  const WindowGeometry& g_;
  Tensor images_;
  int64_t atOnce_;
  Tensor buffers_;  // undefined if the images serve as they are
  ImageStrides strides_;
  Scratch<int64_t> offsets_;
};

}  // namespace wick
