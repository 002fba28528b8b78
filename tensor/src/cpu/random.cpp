// Bernoulli's draws on vectors. They are the numbers of the portable kernel, which makes all other draws.
#include "cpu/cpu_backend.h"
#include "cpu/tuning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/random.cpp"
#include <hwy/foreach_target.h>

#include "cpu/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

template <class T>
void drawRunsAs(T* to, const RandomDraw& draw, int64_t begin, int64_t end) {
  constexpr int64_t kBitsInLane = 64;
  constexpr int64_t kSteps = kBitsInLane / 4;
  const Vector<T> kept(static_cast<T>(draw.b));
  const Vector<T> dropped(static_cast<T>(draw.b * 0));
  for (int64_t first = begin * kDrawnAtOnce; first < end * kDrawnAtOnce;) {
    uint64_t lanes[kLanes<uint64_t>];
    for (int64_t i = 0; i < kLanes<uint64_t>; ++i) lanes[i] = draw.position + first / 4 + i * kSteps;
    store(Vector<uint64_t>(keptBits(draw, load(lanes).raw, kSteps)), lanes);
    for (uint64_t bits : lanes) {
      WICK_UNROLL for (int64_t i = 0; i < kBitsInLane; i += kLanes<T>, bits >>= kLanes<T>)
          store(select(hn::LoadMaskBits(Tag<T>(), reinterpret_cast<uint8_t*>(&bits)), kept, dropped), to + first + i);
      first += kBitsInLane;
    }
  }
}

}  // namespace

/// The runs [begin, end), of kDrawnAtOnce elements each.
void drawRuns(const Tensor& to, const RandomDraw& draw, int64_t begin, int64_t end) {
  static_assert(kDrawnAtOnce % (64 * kLanes<uint64_t>) == 0);
  to.dtype() == DType::Float32 ? drawRunsAs(addressOf<float>(to), draw, begin, end)
                               : drawRunsAs(addressOf<double>(to), draw, begin, end);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(drawRuns);

void CpuBackend::random(const Tensor& to, const RandomDraw& draw) {
  const int64_t runs = draw.kind == RandomDraw::Kind::Bernoulli ? to.nElement() / kDrawnAtOnce : 0;
  if (runs == 0) return PortableBackend::random(to, draw);
  parallelFor(runs, grainFor(kDrawnAtOnce), [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(drawRuns)(to, draw, begin, end);
  });
  const int64_t done = runs * kDrawnAtOnce;
  RandomDraw rest = draw;
  rest.position += done / draw.perStep();
  PortableBackend::random(to.view({-1}).narrow(0, done, to.nElement() - done), rest);
}

}  // namespace wick
#endif
