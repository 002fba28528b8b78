// Batch normalisation of (rows, planes). Each pass sums down the planes and then writes its result: in one launch if
// the rows are few, and otherwise in two, since no block may wait for another.
#include "kernels/columns.h"

#include <wick/detail/normalization_problem.h>

#include <cmath>

namespace wick::gpu {
namespace {

/// The count, the mean, and the sum of squared deviations from it. Unlike a sum of squares, they keep the variance of
/// data that is far from 0.
template <class C>
struct RunningMoments {
  static constexpr int kCount = 3;

  WICK_DEVICE void merge(const RunningMoments& other) {
    if (other.values[0] == 0) return;
    const C count = values[0] + other.values[0];
    const C difference = other.values[1] - values[1];
    const C shift = difference * (other.values[0] / count);
    values[2] += other.values[2] + difference * (shift * values[0]);
    values[1] += shift;
    values[0] = count;
  }

  C values[kCount];
};

/// What both passes know of the planes.
template <class C>
struct PlaneParameters {
  PlaneParameters(const GpuBackend& gpu, const kernels::PlaneNormalization& p)
      : mean(gpu.pointer<C>(p.moments.mean)),
        variance(gpu.pointer<C>(p.moments.variance)),
        weight(gpu.pointer<C>(p.weight)),
        bias(gpu.pointer<C>(p.bias)),
        eps(static_cast<C>(p.eps)),
        clamps(p.bounds.has_value()),
        low(static_cast<C>(p.bounds.value_or(kernels::Bounds{}).low)),
        high(static_cast<C>(p.bounds.value_or(kernels::Bounds{}).high)) {}

  WICK_DEVICE C inverseDeviation(int64_t plane) const { return 1 / std::sqrt(variance[plane] + eps); }

  template <int Width>
  WICK_DEVICE Pack<C, Width> scales(int64_t plane) const {
    Pack<C, Width> scale = loadSinglyOr<Width>(weight, plane, 1);
    WICK_UNROLLED
    for (int i = 0; i < Width; ++i) scale[i] *= inverseDeviation(plane + i);
    return scale;
  }

  /// NaN stays NaN.
  WICK_DEVICE C clamped(C y) const { return clamps && y < low ? low : clamps && y > high ? high : y; }
  WICK_DEVICE C passed(C y, C dy) const { return !clamps || (y > low && y < high) ? dy : 0; }

  C* mean;
  C* variance;
  const C* weight;
  const C* bias;
  C eps;
  bool clamps;
  C low;
  C high;
};

template <class T, int Width>
struct PlanesForward {
  using C = ComputeType<T>;
  using Total = RunningMoments<C>;
  static constexpr int kWidth = Width;

  /// The moments are taken about this, since a running mean far from 0 would lose the digits of the deviations. It is
  /// the median of three of the plane's values, so that one which stands out is not chosen.
  WICK_DEVICE C originOf(int64_t plane) const {
    const C a = convert<C>(x[plane]);
    const C b = convert<C>(x[extent.length / 2 * extent.inner + plane]);
    const C c = convert<C>(x[(extent.length - 1) * extent.inner + plane]);
    return (a < b) == (b < c) ? b : (b < a) == (a < c) ? a : c;
  }

  WICK_DEVICE void gather(const Strip& strip, Total (&totals)[Width]) const {
    Pack<C, Width> origin;
    WICK_UNROLLED
    for (int i = 0; i < Width; ++i) origin[i] = originOf(strip.column + i);
    WICK_UNROLLED_BY(kRowsInFlight)
    for (int row = 0; row < strip.count; ++row) {
      const auto values = load<Width>(x + strip.at(row));
      const auto count = static_cast<C>(row + 1);
      const C share = 1 / count;
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        C(&moments)[3] = totals[i].values;
        const C value = values[i] - origin[i];
        const C difference = value - moments[1];
        moments[0] = count;
        moments[1] += difference * share;
        moments[2] += difference * (value - moments[1]);
      }
    }
  }

