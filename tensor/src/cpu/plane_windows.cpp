// A predictor's depthwise convolution and max pooling. Vectors run along the planes, and the images are read where
// they lie.
#include "core/thread_pool.h"
#include "cpu/packed_windows.h"
#include "cpu/tuning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/plane_windows.cpp"
#include <hwy/foreach_target.h>

#include "cpu/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// The taps along one dimension that are in the image at one place.
struct TapRange {
  TapRange(const WindowGeometry& g, int d, int64_t place) : start(place * g.stride[d] - g.padding[d]), end(g.size[d]) {
    while (begin < end && start + begin * g.dilation[d] < 0) ++begin;
    while (begin < end && start + (end - 1) * g.dilation[d] >= g.image[d]) --end;
  }

  int64_t start;  ///< the pixel under tap 0
  int64_t begin = 0;
  int64_t end;
};

/// One line of the results.
struct ResultLineOfPlanes {
  int64_t number;
  int64_t sample;
  TapRange z, y;
};

/// kPlanePlacesAtOnce places from `first` on. With a `Size` and a `Stride` along the
/// width that are not 0, a pixel is loaded once for all the places that see it. Without `Edge` all places exist and see
/// no padding along the width, and without `Partial` the planes fill a vector.
template <PlaneWindow Kind, int Size, int Stride, bool Edge, bool Partial, class T>
HWY_NOINLINE void slidePlaces(const PackedWindows<T>& windows, const ResultLineOfPlanes& line, int64_t first) {
  using V = Vector<T>;
  constexpr int kPlaces = kPlanePlacesAtOnce;
  const WindowGeometry& g = windows.geometry;
  const int64_t planes = g.inPlanes;
  const int64_t left = first * g.stride[2] - g.padding[2];
  const int64_t places = g.places[2] - first;
  const auto width = static_cast<uint64_t>(g.image[2]);
  const Epilogue<T> epilogue = windows.epilogue;
  T* const results = windows.results;
  for (int64_t next = 0; next < planes; next += kLanes<T>) {
    // The last vector overlaps the one before.
    const int64_t plane = Partial ? 0 : std::min(next, planes - kLanes<T>);
    const int64_t lanes = Partial ? std::min(planes, kLanes<T> - 1) : kLanes<T>;
    V values[kPlaces];
    const V start = Kind == PlaneWindow::Max ? V(-kInfinity<T>) : load(epilogue.bias + plane);
    WICK_UNROLL for (int i = 0; i < kPlaces; ++i) values[i] = start;
    for (int64_t z = line.z.begin; z < line.z.end; ++z) {
      const int64_t image = line.sample * g.image[0] + line.z.start + z * g.dilation[0];
      for (int64_t y = line.y.begin; y < line.y.end; ++y) {
        const T* pixels =
            windows.images + (image * g.image[1] + line.y.start + y * g.dilation[1]) * g.image[2] * planes + plane;
        const int64_t firstTap = (z * g.size[1] + y) * g.size[2];
        if constexpr (Size > 0) {
          V taps[Size];
          WICK_UNROLL for (int k = 0; k < Size; ++k) taps[k] =
              load(windows.filters + (firstTap + k) * planes + plane, lanes);
          WICK_UNROLL for (int x = 0; x < (kPlaces - 1) * Stride + Size; ++x) {
            if (Edge && static_cast<uint64_t>(left + x) >= width) continue;
            const V pixel = load(pixels + (left + x) * planes, lanes);
            WICK_UNROLL for (int i = 0; i < kPlaces; ++i) {
              if (x >= i * Stride && x < i * Stride + Size)
                values[i] = multiplyAdd(pixel, taps[x - i * Stride], values[i]);
            }
          }
        } else {
          for (int64_t k = 0; k < g.size[2]; ++k) {
            const V tap =
                Kind == PlaneWindow::Max ? start : load(windows.filters + (firstTap + k) * planes + plane, lanes);
            WICK_UNROLL for (int i = 0; i < kPlaces; ++i) {
              const int64_t x = left + k * g.dilation[2] + i * g.stride[2];
              if (Edge && (i >= places || static_cast<uint64_t>(x) >= width)) continue;
              const V pixel = load(pixels + x * planes, lanes);
              values[i] = Kind == PlaneWindow::Max ? select(hn::Or(pixel > values[i], isNaN(pixel)), pixel, values[i])
                                                   : multiplyAdd(pixel, tap, values[i]);
            }
          }
        }
      }
    }
    WICK_UNROLL for (int i = 0; i < kPlaces; ++i) {
      if (Edge && i == places) break;
      const int64_t at = (line.number * g.places[2] + first + i) * planes + plane;
      if (epilogue.addend != nullptr) values[i] = values[i] + load(epilogue.addend + at, lanes);
      store(clampKeepingNaN(values[i], V(epilogue.low), V(epilogue.high)), results + at, lanes);
    }
  }
}

