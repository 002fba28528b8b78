// Layer and RMS normalisation, each pass in one launch.
#include "kernels/columns.h"
#include "kernels/rows.h"

#include <wick/detail/normalization_problem.h>

#include <cmath>

namespace wick::gpu {
namespace {

template <class T>
struct NormalizedInput {
  using C = ComputeType<T>;

  NormalizedInput(const GpuBackend& gpu, const RowNormalization& rows)
      : x(gpu.pointer<T>(rows.x)),
        means(gpu.pointer<C>(rows.mean)),
        variances(gpu.pointer<C>(rows.variance)),
        weight(gpu.pointer<C>(rows.weight)),
        eps(static_cast<C>(rows.eps)),
        share(1 / static_cast<C>(rows.x.size(1))) {}

  WICK_DEVICE C meanOf(int64_t row) const { return means != nullptr ? means[row] : 0; }
  WICK_DEVICE C inverseDeviation(C variance) const { return 1 / std::sqrt(variance + eps); }

  const T* x;
  C* means;  ///< null if they are taken to be 0
  C* variances;
  const C* weight;
  C eps;
  C share;
};

template <class T, int Width>
struct RowsForward {
  using C = ComputeType<T>;
  static constexpr int kMostThreads = kMostRowLanes;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const RowShare<Width> own(thread, tiling, thread.block);
    C mean = 0;
    if (in.means != nullptr) {
      own.forEachPack([&](int64_t column) {
        const auto values = load<Width>(in.x + own.start + column);
        WICK_UNROLLED
        for (int i = 0; i < Width; ++i) mean += values[i];
      });
      mean = own.sum(mean) * in.share;
    }
    C variance = 0;
    own.forEachPack([&](int64_t column) {
      const auto values = load<Width>(in.x + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) variance += (values[i] - mean) * (values[i] - mean);
    });
    variance = own.sum(variance) * in.share;
    if (own.leads()) {
      if (in.means != nullptr) in.means[own.row] = mean;
      in.variances[own.row] = variance;
    }
    const C inverse = in.inverseDeviation(variance);
    own.forEachPack([&](int64_t column) {
      auto values = load<Width>(in.x + own.start + column);
      const auto gain = loadOr<Width>(in.weight, column, 1);
      const auto shift = loadOr<Width>(bias, column, 0);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) values[i] = (values[i] - mean) * inverse * gain[i] + shift[i];
      store(y + own.start + column, values);
    });
  }

  T* y;
  NormalizedInput<T> in;
  const C* bias;
  RowTiling tiling;
};

template <class T, int Width>
struct GradientsOfRowParameters {
  using C = ComputeType<T>;
  using Total = Sums<C, 2>;
  static constexpr int kWidth = Width;

  WICK_DEVICE void gather(const Strip& strip, Total (&totals)[Width]) const {
    WICK_UNROLLED_BY(2)
    for (int row = 0; row < strip.count; ++row) {
      const auto values = load<Width>(in.x + strip.at(row));
      const auto gradient = load<Width>(dy + strip.at(row));
      const C mean = in.meanOf(strip.row(row));
      const C inverse = in.inverseDeviation(in.variances[strip.row(row)]);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        totals[i].values[0] += gradient[i] * (values[i] - mean) * inverse;
        totals[i].values[1] += gradient[i];
      }
    }
  }

  WICK_DEVICE void finish(int64_t column, const Total& total) const {
    if (gradWeight != nullptr) gradWeight[column] += scale * total.values[0];
    if (gradBias != nullptr) gradBias[column] += scale * total.values[1];
  }

  NormalizedInput<T> in;
  const T* dy;
  C* gradWeight;
  C* gradBias;
  C scale;
};

/// The first blocks go down the columns for the parameters' gradients, and the rest along the rows for the input's.
template <class T, int Width>
struct RowsBackward {
  using C = ComputeType<T>;
  using Columns = ColumnPass<GradientsOfRowParameters<T, Width>>;
  static constexpr int kMostThreads = kBlockThreads;

