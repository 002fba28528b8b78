// Winograd's transforms along one line of a tile. Highway includes this file once for each instruction set, hence the
// toggling guard.
#if defined(WICK_WINOGRAD_LINES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_WINOGRAD_LINES_INL_H
#undef WICK_WINOGRAD_LINES_INL_H
#else
#define WICK_WINOGRAD_LINES_INL_H
#endif

#include "cpu/vector-inl.h"
#include "cpu/winograd_tiles.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

// The points are 0, a, -a, b, -b and infinity. These two are exact in binary, and round less than 1 and 2 do.
constexpr double kA = 0.625;
constexpr double kB = 1.5;
constexpr double kAA = kA * kA;
constexpr double kBB = kB * kB;

/// factor * x + y.
template <class T>
HWY_INLINE Vector<T> scaleAdd(double factor, Vector<T> x, Vector<T> y) {
  return multiplyAdd(Vector<T>(static_cast<T>(factor)), x, y);
}

/// A point's row has the coefficients of the polynomial that is 0 at all other finite points.
struct WindowLine {
  static constexpr int kSide = kPointsOnSide;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    const V evenA = scaleAdd(-kBB, x[2], x[4]);
    const V oddA = scaleAdd(-kBB, x[1], x[3]);
    const V evenB = scaleAdd(-kAA, x[2], x[4]);
    const V oddB = scaleAdd(-kAA, x[1], x[3]);
    p[0] = scaleAdd(-kAA, scaleAdd(-kBB, x[0], x[2]), evenA);
    p[1] = scaleAdd(kA, oddA, evenA);
    p[2] = scaleAdd(-kA, oddA, evenA);
    p[3] = scaleAdd(kB, oddB, evenB);
    p[4] = scaleAdd(-kB, oddB, evenB);
    p[5] = scaleAdd(-kAA, oddA, scaleAdd(-kBB, x[3], x[5]));
  }

  template <class V>
  HWY_INLINE static void fromPoints(const V* p, V* x) {
    const V evenA = p[1] + p[2];
    const V oddA = V(kA) * (p[1] - p[2]);
    const V evenB = p[3] + p[4];
    const V oddB = V(kB) * (p[3] - p[4]);
    x[0] = V(kAA * kBB) * p[0];
    x[1] = scaleAdd(-kBB, scaleAdd(-kAA, p[5], oddA), V(-kAA) * oddB);
    x[2] = scaleAdd(-kBB, evenA + p[0], V(-kAA) * (evenB + p[0]));
    x[3] = scaleAdd(-kAA - kBB, p[5], oddA + oddB);
    x[4] = p[0] + evenA + evenB;
    x[5] = p[5];
  }
};

/// The values of the polynomial with the coefficients x.
template <int Side>
struct ResultLine {
  static constexpr int kSide = Side;

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    p[0] = x[0];
    WICK_UNROLL for (int pair = 0; pair < 2; ++pair) {
      const double point = pair == 0 ? kA : kB;
      V parts[2] = {x[0], x[1]};  // the even terms, and the odd ones over `point`
      WICK_UNROLL for (int i = 2; i < Side; ++i) parts[i % 2] = scaleAdd(power(point, i - i % 2), x[i], parts[i % 2]);
      p[2 * pair + 1] = scaleAdd(point, parts[1], parts[0]);
      p[2 * pair + 2] = scaleAdd(-point, parts[1], parts[0]);
    }
    p[5] = x[Side - 1];
  }

  template <class V>
  HWY_INLINE static void fromPoints(const V* p, V* x) {
    const V atA[2] = {p[1] + p[2], p[1] - p[2]};
    const V atB[2] = {p[3] + p[4], p[3] - p[4]};
    x[0] = p[0] + atA[0] + atB[0];
    WICK_UNROLL for (int i = 1; i < Side; ++i) {
      const V fromB = i == Side - 1 ? scaleAdd(power(kB, i), atB[i % 2], p[5]) : V(power(kB, i)) * atB[i % 2];
      x[i] = scaleAdd(power(kA, i), atA[i % 2], fromB);
    }
  }

  HWY_INLINE static double power(double x, int n) {
    return (n > 0 ? x : 1) * (n > 1 ? x : 1) * (n > 2 ? x : 1) * (n > 3 ? x : 1);
  }
};

/// Likewise, over the value of the WindowLine's polynomial at that point.
template <int Side>
struct FilterLine {
  static constexpr int kSide = Side;
  static constexpr double kAtA = 1 / (2 * kAA * (kAA - kBB));
  static constexpr double kAtB = 1 / (2 * kBB * (kBB - kAA));
  static constexpr double kFactors[kPointsOnSide] = {1 / (kAA * kBB), kAtA, kAtA, kAtB, kAtB, 1};

  template <class V>
  HWY_INLINE static void toPoints(const V* x, V* p) {
    ResultLine<Side>::toPoints(x, p);
    WICK_UNROLL for (int i = 0; i < kPointsOnSide; ++i) p[i] = p[i] * V(kFactors[i]);
  }

  template <class V>
  HWY_INLINE static void fromPoints(const V* p, V* x) {
    V scaled[kPointsOnSide];
    WICK_UNROLL for (int i = 0; i < kPointsOnSide; ++i) scaled[i] = p[i] * V(kFactors[i]);
    ResultLine<Side>::fromPoints(scaled, x);
  }
};

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
