// The sums of batch normalisation in one pass, and layer normalisation a row at a time while the row is in L1.
#include "cpu/cpu_backend.h"
#include "cpu/tuning.h"

#include <wick/tensor/factories.h>

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/normalization.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// Two sums for each column.
template <class T>
class ColumnSums {
 public:
  explicit ColumnSums(int64_t columns, double* totals, T* block) : columns_(columns), totals_(totals), block_(block) {
    std::fill_n(totals, 2 * columns, 0.0);
    std::fill_n(block, 2 * columns, T(0));
  }

  HWY_INLINE void add(int64_t column, Vector<T> first, Vector<T> second) const {
    const int64_t count = columns_ - column;
    store(load(block_ + column, count) + first, block_ + column, count);
    store(load(block_ + columns_ + column, count) + second, block_ + columns_ + column, count);
  }

  void endBlock() const {
    for (int64_t i = 0; i < 2 * columns_; ++i) totals_[i] += std::exchange(block_[i], T(0));
  }

 private:
  int64_t columns_;
  double* totals_;
  T* block_;
};

enum class PlaneSum { Moments, Gradient, RectifiedGradient, GradientOfClampedSum };

template <PlaneSum Kind, class T>
void sumPlanesWith(const PlaneTerms& terms, int64_t begin, int64_t end, double* totals, T* block) {
  using V = Vector<T>;
  const int64_t planes = terms.center.nElement();
  const ColumnSums<T> sums(planes, totals, block);
  const T* x = addressOf<T>(terms.x);
  const T* y = addressOf<T>(terms.y);
  const T* clamped = addressOf<T>(terms.clamped);
  T* passed = addressOf<T>(terms.passed);
  const V low(static_cast<T>(terms.low));
  const V high(static_cast<T>(terms.high));
  for (int64_t first = begin; first < end; first += kPlaneRowsAtOnce) {
    const int64_t stop = std::min(first + kPlaneRowsAtOnce, end) * planes;
    for (int64_t plane = 0; plane < planes; plane += kLanes<T>) {
      const int64_t count = planes - plane;
      const V center = load(addressOf<T>(terms.center) + plane, count);
      const V scale = Kind == PlaneSum::RectifiedGradient ? load(addressOf<T>(terms.scale) + plane, count) : V(0);
      const V shift = Kind == PlaneSum::RectifiedGradient ? load(addressOf<T>(terms.shift) + plane, count) : V(0);
      V plain(0);
      V product(0);
      for (int64_t at = first * planes + plane; at < stop; at += planes) {
        // The walk down a few rows hides from the processor that the memory is read in order.
        __builtin_prefetch(x + at + kPlaneRowsAtOnce * planes, 0, 2);
        if (Kind != PlaneSum::Moments) __builtin_prefetch(y + at + kPlaneRowsAtOnce * planes, 0, 2);
        const V deviation = load(x + at, count) - center;
        V term = Kind == PlaneSum::Moments ? deviation : load(y + at, count);
        if constexpr (Kind == PlaneSum::RectifiedGradient || Kind == PlaneSum::GradientOfClampedSum) {
          const V result = Kind == PlaneSum::RectifiedGradient ? deviation * scale + shift : load(clamped + at, count);
          term = select(result > low, select(result < high, term, V(0)), V(0));
        }
        if constexpr (Kind == PlaneSum::GradientOfClampedSum) store(term, passed + at, count);
        plain = plain + term;
        product = multiplyAdd(term, deviation, product);
      }
      sums.add(plane, plain, product);
    }
    if ((first - begin + kPlaneRowsAtOnce) % kRowsPerBlock == 0) sums.endBlock();
  }
  sums.endBlock();
}

template <class T>
void sumPlanesOf(const PlaneTerms& terms, int64_t begin, int64_t end, double* totals, void* block) {
  const auto sum = terms.clamped.defined() ? sumPlanesWith<PlaneSum::GradientOfClampedSum, T>
                   : terms.scale.defined() ? sumPlanesWith<PlaneSum::RectifiedGradient, T>
                   : terms.y.defined()     ? sumPlanesWith<PlaneSum::Gradient, T>
                                           : sumPlanesWith<PlaneSum::Moments, T>;
  sum(terms, begin, end, totals, static_cast<T*>(block));
}

