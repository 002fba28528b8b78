// Softmax and its gradient, a row at a time while the row is in the cache.
#include "cpu/cpu_backend.h"
#include "cpu/transpose.h"
#include "cpu/tuning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/softmax.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE Vector<T> loadOrMinusInfinity(const T* from, int64_t count) {
  return count >= kLanes<T> ? load(from) : select(firstLanes<T>(count), load(from, count), Vector<T>(-kInfinity<T>));
}

template <class T>
void softmaxRow(T* y, const T* x, int64_t length, bool logarithm) {
  using V = Vector<T>;
  V largest(-kInfinity<T>);
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    const V value = loadOrMinusInfinity(x + i, length - i);
    largest = select(value > largest, value, largest);  // a NaN is passed over here, and spoils the sum below
  }
  largest = hn::MaxOfLanes(Tag<T>(), largest.raw);

  V sum(0);
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    const V power = expOfNegative(loadOrMinusInfinity(x + i, length - i) - largest);
    if (!logarithm) store(power, y + i, length - i);
    sum = sum + power;
  }
  const V factor(logarithm ? std::log(sumOfLanes(sum)) : 1 / sumOfLanes(sum));
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    const int64_t count = length - i;
    store(logarithm ? load(x + i, count) - largest - factor : load(y + i, count) * factor, y + i, count);
  }
}

/// A vector's worth of short rows at once, with a lane for each: a row by itself would wait for its sums across lanes.
template <class T>
void softmaxShortRows(T* y, const T* x, int64_t length, bool logarithm) {
  using V = Vector<T>;
  HWY_ALIGN T columns[kLongestShortRow * kLanes<T>];
  const int64_t count = length * kLanes<T>;
  transpose(Transposition<T>{kLanes<T>, length, x, length, columns, kLanes<T>});
  V largest(-kInfinity<T>);
  for (int64_t i = 0; i < count; i += kLanes<T>)
    largest = select(load(columns + i) > largest, load(columns + i), largest);
  V sum(0);
  for (int64_t i = 0; i < count; i += kLanes<T>) {
    const V shifted = load(columns + i) - largest;
    const V power = expOfNegative(shifted);
    store(logarithm ? shifted : power, columns + i);
    sum = sum + power;
  }
  const V factor = logarithm ? log(sum) : V(1) / sum;
  for (int64_t i = 0; i < count; i += kLanes<T>)
    store(logarithm ? load(columns + i) - factor : load(columns + i) * factor, columns + i);
  transpose(Transposition<T>{length, kLanes<T>, columns, kLanes<T>, y, length});
}

template <class T>
void softmaxBackwardRow(T* dx, const T* dy, const T* y, int64_t length, bool logarithm) {
  using V = Vector<T>;
  V sum(0);
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    sum = multiplyAdd(load(dy + i, length - i), logarithm ? V(1) : load(y + i, length - i), sum);
  }
  sum = V(sumOfLanes(sum));
  for (int64_t i = 0; i < length; i += kLanes<T>) {
    const V gradient = load(dy + i, length - i);
    const V output = load(y + i, length - i);
    store(logarithm ? gradient - exp(output) * sum : output * (gradient - sum), dx + i, length - i);
  }
}

template <class T>
void softmaxRowsOf(const Tensor& to, const Tensor& from, const Tensor& output, int64_t begin, int64_t end,
                   bool logarithm) {
  const int64_t length = to.size(-1);
  for (; !output.defined() && length <= kLongestShortRow && begin + kLanes<T> <= end; begin += kLanes<T>) {
    softmaxShortRows(addressOf<T>(to) + begin * length, addressOf<T>(from) + begin * length, length, logarithm);
  }
  for (int64_t at = begin * length; at < end * length; at += length) {
    if (output.defined()) {
      softmaxBackwardRow(addressOf<T>(to) + at, addressOf<T>(from) + at, addressOf<T>(output) + at, length, logarithm);
    } else {
      softmaxRow(addressOf<T>(to) + at, addressOf<T>(from) + at, length, logarithm);
    }
  }
}

}  // namespace

/// With an `output`, `from` is its gradient and the pass is backward.
void softmaxRows(const Tensor& to, const Tensor& from, const Tensor& output, int64_t begin, int64_t end,
                 bool logarithm) {
  (to.dtype() == DType::Float32 ? softmaxRowsOf<float> : softmaxRowsOf<double>)(to, from, output, begin, end,
                                                                                logarithm);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {
namespace {

HWY_EXPORT(softmaxRows);

bool runRows(const Tensor& to, const Tensor& from, const Tensor& output, bool logarithm) {
  constexpr int64_t kCostOfARow = 64;
  const int64_t length = to.size(-1);
  if (length > kLongestFusedRow) return false;
  parallelFor(to.nElement() / length, grainFor(kCostOfARow + length), [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(softmaxRows)(to, from, output, begin, end, logarithm);
  });
  return true;
}

}  // namespace

bool CpuBackend::softmax(const Tensor& to, const Tensor& from, bool logarithm) {
  return runRows(to, from, Tensor(), logarithm);
}

bool CpuBackend::softmaxBackward(const Tensor& to, const Tensor& gradOutput, const Tensor& output, bool logarithm) {
  return runRows(to, gradOutput, output, logarithm);
}

}  // namespace wick
#endif
