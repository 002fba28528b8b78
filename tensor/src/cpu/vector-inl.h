// One vector register, with the operators and functions that formulas are written in. Highway includes this file once
// for each instruction set, hence the toggling guard.
#if defined(WICK_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_VECTOR_INL_H
#undef WICK_VECTOR_INL_H
#else
#define WICK_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <limits>

#undef WICK_UNROLL
#define WICK_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
template <class T>
constexpr int64_t kLanes = hn::MaxLanes(Tag<T>());

template <class T>
struct Vector {
  using Raw = hn::Vec<Tag<T>>;

  Vector() = default;
  HWY_INLINE Vector(Raw raw) : raw(raw) {}
  /// The same number in every lane.
  HWY_INLINE explicit Vector(T value) : raw(hn::Set(Tag<T>(), value)) {}

  Raw raw;
};

// clang-format off
template <class T> HWY_INLINE Vector<T> load(const T* from) { return hn::LoadU(Tag<T>(), from); }
template <class T> HWY_INLINE void store(Vector<T> x, T* to) { hn::StoreU(x.raw, Tag<T>(), to); }

template <class T> HWY_INLINE Vector<T> operator+(Vector<T> a, Vector<T> b) { return hn::Add(a.raw, b.raw); }
template <class T> HWY_INLINE Vector<T> operator-(Vector<T> a, Vector<T> b) { return hn::Sub(a.raw, b.raw); }
template <class T> HWY_INLINE Vector<T> operator*(Vector<T> a, Vector<T> b) { return hn::Mul(a.raw, b.raw); }
template <class T> HWY_INLINE Vector<T> operator-(Vector<T> a) { return hn::Neg(a.raw); }
template <class T> HWY_INLINE Mask<T> operator<(Vector<T> a, Vector<T> b) { return hn::Lt(a.raw, b.raw); }
template <class T> HWY_INLINE Mask<T> operator>(Vector<T> a, Vector<T> b) { return hn::Gt(a.raw, b.raw); }
template <class T> HWY_INLINE Mask<T> operator==(Vector<T> a, Vector<T> b) { return hn::Eq(a.raw, b.raw); }

template <class T> HWY_INLINE Mask<T> isNaN(Vector<T> x) { return hn::IsNaN(x.raw); }
template <class T> HWY_INLINE Mask<T> firstLanes(int64_t count) { return hn::FirstN(Tag<T>(), count); }
template <class T> HWY_INLINE Vector<T> abs(Vector<T> x) { return hn::Abs(x.raw); }
template <class T> HWY_INLINE Vector<T> sqrt(Vector<T> x) { return hn::Sqrt(x.raw); }
template <class T> HWY_INLINE T sumOfLanes(Vector<T> x) { return hn::GetLane(hn::SumOfLanes(Tag<T>(), x.raw)); }
// clang-format on

template <class T>
HWY_INLINE Vector<T> operator/(Vector<T> a, Vector<T> b) {
#if HWY_TARGET == HWY_EMU128
  // Highway's portable Div gives 0 where the divisor is 0.
  T lanes[kLanes<T>];
  T divisors[kLanes<T>];
  store(a, lanes);
  store(b, divisors);
  for (int64_t i = 0; i < kLanes<T>; ++i) lanes[i] /= divisors[i];
  return load(lanes);
#else
  return hn::Div(a.raw, b.raw);
#endif
}

template <class T>
HWY_INLINE Vector<T> select(Mask<T> condition, Vector<T> a, Vector<T> b) {
  return hn::IfThenElse(condition, a.raw, b.raw);
}

template <class T>
HWY_INLINE Vector<T> multiplyAdd(Vector<T> a, Vector<T> b, Vector<T> c) {
  return hn::MulAdd(a.raw, b.raw, c.raw);
}

/// Reads at most `count` elements, which is at least 1. The other lanes are 0.
template <class T>
HWY_INLINE Vector<T> load(const T* from, int64_t count) {
  if (HWY_LIKELY(count >= kLanes<T>)) return load(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::MaskedLoad(firstLanes<T>(count), Tag<T>(), from);
#else
  T lanes[kLanes<T>] = {};
  for (int64_t i = 0; i < count; ++i) lanes[i] = from[i];
  return load(lanes);
#endif
}

/// Writes at most `count` elements, which is at least 1.
template <class T>
HWY_INLINE void store(Vector<T> x, T* to, int64_t count) {
  if (HWY_LIKELY(count >= kLanes<T>)) return store(x, to);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  hn::BlendedStore(x.raw, firstLanes<T>(count), Tag<T>(), to);
#else
  T lanes[kLanes<T>];
  store(x, lanes);
  for (int64_t i = 0; i < count; ++i) to[i] = lanes[i];
#endif
}

template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

template <class T>
HWY_INLINE Vector<T> flushDenormal(Vector<T> x) {
  return select(abs(x) < Vector<T>(std::numeric_limits<T>::min()), Vector<T>(0), x);
}

// Highway's functions are right only inside their ranges, and lose NaN. These see to the rest.

/// exp(x) = power * (1 + rest), for x from -87.4 to 88. NaN comes through `rest`.
struct ExpParts {
  using V = Vector<float>;

  HWY_INLINE explicit ExpParts(V x) {
    // Adding 1.5 * 2²³ rounds to a whole number, which is then in the low bits, here with the exponent's bias.
    const V rounder(12582912.0F + 127);
    const V shifted = multiplyAdd(x, V(1.44269504F), rounder);
    const V n = shifted - rounder;
    power = hn::BitCast(Tag<float>(), hn::ShiftLeft<23>(hn::BitCast(Tag<uint32_t>(), shifted.raw)));
    // ln 2 is split, so that its first product with n is exact. |r| <= ln 2 / 2, where the series is within 6e-9.
    const V r = multiplyAdd(n, V(2.12194440e-4F), multiplyAdd(n, V(-0.693359375F), x));
    V series = multiplyAdd(r, V(1.0F / 5040), V(1.0F / 720));
    WICK_UNROLL for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F}) series =
        multiplyAdd(series, r, V(term));
    rest = multiplyAdd(series, r * r, r);
  }

  V power;
  V rest;
};

