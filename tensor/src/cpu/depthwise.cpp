// Convolution in which each plane has one filter of its own, with vectors along the planes.
#include "cpu/cpu_backend.h"
#include "cpu/image_runs.h"
#include "cpu/map.h"
#include "cpu/tuning.h"

#include <wick/tensor/factories.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// `Count` places from `first` on. Each has its own chain of multiply-adds, and they share the load of a filter's tap.
template <int Count, class T>
HWY_INLINE void depthwisePlaces(WindowPass pass, const ImageRuns::Run& run, int64_t first, const int64_t* offsets,
                                int64_t taps, int64_t planes, T* filters, T* results) {
  using V = Vector<T>;
  T* images[Count];
  WICK_UNROLL for (int i = 0; i < Count; ++i) images[i] = static_cast<T*>(run.images) + run.places[first + i];
  for (int64_t plane = 0; plane < planes; plane += kLanes<T>) {
    const int64_t count = planes - plane;
    T* y = results + (run.first + first) * planes + plane;
    V values[Count];
    WICK_UNROLL for (int i = 0; i < Count; ++i) values[i] =
        pass == WindowPass::Forward ? V(0) : load(y + i * planes, count);
    for (int64_t at = plane; at < taps * planes; at += planes) {
      const int64_t offset = offsets[at];
      V tap = load(filters + at, count);
      WICK_UNROLL for (int i = 0; i < Count; ++i) {
        const V x = load(images[i] + offset, count);
        if (pass == WindowPass::Forward) values[i] = multiplyAdd(x, tap, values[i]);
        if (pass == WindowPass::BackwardData) store(multiplyAdd(values[i], tap, x), images[i] + offset, count);
        if (pass == WindowPass::BackwardFilter) tap = multiplyAdd(x, values[i], tap);
      }
      if (pass == WindowPass::BackwardFilter) store(tap, filters + at, count);
    }
    if (pass != WindowPass::Forward) continue;
    WICK_UNROLL for (int i = 0; i < Count; ++i) store(values[i], y + i * planes, count);
  }
}

template <WindowPass Pass, class T>
void depthwiseWith(const ImageRuns::Run& run, const int64_t* offsets, const Tensor& filters, const Tensor& results) {
  const int64_t taps = filters.size(0);
  const int64_t planes = filters.size(1);
  int64_t i = 0;
  for (; i + kDepthwisePlacesAtOnce <= run.count; i += kDepthwisePlacesAtOnce)
    depthwisePlaces<kDepthwisePlacesAtOnce>(Pass, run, i, offsets, taps, planes, addressOf<T>(filters),
                                            addressOf<T>(results));
  for (; i < run.count; ++i)
    depthwisePlaces<1>(Pass, run, i, offsets, taps, planes, addressOf<T>(filters), addressOf<T>(results));
}

template <class T>
auto depthwiseFor(WindowPass pass) {
  return pass == WindowPass::Forward        ? depthwiseWith<WindowPass::Forward, T>
         : pass == WindowPass::BackwardData ? depthwiseWith<WindowPass::BackwardData, T>
                                            : depthwiseWith<WindowPass::BackwardFilter, T>;
}

}  // namespace

void depthwiseRun(WindowPass pass, const ImageRuns::Run& run, const int64_t* offsets, const Tensor& filters,
                  const Tensor& results) {
  (results.dtype() == DType::Float32 ? depthwiseFor<float>(pass) : depthwiseFor<double>(pass))(run, offsets, filters,
                                                                                               results);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(depthwiseRun);

bool CpuBackend::depthwise(WindowPass pass, const Tensor& images, const Tensor& filters, const Tensor& results,
                           const WindowGeometry& g) {
  // Patches overlap, so on the way back to the images each thread takes whole ones.
  const bool scatters = pass == WindowPass::BackwardData;
  const int64_t count = scatters ? g.batch : g.batch * g.placeCount();
  const int parts = partsFor(count, grainFor(results.nElement() / count * g.taps(), 4 * kElementsPerPart));
  const ImageRuns runs(images, g, parts, ImageRuns::Layout::ChannelsLast);
  // Each thread has a total, and the sums of its latest run, which are kept apart so that long sums do not drift.
  const Tensor partial =
      pass == WindowPass::BackwardFilter ? zeros({2, parts, g.taps(), g.inPlanes}, filters.dtype()) : Tensor();
  parallelParts(parts, count, [&](int part, int64_t begin, int64_t end) {
    const Tensor own = partial.defined() ? partial[1][part] : filters;
    const auto body = [&](const ImageRuns::Run& run) {
      HWY_DYNAMIC_DISPATCH(depthwiseRun)(pass, run, runs.offsets(), own, results);
      if (!partial.defined()) return;
      addInto(partial[0][part], own);
      own.zero();
    };
    scatters ? runs.write(part, begin, end, body) : runs.read(part, begin, end, kPlacesPerRun, body);
  });
  if (partial.defined()) sum(filters, {partial[0]}, {1, parts, filters.nElement()});
  return true;
}

}  // namespace wick
#endif