  WICK_DEVICE void operator()(const Thread& thread) const {
    if (thread.block < columnBlocks) return columns(thread);
    const NormalizedInput<T>& in = columns.operation.in;
    const T* const dy = columns.operation.dy;
    const RowShare<Width> own(thread, tiling, thread.block - columnBlocks);
    const C mean = own.exists ? in.meanOf(own.row) : 0;
    const C inverse = own.exists ? in.inverseDeviation(in.variances[own.row]) : 0;
    C constant = 0;
    C slope = 0;
    own.forEachPack([&](int64_t column) {
      const auto values = load<Width>(in.x + own.start + column);
      const auto gradient = load<Width>(dy + own.start + column);
      const auto gain = loadOr<Width>(in.weight, column, 1);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        constant += gradient[i] * gain[i];
        slope += gradient[i] * gain[i] * ((values[i] - mean) * inverse);
      }
    });
    constant = in.means != nullptr ? own.sum(constant) * in.share : 0;
    slope = own.sum(slope) * in.share * inverse;
    own.forEachPack([&](int64_t column) {
      const auto values = load<Width>(in.x + own.start + column);
      auto gradient = load<Width>(dy + own.start + column);
      const auto gain = loadOr<Width>(in.weight, column, 1);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i)
        gradient[i] = (gradient[i] * gain[i] - constant - (values[i] - mean) * slope) * inverse;
      store(dx + own.start + column, gradient);
    });
  }

  T* dx;
  RowTiling tiling;
  Columns columns;
  int64_t columnBlocks;
};

}  // namespace

bool GpuBackend::normalizeRows(const Tensor& y, const RowNormalization& rows, const Tensor& bias) {
  if (!experimentalGpuPaths()) return false;
  withPacks({&y, &rows.x, &rows.weight, &bias}, y.size(1), [&]<class T, int Width>(T, PackWidth<Width>) {
    const RowTiling tiling(y.size(0), y.size(1), Width);
    launchBlocks(
        *this, tiling.grid(),
        RowsForward<T, Width>{pointer<T>(y), NormalizedInput<T>(*this, rows), pointer<ComputeType<T>>(bias), tiling});
  });
  return true;
}

bool GpuBackend::normalizeRowsBackwardInto(const Tensor& dx, const kernels::AffineGradients& parameters,
                                           const Tensor& dy, const RowNormalization& rows) {
  if (!experimentalGpuPaths()) return false;
  const Extent extent{1, dx.size(0), dx.size(1)};
  const bool learns = parameters.weight.defined() || parameters.bias.defined();
  withPacks({&dx, &dy, &rows.x, &rows.weight}, extent.inner, [&]<class T, int Width>(T, PackWidth<Width>) {
    using C = ComputeType<T>;
    using Columns = typename RowsBackward<T, Width>::Columns;
    const RowTiling along(extent.length, extent.inner, Width, kBlockThreads, ColumnTiling(extent, Width).threads());
    const ColumnTiling down(extent, Width, along.threads);
    const Workspace<typename Columns::Total> partial(*this, dx.device(), learns ? Columns::partialTotals(down) : 0);
    const GradientsOfRowParameters<T, Width> operation{NormalizedInput<T>(*this, rows), pointer<T>(dy),
                                                       pointer<C>(parameters.weight), pointer<C>(parameters.bias),
                                                       static_cast<C>(parameters.scale)};
    const int64_t columnBlocks = learns ? down.blocks() : 0;
    launchBlocks(
        *this,
        {columnBlocks + along.blocks(), along.threads, std::max(Columns::sharedBytes(down), along.grid().sharedBytes)},
        RowsBackward<T, Width>{pointer<T>(dx), along,
                               Columns{operation, down, true, false, partial.data(), stream().tickets()},
                               columnBlocks});
  });
  return true;
}

}  // namespace wick::gpu
