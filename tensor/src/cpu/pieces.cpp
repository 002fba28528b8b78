#include "cpu/pieces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/pieces.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

template <class T>
void copyPieces(const Pieces<T> p) {
  for (int64_t at = 0; at < p.length; at += kLanes<T>) {
    const int64_t count = p.length - at;
    // A partial store is slow. Where one vector holds a piece, the next piece covers what a whole store adds.
    const bool covered = p.stride == p.length && p.length <= kLanes<T>;
    const int64_t whole = covered ? p.count - (kLanes<T> - 1) / p.length : 0;
    for (int64_t i = 0; i < p.count; ++i)
      store(load(p.spread + p.offsets[i] + at, count), p.together + i * p.stride + at, i < whole ? kLanes<T> : count);
  }
}

template <class T>
void addPieces(const Pieces<T> p) {
  for (int64_t at = 0; at < p.length; at += kLanes<T>) {
    const int64_t count = p.length - at;
    for (int64_t i = 0; i < p.count; ++i) {
      T* to = p.spread + p.offsets[i] + at;
      store(load(to, count) + load(p.together + i * p.stride + at, count), to, count);
    }
  }
}

}  // namespace

void moveFloats(const Pieces<float>& p, bool add) { add ? addPieces(p) : copyPieces(p); }
void moveDoubles(const Pieces<double>& p, bool add) { add ? addPieces(p) : copyPieces(p); }

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(moveFloats);
HWY_EXPORT(moveDoubles);

void gatherPieces(const Pieces<float>& pieces) { HWY_DYNAMIC_DISPATCH(moveFloats)(pieces, false); }
void gatherPieces(const Pieces<double>& pieces) { HWY_DYNAMIC_DISPATCH(moveDoubles)(pieces, false); }
void scatterAddPieces(const Pieces<float>& pieces) { HWY_DYNAMIC_DISPATCH(moveFloats)(pieces, true); }
void scatterAddPieces(const Pieces<double>& pieces) { HWY_DYNAMIC_DISPATCH(moveDoubles)(pieces, true); }

}  // namespace wick
#endif