template <PlaneWindow Kind, int Size, int Stride, class T>
void slideLines(const PackedWindows<T>& windows, int64_t number, int64_t end) {
  const WindowGeometry& g = windows.geometry;
  const int64_t reach = (kPlanePlacesAtOnce - 1) * g.stride[2] + (g.size[2] - 1) * g.dilation[2];
  for (; number < end; ++number) {
    const int64_t image = number / g.places[1];
    const ResultLineOfPlanes line{
        number, image / g.places[0], {g, 0, image % g.places[0]}, {g, 1, number % g.places[1]}};
    for (int64_t first = 0; first < g.places[2]; first += kPlanePlacesAtOnce) {
      const int64_t left = first * g.stride[2] - g.padding[2];
      const bool inside = left >= 0 && left + reach < g.image[2] && first + kPlanePlacesAtOnce <= g.places[2];
      const auto slide = g.inPlanes < kLanes<T> ? slidePlaces<Kind, 0, 0, true, true, T>
                         : inside               ? slidePlaces<Kind, Size, Stride, false, false, T>
                                                : slidePlaces<Kind, Size, Stride, true, false, T>;
      slide(windows, line, first);
    }
  }
}

template <class T>
void slideAll(PlaneWindow kind, const PackedWindows<T>& windows) {
  const WindowGeometry& g = windows.geometry;
  const int64_t stride = g.dilation[2] == 1 ? g.stride[2] : 0;
  const int64_t size = g.size[2];
  const auto slide = kind == PlaneWindow::Max   ? slideLines<PlaneWindow::Max, 0, 0, T>
                     : size == 3 && stride == 1 ? slideLines<PlaneWindow::Filter, 3, 1, T>
                     : size == 5 && stride == 1 ? slideLines<PlaneWindow::Filter, 5, 1, T>
                     : size == 3 && stride == 2 ? slideLines<PlaneWindow::Filter, 3, 2, T>
                                                : slideLines<PlaneWindow::Filter, 0, 0, T>;
  parallelFor(g.batch * g.places[0] * g.places[1], grainFor(g.places[2] * g.patchSize(), 4 * kElementsPerPart),
              [&](int64_t begin, int64_t end) { slide(windows, begin, end); });
}

}  // namespace

void slideOverFloats(PlaneWindow kind, const PackedWindows<float>& windows) { slideAll(kind, windows); }
void slideOverDoubles(PlaneWindow kind, const PackedWindows<double>& windows) { slideAll(kind, windows); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(slideOverFloats);
HWY_EXPORT(slideOverDoubles);

void slideOverPlanes(PlaneWindow kind, const PackedWindows<float>& windows) {
  HWY_DYNAMIC_DISPATCH(slideOverFloats)(kind, windows);
}

void slideOverPlanes(PlaneWindow kind, const PackedWindows<double>& windows) {
  HWY_DYNAMIC_DISPATCH(slideOverDoubles)(kind, windows);
}

}  // namespace wick
#endif
