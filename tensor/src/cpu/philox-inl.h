// Dropout's random bits, with a step of the generator in each lane. Highway includes this file once for each
// instruction set, hence the toggling guard.
#if defined(WICK_PHILOX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WICK_PHILOX_INL_H
#undef WICK_PHILOX_INL_H
#else
#define WICK_PHILOX_INL_H
#endif

#include "core/backend.h"
#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {

using Words = hn::Vec<Tag<uint64_t>>;

HWY_INLINE Words words(uint64_t value) { return hn::Set(Tag<uint64_t>(), value); }

/// The full products of the lanes' lower halves.
HWY_INLINE Words multiplyLowerHalves(Words x, uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
  return words(uint64_t{static_cast<uint32_t>(hn::GetLane(x))} * factor);
#else
  return hn::MulEven(hn::BitCast(Tag<uint32_t>(), x), hn::Set(Tag<uint32_t>(), factor));
#endif
}

/// What `portable::Random` makes of `steps` steps from each lane's position on, as four bits a step that are 1 where
/// it keeps. The generator is that of `portable::philox`, with each word in the lower half of a lane.
HWY_INLINE Words keptBits(const RandomDraw& draw, Words positions, int steps) {
  const Words threshold = words(static_cast<uint64_t>(draw.a * 0x1p32));
  Words bits = words(0);
  for (int step = steps - 1; step >= 0; --step) {
    const Words position = hn::Add(positions, words(step));
    Words x[4] = {position, hn::ShiftRight<32>(position), words(0), words(0)};
    WICK_UNROLL for (uint64_t round = 0; round < 10; ++round) {
      const Words first = multiplyLowerHalves(x[0], 0xD2511F53);
      const Words second = multiplyLowerHalves(x[2], 0xCD9E8D57);
      x[0] = hn::Xor(hn::Xor(hn::ShiftRight<32>(second), x[1]), words(draw.seed + round * 0x9E3779B9));
      x[2] = hn::Xor(hn::Xor(hn::ShiftRight<32>(first), x[3]), words((draw.seed >> 32) + round * 0xBB67AE85));
      x[1] = second;
      x[3] = first;
    }
    WICK_UNROLL for (int i = 3; i >= 0; --i) {
      const Words difference = hn::Sub(hn::And(x[i], words(UINT32_MAX)), threshold);
      bits = hn::Or(hn::ShiftLeft<1>(bits), hn::ShiftRight<63>(difference));
    }
  }
  return bits;
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
