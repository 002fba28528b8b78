#include "kernels/launch.h"
#include "kernels/window_taps.h"

namespace wick::gpu {
namespace {

template <class T>
struct MaxPool {
  using C = ComputeType<T>;

  T* output;
  C* choices;
  const T* input;
  WindowGeometry g;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index;
    const int64_t plane = takeDigit(rest, g.inPlanes);
    const Point place(takeDigit(rest, g.placeCount()), g.places);
    const T* image = input + rest * g.pixels() * g.inPlanes + plane;
    const int64_t strides[] = {g.image[1] * g.image[2] * g.inPlanes, g.image[2] * g.inPlanes, g.inPlanes};
    C best = 0;
    int64_t choice = -1;
    for (int64_t tap = 0; tap < g.taps(); ++tap) {
      const int64_t offset = pixelUnder(g, place, Point(tap, g.size), strides);
      if (offset < 0) continue;
      const C value = convert<C>(image[offset]);
      if (choice < 0 || value > best || value != value) {
        best = value;
        choice = tap;
      }
    }
    output[index] = convert<T>(best);
    choices[index] = static_cast<C>(choice);
  }
};

template <class T>
struct MaxPoolBackward {
  using C = ComputeType<T>;

  T* gradInput;
  const T* gradOutput;
  const C* choices;
  WindowGeometry g;

  WICK_PORTABLE void operator()(int64_t index) const {
    int64_t rest = index;
    const int64_t plane = takeDigit(rest, g.inPlanes);
    const int64_t pixel = takeDigit(rest, g.pixels());
    const C total = sumOverWindows<C>(g, pixel, [&](int64_t place, int64_t tap) {
      const int64_t at = (rest * g.placeCount() + place) * g.inPlanes + plane;
      return choices[at] == static_cast<C>(tap) ? convert<C>(gradOutput[at]) : 0;
    });
    gradInput[index] = convert<T>(total);
  }
};

}  // namespace

void GpuBackend::maxPool(const Tensor& output, const Tensor& choices, const Tensor& input, const WindowGeometry& g) {
  withActivationType(output.dtype(), [&]<class T>(T) {
    launch(output.nElement(), 1,
           MaxPool<T>{pointer<T>(output), pointer<ComputeType<T>>(choices), pointer<T>(input), g});
  });
}

void GpuBackend::maxPoolBackward(const Tensor& gradInput, const Tensor& gradOutput, const Tensor& choices,
                                 const WindowGeometry& g) {
  withActivationType(gradInput.dtype(), [&]<class T>(T) {
    launch(gradInput.nElement(), 1,
           MaxPoolBackward<T>{pointer<T>(gradInput), pointer<T>(gradOutput), pointer<ComputeType<T>>(choices), g});
  });
}

}  // namespace wick::gpu