/// The lanes past the row's end are 0.
template <class T>
HWY_INLINE Vector<T> deviationsOf(const T* x, int64_t count, Vector<T> mean) {
  return count >= kLanes<T> ? load(x) - mean : select(firstLanes<T>(count), load(x, count) - mean, Vector<T>(0));
}

template <class T>
HWY_INLINE Vector<T> loadOr(const T* from, int64_t i, int64_t length, T otherwise) {
  return from != nullptr ? load(from + i, length - i) : Vector<T>(otherwise);
}

template <class T>
void normalizeRowsOf(const Tensor& output, const RowNormalization& rows, const Tensor& biases, int64_t begin,
                     int64_t end) {
  using V = Vector<T>;
  const int64_t length = rows.x.size(1);
  const T share = 1 / static_cast<T>(length);
  const T* weight = addressOf<T>(rows.weight);
  const T* bias = addressOf<T>(biases);
  T* means = addressOf<T>(rows.mean);
  T* variances = addressOf<T>(rows.variance);
  for (int64_t first = begin; first < end; first += kNormalizedRowsAtOnce) {
    const int64_t stop = std::min(first + kNormalizedRowsAtOnce, end);
    const T* x = addressOf<T>(rows.x);
    for (int64_t row = first; means != nullptr && row < stop; ++row) {
      V sum(0);
      for (int64_t i = 0; i < length; i += kLanes<T>) sum = sum + load(x + row * length + i, length - i);
      means[row] = sumOfLanes(sum) * share;
    }
    for (int64_t row = first; row < stop; ++row) {
      const V mean(means != nullptr ? means[row] : 0);
      V sum(0);
      for (int64_t i = 0; i < length; i += kLanes<T>) {
        const V deviation = deviationsOf(x + row * length + i, length - i, mean);
        sum = multiplyAdd(deviation, deviation, sum);
      }
      variances[row] = sumOfLanes(sum) * share;
    }
    for (int64_t row = first; row < stop; ++row) {
      const V mean(means != nullptr ? means[row] : 0);
      const V inverse(1 / std::sqrt(variances[row] + static_cast<T>(rows.eps)));
      T* y = addressOf<T>(output) + row * length;
      for (int64_t i = 0; i < length; i += kLanes<T>) {
        const V normalized = (load(x + row * length + i, length - i) - mean) * inverse;
        store(multiplyAdd(normalized, loadOr<T>(weight, i, length, 1), loadOr<T>(bias, i, length, 0)), y + i,
              length - i);
      }
    }
  }
}

template <class T>
void normalizeRowsBackwardOf(const Tensor& gradInput, const Tensor& gradOutput, const RowNormalization& rows,
                             int64_t begin, int64_t end, double* totals, void* block) {
  using V = Vector<T>;
  const int64_t length = rows.x.size(1);
  const T share = 1 / static_cast<T>(length);
  const T* weight = addressOf<T>(rows.weight);
  const T* means = addressOf<T>(rows.mean);
  const ColumnSums<T> sums(length, totals, static_cast<T*>(block));
  for (int64_t row = begin; row < end; ++row) {
    const T* x = addressOf<T>(rows.x) + row * length;
    const T* dy = addressOf<T>(gradOutput) + row * length;
    T* dx = addressOf<T>(gradInput) + row * length;
    const V mean(means != nullptr ? means[row] : 0);
    const V inverse(1 / std::sqrt(addressOf<T>(rows.variance)[row] + static_cast<T>(rows.eps)));
    V plain(0);
    V along(0);
    for (int64_t i = 0; i < length; i += kLanes<T>) {
      const V gradient = load(dy + i, length - i);
      const V product = gradient * deviationsOf(x + i, length - i, mean) * inverse;
      const V gain = loadOr<T>(weight, i, length, 1);
      sums.add(i, product, gradient);
      plain = multiplyAdd(gradient, gain, plain);
      along = multiplyAdd(product, gain, along);
    }
    const V constant(means != nullptr ? sumOfLanes(plain) * share : 0);
    const V slope = V(sumOfLanes(along) * share) * inverse;
    for (int64_t i = 0; i < length; i += kLanes<T>) {
      const V gradient = load(dy + i, length - i) * loadOr<T>(weight, i, length, 1);
      store((gradient - constant - (load(x + i, length - i) - mean) * slope) * inverse, dx + i, length - i);
    }
    if ((row + 1 - begin) % kRowsPerBlock == 0) sums.endBlock();
  }
  sums.endBlock();
}

}  // namespace

