// Softmax of short rows, a thread for each. Longer rows go through the reductions.
#include "kernels/launch.h"

#include <cmath>

namespace wick::gpu {
namespace {

constexpr int64_t kLongestRow = 32;

template <class T>
struct Softmax {
  T* to;
  const T* from;
  int64_t length;
  bool logarithm;

  WICK_PORTABLE void operator()(int64_t row) const {
    const T* x = from + row * length;
    T largest = x[0];
    for (int64_t i = 1; i < length; ++i) largest = x[i] > largest ? x[i] : largest;
    T total = 0;
    for (int64_t i = 0; i < length; ++i) total += std::exp(x[i] - largest);
    const T logTotal = std::log(total);
    for (int64_t i = 0; i < length; ++i) {
      to[row * length + i] = logarithm ? x[i] - largest - logTotal : std::exp(x[i] - largest) / total;
    }
  }
};

template <class T>
struct SoftmaxBackward {
  T* to;
  const T* gradOutput;
  const T* output;
  int64_t length;
  bool logarithm;

  WICK_PORTABLE void operator()(int64_t row) const {
    const T* dy = gradOutput + row * length;
    const T* y = output + row * length;
    T total = 0;
    for (int64_t i = 0; i < length; ++i) total += logarithm ? dy[i] : dy[i] * y[i];
    for (int64_t i = 0; i < length; ++i) {
      to[row * length + i] = logarithm ? dy[i] - std::exp(y[i]) * total : y[i] * (dy[i] - total);
    }
  }
};

}  // namespace

bool GpuBackend::softmax(const Tensor& to, const Tensor& from, bool logarithm) {
  const int64_t length = to.size(-1);
  if (length > kLongestRow) return false;
  withFloatType(to.dtype(), [&]<class T>(T) {
    launch(to.nElement() / length, length, Softmax<T>{pointer<T>(to), pointer<T>(from), length, logarithm});
  });
  return true;
}

bool GpuBackend::softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) {
  const int64_t length = to.size(-1);
  if (length > kLongestRow) return false;
  withFloatType(to.dtype(), [&]<class T>(T) {
    launch(to.nElement() / length, length,
           SoftmaxBackward<T>{pointer<T>(to), pointer<T>(gradOutput), pointer<T>(output), length, logarithm});
  });
  return true;
}

}  // namespace wick::gpu
