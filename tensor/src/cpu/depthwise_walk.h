// Nothing is padded for a depthwise convolution: each row is cut into stretches that use the same taps, and taps that
// would fall outside are left out.
#pragma once

#include "core/allocator.h"
#include "core/loop.h"
#include "core/window_geometry.h"
#include "cpu/tuning.h"

namespace wick {

/// Pixels of the tensor that a pass walks over, and the terms of the first. All counts are in elements.
template <class T>
struct DepthwiseStretch {
  struct Term {
    int64_t source;
    int64_t filter;
  };

  int64_t count;
  int64_t planes;
  T* own;
  int64_t ownStep;
  const T* sources;
  int64_t sourceStep;
  T* filters;
  std::span<const Term> terms;
  // What the next row needs is fetched meanwhile: its own pixels, and the rows of sources past the last term.
  int64_t ownAhead;
  int64_t rowsAhead;
  int64_t sourceRow;
};

/// A pass walks over the places and reads the images or, on the way back to the images, the reverse.
class DepthwiseWalk {
 public:
  DepthwiseWalk(const WindowGeometry& g, bool back)
      : g_(g),
        back_(back),
        own_(back ? g.image : g.places),
        source_(back ? g.places : g.image),
        step_(back ? g.stride[2] : 1),
        stretches_(own_[2]) {
    // On the way back, pixels that are a stride apart meet the same taps.
    for (int64_t start = 0; start < std::min(step_, own_[2]); ++start) {
      for (int64_t x = start; x < own_[2]; x += step_) {
        if (x == start || stretches_[count_ - 1].count == kPlacesPerRun || !haveSameTaps(x - step_, x))
          stretches_[count_++] = {x, 0};
        ++stretches_[count_ - 1].count;
      }
    }
  }

  int64_t stretches() const { return g_.batch * own_[0] * own_[1] * count_; }

  /// `terms` has room for all taps.
  template <class T>
  DepthwiseStretch<T> stretch(int64_t number, T* own, const T* sources, T* filters,
                              typename DepthwiseStretch<T>::Term* terms) const {
    const auto [x, count] = stretches_[takeDigit(number, count_)];
    own += (number * own_[2] + x) * g_.inPlanes;
    const int64_t y = takeDigit(number, own_[1]);
    const int64_t z = takeDigit(number, own_[0]);
    size_t found = 0;
    for (int64_t i = 0; i < g_.size[0]; ++i) {
      const int64_t slice = sourceOf(0, z, i);
      for (int64_t j = 0; slice >= 0 && j < g_.size[1]; ++j) {
        const int64_t row = sourceOf(1, y, j);
        for (int64_t k = 0; row >= 0 && k < g_.size[2]; ++k) {
          const int64_t column = sourceOf(2, x, k);
          if (column < 0) continue;
          terms[found++] = {(((number * source_[0] + slice) * source_[1] + row) * source_[2] + column) * g_.inPlanes,
                            ((i * g_.size[1] + j) * g_.size[2] + k) * g_.inPlanes};
        }
      }
    }
    return {count,
            g_.inPlanes,
            own,
            step_ * g_.inPlanes,
            sources,
            (back_ ? 1 : g_.stride[2]) * g_.inPlanes,
            filters,
            {terms, found},
            own_[2] * g_.inPlanes,
            found == 0 ? 0
            : back_    ? 1
                       : std::min(g_.stride[1], g_.size[1]),
            source_[2] * g_.inPlanes};
  }

 private:
  struct Columns {
    int64_t first;
    int64_t count;
  };

  /// Along dimension d, or -1 if there is none.
  int64_t sourceOf(int d, int64_t own, int64_t tap) const {
    const int64_t shift = tap * g_.dilation[d] - g_.padding[d];
    int64_t source = back_ ? own - shift : own * g_.stride[d] + shift;
    if (source < 0 || (back_ && g_.stride[d] > 1 && takeDigit(source, g_.stride[d]) != 0)) return -1;
    return source < source_[d] ? source : -1;
  }

  bool haveSameTaps(int64_t a, int64_t b) const {
    for (int64_t k = 0; k < g_.size[2]; ++k) {
      if ((sourceOf(2, a, k) < 0) != (sourceOf(2, b, k) < 0)) return false;
    }
    return true;
  }

  const WindowGeometry& g_;
  bool back_;
  const int64_t* own_;
  const int64_t* source_;
  int64_t step_;
  Scratch<Columns> stretches_;
  int64_t count_ = 0;
};

}  // namespace wick
