// Convolution in which each plane has one filter of its own, with vectors along the planes.
#include "cpu/cpu_backend.h"
#include "cpu/depthwise_walk.h"
#include "cpu/partial_sums.h"

#include <wick/tensor/factories.h>

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// `Count` pixels from `first` on. Each has its own chain of multiply-adds, and they share the load of a filter's tap.
template <bool ToFilters, int Count, class T>
HWY_INLINE void depthwisePixels(const DepthwiseStretch<T>& s, int64_t first) {
  using V = Vector<T>;
  const auto onPlanes = [&](int64_t plane, int64_t count) HWY_ATTR __attribute__((always_inline)) {
    T* own = s.own + first * s.ownStep + plane;
    const T* sources = s.sources + first * s.sourceStep + plane;
    WICK_UNROLL for (int i = 0; i < Count; ++i) __builtin_prefetch(own + i * s.ownStep + s.ownAhead, 0, 2);
    for (int64_t row = 1; row <= s.rowsAhead; ++row) {
      const T* ahead = sources + s.terms.back().source + row * s.sourceRow;
      for (int64_t at = 0; at < Count * s.sourceStep; at += s.planes) __builtin_prefetch(ahead + at, 0, 2);
    }
    V values[Count];
    WICK_UNROLL for (int i = 0; i < Count; ++i) values[i] = ToFilters ? load(own + i * s.ownStep, count) : V(0);
    for (const auto& term : s.terms) {
      T* filter = s.filters + term.filter + plane;
      V tap = load(filter, count);
      WICK_UNROLL for (int i = 0; i < Count; ++i) {
        const V x = load(sources + term.source + i * s.sourceStep, count);
        if (ToFilters) tap = multiplyAdd(x, values[i], tap);
        if (!ToFilters) values[i] = multiplyAdd(x, tap, values[i]);
      }
      if (ToFilters) store(tap, filter, count);
    }
    WICK_UNROLL for (int i = 0; !ToFilters && i < Count; ++i) store(values[i], own + i * s.ownStep, count);
  };
  int64_t plane = 0;
  for (; plane + kLanes<T> <= s.planes; plane += kLanes<T>) onPlanes(plane, kLanes<T>);
  if (plane < s.planes) onPlanes(plane, std::min(s.planes - plane, kLanes<T> - 1));
}

template <bool ToFilters, class T>
void depthwiseStretch(const DepthwiseStretch<T> s) {
  int64_t i = 0;
  for (; i + kDepthwisePlacesAtOnce <= s.count; i += kDepthwisePlacesAtOnce)
    depthwisePixels<ToFilters, kDepthwisePlacesAtOnce>(s, i);
  for (; i + 2 <= s.count; i += 2) depthwisePixels<ToFilters, 2>(s, i);
  if (i < s.count) depthwisePixels<ToFilters, 1>(s, i);
}

}  // namespace

void depthwiseFloats(const DepthwiseStretch<float>& s, bool toFilters) {
  toFilters ? depthwiseStretch<true>(s) : depthwiseStretch<false>(s);
}

void depthwiseDoubles(const DepthwiseStretch<double>& s, bool toFilters) {
  toFilters ? depthwiseStretch<true>(s) : depthwiseStretch<false>(s);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {
namespace {

HWY_EXPORT(depthwiseFloats);
HWY_EXPORT(depthwiseDoubles);

void runStretch(const DepthwiseStretch<float>& s, bool toFilters) {
  HWY_DYNAMIC_DISPATCH(depthwiseFloats)(s, toFilters);
}
void runStretch(const DepthwiseStretch<double>& s, bool toFilters) {
  HWY_DYNAMIC_DISPATCH(depthwiseDoubles)(s, toFilters);
}

template <class T>
void depthwiseAs(WindowPass pass, T* images, const Tensor& filters, T* results, const WindowGeometry& g) {
  const bool back = pass == WindowPass::BackwardData;
  const bool toFilters = pass == WindowPass::BackwardFilter;
  const DepthwiseWalk walk(g, back);
  const int64_t size = g.patchSize();
  const auto parts = static_cast<int>(
      std::min<int64_t>(partsFor(g.batch * g.placeCount() * size, 4 * kElementsPerPart), walk.stretches()));
  // A cache line lies between the terms of two threads.
  const int64_t termsInPart = g.taps() + 4;
  const Scratch<typename DepthwiseStretch<T>::Term> terms(parts * termsInPart);
  // Each thread has a total, and the sums of its latest places, which are kept apart so that long sums do not drift.
  const Tensor partial = toFilters ? zeros({2, parts, size}, filters.dtype()) : Tensor();
  parallelParts(parts, walk.stretches(), [&](int part, int64_t begin, int64_t end) {
    T* taps = toFilters ? addressOf<T>(partial) + (parts + part) * size : addressOf<T>(filters);
    for (int64_t number = begin, unsummed = 0; number < end; ++number) {
      const auto stretch =
          walk.stretch<T>(number, back ? images : results, back ? results : images, taps, &terms[part * termsInPart]);
      runStretch(stretch, toFilters);
      unsummed += stretch.count;
      if (!toFilters || (unsummed < kPlacesPerRun && number + 1 < end)) continue;
      T* total = taps - parts * size;
      for (int64_t i = 0; i < size; ++i) total[i] += std::exchange(taps[i], 0);
      unsummed = 0;
    }
  });
  if (!toFilters) return;
  addUpParts(addressOf<T>(partial), parts, g.taps(), g.inPlanes, g.inPlanes);
  std::copy_n(addressOf<T>(partial), size, addressOf<T>(filters));
}

}  // namespace

bool CpuBackend::depthwise(WindowPass pass, const Tensor& images, const Tensor& filters, const Tensor& results,
                           const WindowGeometry& g) {
  withFloatType(images.dtype(),
                [&]<class T>(T) { depthwiseAs(pass, addressOf<T>(images), filters, addressOf<T>(results), g); });
  return true;
}

}  // namespace wick
#endif