void sumPlanesPart(const PlaneTerms& terms, int64_t begin, int64_t end, double* totals, void* block) {
  (terms.x.dtype() == DType::Float32 ? sumPlanesOf<float> : sumPlanesOf<double>)(terms, begin, end, totals, block);
}

void normalizePart(const Tensor& y, const RowNormalization& rows, const Tensor& bias, int64_t begin, int64_t end) {
  (y.dtype() == DType::Float32 ? normalizeRowsOf<float> : normalizeRowsOf<double>)(y, rows, bias, begin, end);
}

void normalizePartBackward(const Tensor& dx, const Tensor& dy, const RowNormalization& rows, int64_t begin, int64_t end,
                           double* totals, void* block) {
  (dx.dtype() == DType::Float32 ? normalizeRowsBackwardOf<float> : normalizeRowsBackwardOf<double>)(dx, dy, rows, begin,
                                                                                                    end, totals, block);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

namespace {

HWY_EXPORT(sumPlanesPart);
HWY_EXPORT(normalizePart);
HWY_EXPORT(normalizePartBackward);

/// Shares `rows` out. `body(begin, end, totals, block)` gets room for two sums of each column, twice.
template <class Body>
void sumInParts(const Tensor& sums, int64_t rows, const Body& body) {
  const int64_t count = sums.nElement();
  const int parts = partsFor(rows, grainFor(count / 2));
  const int64_t room = roundUp(count, 16);  // so that no two threads write to one cache line
  const Tensor work = empty({parts, 2 * room}, DType::Float64);
  parallelParts(parts, rows, [&](int part, int64_t begin, int64_t end) {
    double* totals = addressOf<double>(work) + 2 * room * part;
    body(begin, end, totals, totals + room);
  });
  double* totals = addressOf<double>(work);
  for (int part = 1; part < parts; ++part) {
    for (int64_t i = 0; i < count; ++i) totals[i] += totals[2 * room * part + i];
  }
  sums.view({count}).copy(work[0].narrow(0, 0, count));
}

}  // namespace

bool CpuBackend::sumPlanes(const Tensor& sums, const PlaneTerms& terms) {
  sumInParts(sums, terms.x.nElement() / sums.size(1), [&](int64_t begin, int64_t end, double* totals, void* block) {
    HWY_DYNAMIC_DISPATCH(sumPlanesPart)(terms, begin, end, totals, block);
  });
  return true;
}

bool CpuBackend::normalizeRows(const Tensor& y, const RowNormalization& rows, const Tensor& bias) {
  if (y.size(1) > kLongestFusedRow) return false;
  parallelFor(y.size(0), grainFor(y.size(1)), [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(normalizePart)(y, rows, bias, begin, end);
  });
  return true;
}

bool CpuBackend::normalizeRowsBackward(const Tensor& dx, const Tensor& sums, const Tensor& dy,
                                       const RowNormalization& rows) {
  if (dx.size(1) > kLongestFusedRow) return false;
  sumInParts(sums, dx.size(0), [&](int64_t begin, int64_t end, double* totals, void* block) {
    HWY_DYNAMIC_DISPATCH(normalizePartBackward)(dx, dy, rows, begin, end, totals, block);
  });
  return true;
}

}  // namespace wick
#endif