  WICK_DEVICE void finish(int64_t plane, const Total& total) const {
    const C variance = total.values[2] / total.values[0];
    const C mean = originOf(plane) + total.values[1];
    planes.mean[plane] = mean;
    planes.variance[plane] = variance;
    if (runningMean == nullptr) return;
    runningMean[plane] = runningMean[plane] * kept + mean * momentum;
    runningVariance[plane] = runningVariance[plane] * kept + variance * unbiasedMomentum;
  }

  WICK_DEVICE void apply(const Strip& strip) const {
    const auto mean = loadSinglyOr<Width>(planes.mean, strip.column, 0);
    const auto scale = planes.template scales<Width>(strip.column);
    const auto shift = loadSinglyOr<Width>(planes.bias, strip.column, 0);
    if (affine != nullptr && strip.firstRow == 0) {
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        affine[strip.column + i] = planes.weight != nullptr ? planes.weight[strip.column + i] : 1;
        affine[extent.inner + strip.column + i] = shift[i];
      }
    }
    for (int row = 0; row < strip.count; ++row) {
      auto values = load<Width>(x + strip.at(row));
      const auto others = addend != nullptr ? load<Width>(addend + strip.at(row)) : Pack<C, Width>{};
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i)
        values[i] = planes.clamped((values[i] - mean[i]) * scale[i] + shift[i] + others[i]);
      store(y + strip.at(row), values);
    }
  }

  T* y;
  const T* x;
  const T* addend;
  Extent extent;
  PlaneParameters<C> planes;
  C* affine;
  C* runningMean;
  C* runningVariance;
  C kept;
  C momentum;
  C unbiasedMomentum;
};

/// With an addend, the first pass writes its gradient, which is what the clamp lets through, and the second reads that.
/// Without one, both work out again where the clamp was open.
template <class T, int Width>
struct PlanesBackward {
  using C = ComputeType<T>;
  using Total = Sums<C, 2>;
  static constexpr int kWidth = Width;

  WICK_DEVICE void gather(const Strip& strip, Total (&totals)[Width]) const {
    const auto mean = loadSinglyOr<Width>(planes.mean, strip.column, 0);
    const auto scale = planes.template scales<Width>(strip.column);
    const auto shift = loadSinglyOr<Width>(planes.bias, strip.column, 0);
    WICK_UNROLLED_BY(2)
    for (int row = 0; row < strip.count; ++row) {
      const auto values = load<Width>(x + strip.at(row));
      auto gradient = load<Width>(dy + strip.at(row));
      const auto results = clampedSum != nullptr ? load<Width>(clampedSum + strip.at(row)) : values;
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        const C deviation = values[i] - mean[i];
        gradient[i] = planes.passed(clampedSum != nullptr ? results[i] : deviation * scale[i] + shift[i], gradient[i]);
        totals[i].values[0] += gradient[i];
        totals[i].values[1] += gradient[i] * deviation;
      }
      if (clampedSum != nullptr) store(gradAddend + strip.at(row), gradient);
    }
  }

  WICK_DEVICE void finish(int64_t plane, const Total& total) const {
    const C inverse = planes.inverseDeviation(plane);
    const C scale = (planes.weight != nullptr ? planes.weight[plane] : 1) * inverse;
    const C ofWeight = total.values[1] * inverse;
    ofDeviation[plane] = share == 0 ? 0 : -scale * inverse * ofWeight * share;
    constant[plane] = share == 0 ? 0 : -scale * total.values[0] * share;
    if (gradWeight != nullptr) gradWeight[plane] += gradientScale * ofWeight;
    if (gradBias != nullptr) gradBias[plane] += gradientScale * total.values[0];
  }

  WICK_DEVICE void apply(const Strip& strip) const {
    const auto mean = loadSinglyOr<Width>(planes.mean, strip.column, 0);
    const auto scale = planes.template scales<Width>(strip.column);
    const auto shift = loadSinglyOr<Width>(planes.bias, strip.column, 0);
    const auto slope = loadSinglyOr<Width>(ofDeviation, strip.column, 0);
    const auto offset = loadSinglyOr<Width>(constant, strip.column, 0);
    const T* const source = clampedSum != nullptr ? gradAddend : dy;
    for (int row = 0; row < strip.count; ++row) {
      const auto values = load<Width>(x + strip.at(row));
      auto gradient = load<Width>(source + strip.at(row));
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        const C deviation = values[i] - mean[i];
        const C passed =
            clampedSum != nullptr ? gradient[i] : planes.passed(deviation * scale[i] + shift[i], gradient[i]);
        gradient[i] = passed * scale[i] + deviation * slope[i] + offset[i];
      }
      store(dx + strip.at(row), gradient);
    }
  }

  T* dx;
  T* gradAddend;
  const T* dy;
  const T* x;
  const T* clampedSum;
  PlaneParameters<C> planes;
  C* ofDeviation;
  C* constant;
  C share;  ///< 1 / rows, or 0 if the moments are fixed
  C* gradWeight;
  C* gradBias;
  C gradientScale;
};

