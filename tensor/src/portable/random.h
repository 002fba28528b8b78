#pragma once

#include "core/backend.h"

#include <cmath>

namespace wick::portable {

struct RandomWords {
  uint32_t word[4];

  WICK_PORTABLE uint64_t pair(int i) const { return uint64_t{word[2 * i + 1]} << 32 | word[2 * i]; }
  /// In [0, 1), with 53 bits.
  WICK_PORTABLE double unit(int i) const { return static_cast<double>(pair(i) >> 11) * 0x1p-53; }
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
WICK_PORTABLE RandomWords philox(uint64_t seed, uint64_t position) {
  RandomWords x{{static_cast<uint32_t>(position), static_cast<uint32_t>(position >> 32), 0, 0}};
  auto key0 = static_cast<uint32_t>(seed);
  auto key1 = static_cast<uint32_t>(seed >> 32);
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * x.word[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * x.word[2];
    x = {{static_cast<uint32_t>(second >> 32) ^ x.word[1] ^ key0, static_cast<uint32_t>(second),
          static_cast<uint32_t>(first >> 32) ^ x.word[3] ^ key1, static_cast<uint32_t>(first)}};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return x;
}

/// Makes the elements of one step of the generator.
template <class T>
struct Random {
  T* to;
  int64_t count;
  RandomDraw draw;

  WICK_PORTABLE void operator()(int64_t step) const {
    const RandomWords bits = philox(draw.currentSeed(), draw.currentPosition() + step);
    const int64_t first = step * draw.perStep();
    if (draw.kind == RandomDraw::Kind::Bernoulli) {
      const auto threshold = static_cast<int64_t>(draw.a * 0x1p32);
      for (int i = 0; i < 4; ++i) put(first + i, draw.b * (bits.word[i] < threshold));
    } else if (draw.kind == RandomDraw::Kind::Uniform) {
      for (int i = 0; i < 2; ++i) {
        // A float gets only the bits that it can hold, so that rounding never reaches 1.
        const double unit = sizeof(T) == 4 ? static_cast<double>(bits.pair(i) >> 40) * 0x1p-24 : bits.unit(i);
        put(first + i, draw.a + (draw.b - draw.a) * unit);
      }
    } else {
      const double radius = draw.b * std::sqrt(-2 * std::log(1 - bits.unit(0)));
      const double angle = 6.283185307179586 * bits.unit(1);
      put(first, draw.a + radius * std::cos(angle));
      put(first + 1, draw.a + radius * std::sin(angle));
    }
  }

  WICK_PORTABLE void put(int64_t i, double value) const {
    if (i < count) to[i] = static_cast<T>(value);
  }
};

template <class T>
struct SearchShares {
  int64_t* places;
  const T* cumulative;
  const T* fractions;
  int64_t length;
  int64_t perRow;

  WICK_PORTABLE void operator()(int64_t i) const {
    const T* row = cumulative + quotient(i, perRow) * length;
    const T total = row[length - 1];
    const T share = fractions[i] * total;
    int64_t low = 0;
    for (int64_t high = length - 1; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (row[middle] > share || row[middle] == total) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    places[i] = low;
  }
};

}  // namespace wick::portable