constexpr float kLogOfSmallestFloat = -87.3365F;

/// What would be denormal is 0: computing it is a hundred times slower.
template <class T>
HWY_INLINE Vector<T> exp(Vector<T> x) {
  using V = Vector<T>;
  if constexpr (sizeof(T) == 4) {
    // The largest results need a power of 2¹²⁸, which is no float. They are taken as e times exp(x - 1).
    const Mask<T> large = x > V(87);
    const Mask<T> small = x < V(kLogOfSmallestFloat);
    const ExpParts parts(select(large, select(x > V(89), V(88), x - V(1)), select(small, V(0), x)));
    return multiplyAdd(parts.power, parts.rest, parts.power) * select(large, V(2.71828183F), select(small, V(0), V(1)));
  }
  const Mask<T> above = x > V(static_cast<T>(709.782712893384));
  const Mask<T> inside = hn::AndNot(above, x > V(-708.396));
  const V outside = select(isNaN(x), x, select(above, V(kInfinity<T>), V(0)));
  return select(inside, V(hn::Exp(Tag<T>(), select(inside, x, V(0)).raw)), outside);
}

/// For x <= 0, and NaN. It cannot overflow, which saves a third of the work.
template <class T>
HWY_INLINE Vector<T> expOfNegative(Vector<T> x) {
  if constexpr (sizeof(T) == 4) {
    const Mask<T> small = x < Vector<T>(kLogOfSmallestFloat);
    const ExpParts parts(hn::IfThenZeroElse(small, x.raw));
    return hn::IfThenZeroElse(small, multiplyAdd(parts.power, parts.rest, parts.power).raw);
  }
  return exp(x);
}

/// For x <= 0, and NaN.
template <class T>
HWY_INLINE Vector<T> expm1(Vector<T> x) {
  using V = Vector<T>;
  const V lowest(-40);  // the result rounds to -1 in both types
  if constexpr (sizeof(T) == 4) {
    const ExpParts parts(select(x < lowest, lowest, select(x > V(0), V(0), x)));
    return multiplyAdd(parts.power, parts.rest, parts.power - V(1));
  }
  const V inside = select(x < V(0), select(x > lowest, x, lowest), V(0));
  return select(isNaN(x), x, V(hn::Expm1(Tag<T>(), inside.raw)));
}

template <class T>
HWY_INLINE Vector<T> tanh(Vector<T> x) {
  using V = Vector<T>;
  const V less = expm1(V(-2) * abs(x));
  return hn::CopySign((less / (less + V(2))).raw, x.raw);
}

template <class T>
HWY_INLINE Vector<T> log(Vector<T> x) {
  using V = Vector<T>;
  const Mask<T> inside = hn::And(x > V(0), x < V(kInfinity<T>));
  const V outside = select(x == V(0), V(-kInfinity<T>), select(x < V(0), V(std::numeric_limits<T>::quiet_NaN()), x));
  return select(inside, V(hn::Log(Tag<T>(), select(inside, x, V(1)).raw)), outside);
}

/// For x from 0 to 1, and NaN.
template <class T>
HWY_INLINE Vector<T> log1p(Vector<T> x) {
  return select(isNaN(x), x, Vector<T>(hn::Log1p(Tag<T>(), select(isNaN(x), Vector<T>(0), x).raw)));
}

/// For functions that no Float32 training step waits on.
template <class T, class Function>
HWY_INLINE Vector<T> laneByLane(Vector<T> x, Function function) {
  T lanes[kLanes<T>];
  store(x, lanes);
  for (T& lane : lanes) lane = function(lane);
  return load(lanes);
}

/// In Float32, formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
template <class T>
HWY_INLINE Vector<T> erfc(Vector<T> x) {
  using V = Vector<T>;
  if constexpr (sizeof(T) == 8) return laneByLane(x, [](T lane) { return std::erfc(lane); });
  const V t = V(1) / (V(1) + V(0.3275911) * abs(x));
  const V series =
      V(0.254829592) + t * (V(-0.284496736) + t * (V(1.421413741) + t * (V(-1.453152027) + t * V(1.061405429))));
  const V tail = t * series * expOfNegative(-x * x);
  return select(x < V(0), V(2) - tail, tail);
}

/// The exponent is the same in every lane.
template <class T>
HWY_INLINE Vector<T> pow(Vector<T> x, Vector<T> exponent) {
  return laneByLane(x, [power = hn::GetLane(exponent.raw)](T lane) { return std::pow(lane, power); });
}

template <class T>
HWY_INLINE Vector<T> sin(Vector<T> x) {
  return laneByLane(x, [](T lane) { return std::sin(lane); });
}

template <class T>
HWY_INLINE Vector<T> cos(Vector<T> x) {
  return laneByLane(x, [](T lane) { return std::cos(lane); });
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