Extent extentOfPlanes(const Tensor& x) { return {1, x.nElement() / x.size(1), x.size(1)}; }

}  // namespace

bool GpuBackend::normalizePlanes(const Tensor& y, const kernels::PlaneNormalization& planes) {
  if (!experimentalGpuPaths()) return false;
  const Extent extent = extentOfPlanes(planes.x);
  const double unbias =
      static_cast<double>(extent.length) / static_cast<double>(std::max<int64_t>(extent.length - 1, 1));
  withPacks({&planes.x, &y, &planes.addend}, extent.inner, [&]<class T, int Width>(T, PackWidth<Width>) {
    using C = ComputeType<T>;
    const PlanesForward<T, Width> operation{pointer<T>(y),
                                            pointer<T>(planes.x),
                                            pointer<T>(planes.addend),
                                            extent,
                                            PlaneParameters<C>(*this, planes),
                                            pointer<C>(planes.affine),
                                            pointer<C>(planes.running.mean),
                                            pointer<C>(planes.running.variance),
                                            static_cast<C>(1 - planes.momentum),
                                            static_cast<C>(planes.momentum),
                                            static_cast<C>(planes.momentum * unbias)};
    passDownColumns(*this, planes.x.device(), extent, operation, planes.ownMoments, y.defined());
  });
  return true;
}

bool GpuBackend::normalizePlanesBackward(const kernels::PlaneGradients& gradients,
                                         const kernels::AffineGradients& parameters, const Tensor& dy,
                                         const kernels::PlaneNormalization& planes, const Tensor& clampedSum) {
  if (!experimentalGpuPaths()) return false;
  const Extent extent = extentOfPlanes(planes.x);
  withPacks({&planes.x, &dy, &clampedSum, &gradients.input, &gradients.addend}, extent.inner,
            [&]<class T, int Width>(T, PackWidth<Width>) {
              using C = ComputeType<T>;
              const Workspace<C> factors(*this, dy.device(), 2 * extent.inner);
              const PlanesBackward<T, Width> operation{pointer<T>(gradients.input),
                                                       pointer<T>(gradients.addend),
                                                       pointer<T>(dy),
                                                       pointer<T>(planes.x),
                                                       pointer<T>(clampedSum),
                                                       PlaneParameters<C>(*this, planes),
                                                       factors.data(),
                                                       factors.data() + extent.inner,
                                                       planes.ownMoments ? 1 / static_cast<C>(extent.length) : 0,
                                                       pointer<C>(parameters.weight),
                                                       pointer<C>(parameters.bias),
                                                       static_cast<C>(parameters.scale)};
              passDownColumns(*this, dy.device(), extent, operation, true, true);
            });
  return true;
}

}  // namespace wick::gpu
