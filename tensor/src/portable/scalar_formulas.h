// The formulas on plain numbers: every type on a GPU, and integers on the CPU.
#pragma once

#include "core/elements.h"
#include "core/formula.h"

#include <cfloat>
#include <cmath>

namespace wick::scalar {

using std::abs;
using std::cos;
using std::erfc;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::pow;
using std::sin;
using std::sqrt;
using std::tanh;

template <class V>
WICK_PORTABLE V select(bool condition, V a, V b) {
  return condition ? a : b;
}

template <class V>
WICK_PORTABLE bool isNaN(V x) {
  return x != x;
}

template <class V>
WICK_PORTABLE V expOfNegative(V x) {
  return exp(x);
}

template <class V, class Function>
WICK_PORTABLE V laneByLane(V x, Function function) {
  return function(x);
}

WICK_PORTABLE float flushDenormal(float x) { return abs(x) < FLT_MIN ? 0 : x; }
WICK_PORTABLE double flushDenormal(double x) { return abs(x) < DBL_MIN ? 0 : x; }

#define WICK_FORMULA WICK_PORTABLE
#include "portable/formulas-inl.h"
#undef WICK_FORMULA

}  // namespace wick::scalar
