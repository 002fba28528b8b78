// Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(WICK_EPILOGUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_EPILOGUE_INL_H
#undef WICK_EPILOGUE_INL_H
#else
#define WICK_EPILOGUE_INL_H
#endif

#include "cpu/epilogue.h"
#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

template <class T>
HWY_INLINE Vector<T> clampKeepingNaN(Vector<T> x, Vector<T> low, Vector<T> high) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // These instructions give their second operand if either is NaN.
  return hn::Min(high.raw, hn::Max(low.raw, x.raw));
#else
  return select(x < low, low, select(x > high, high, x));
#endif
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
