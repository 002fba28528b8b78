// Softmax with a team of threads for each row. The plain kernels have one thread for a row, and leave long rows to the
// reductions.
#include "kernels/exponentials.h"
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

template <class T, int Width>
struct SoftmaxInTeams {
  using C = ComputeType<T>;
  static constexpr int kMostThreads = kMostRowLanes;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const RowShare<Width> own(thread, tiling, thread.block);
    const Exponentials<C> row(own, from);
    const C scale = logarithm ? std::log(row.total) : 1 / row.total;
    own.forEachPack([&](int64_t column) {
      auto values = load<Width>(from + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i)
        values[i] = logarithm ? values[i] - row.largest - scale : std::exp(values[i] - row.largest) * scale;
      store(to + own.start + column, values);
    });
  }

  T* to;
  const T* from;
  RowTiling tiling;
  bool logarithm;
};

template <class T, int Width>
struct SoftmaxBackwardInTeams {
  using C = ComputeType<T>;
  static constexpr int kMostThreads = kMostRowLanes;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const RowShare<Width> own(thread, tiling, thread.block);
    C total = 0;
    own.forEachPack([&](int64_t column) {
      const auto dy = load<Width>(gradOutput + own.start + column);
      const auto y = logarithm ? dy : load<Width>(output + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) total += logarithm ? dy[i] : dy[i] * y[i];
    });
    total = own.sum(total);
    own.forEachPack([&](int64_t column) {
      auto dy = load<Width>(gradOutput + own.start + column);
      const auto y = load<Width>(output + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) dy[i] = logarithm ? dy[i] - std::exp(y[i]) * total : y[i] * (dy[i] - total);
      store(to + own.start + column, dy);
    });
  }

  T* to;
  const T* gradOutput;
  const T* output;
  RowTiling tiling;
  bool logarithm;
};

}  // namespace

bool GpuBackend::softmax(const Tensor& to, const Tensor& from, bool logarithm) {
  const int64_t length = to.size(-1);
  if (experimentalGpuPaths()) {
    withPacks({&to, &from}, length, [&]<class T, int Width>(T, PackWidth<Width>) {
      const RowTiling tiling(to.nElement() / length, length, Width);
      launchBlocks(*this, tiling.grid(), SoftmaxInTeams<T, Width>{pointer<T>(to), pointer<T>(from), tiling, logarithm});
    });
    return true;
  }
  if (length > kLongestRow) return false;
  withFloatType(to.dtype(), [&]<class T>(T) {
    launch(to.nElement() / length, length, Softmax<T>{pointer<T>(to), pointer<T>(from), length, logarithm});
  });
  return true;
}

bool GpuBackend::softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) {
  const int64_t length = to.size(-1);
  if (experimentalGpuPaths()) {
    withPacks({&to, &gradOutput, &output}, length, [&]<class T, int Width>(T, PackWidth<Width>) {
      const RowTiling tiling(to.nElement() / length, length, Width);
      launchBlocks(*this, tiling.grid(),
                   SoftmaxBackwardInTeams<T, Width>{pointer<T>(to), pointer<T>(gradOutput), pointer<T>(output), tiling,
                                                    logarithm});
    });
    return true;
  }
  if (length > kLongestRow) return false;
  withFloatType(to.dtype(), [&]<class T>(T) {
    launch(to.nElement() / length, length,
           SoftmaxBackward<T>{pointer<T>(to), pointer<T>(gradOutput), pointer<T>(output), length, logarithm});
  });
  return true;
}

}  // namespace wick::gpu
