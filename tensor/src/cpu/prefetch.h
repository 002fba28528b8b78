// Asking for memory before it is read, where the processor cannot guess it.
#pragma once

#include "core/thread_pool.h"

#include <span>

namespace wick {

constexpr int64_t kCacheLine = 64;
template <class T>
constexpr int64_t kLineElements = kCacheLine / sizeof(T);

template <class T>
[[gnu::always_inline]] inline void fetchIntoL2(const T* from, int64_t count) {
  for (int64_t i = 0; i < count; i += kLineElements<T>) __builtin_prefetch(from + i, 0, 2);
}

/// Spreads the fetching of a product's `upcoming` over its tiles.
template <class T>
struct Prefetcher {
  Prefetcher() = default;
  /// The tiles will have `tileRows` rows in all.
  Prefetcher(std::span<const T> now, std::span<const T> later, int64_t tileRows)
      : now(now), later(later), forRow(ceilDiv(std::ssize(now) + std::ssize(later), tileRows)) {}

  [[gnu::always_inline]] void fetchFor(int64_t rows) {
    if (now.empty()) std::swap(now, later);
    const int64_t count = std::min<int64_t>(std::ssize(now), forRow * rows);
    fetchIntoL2(now.data(), count);
    now = now.subspan(count);
  }

  std::span<const T> now;
  std::span<const T> later;
  int64_t forRow = 0;  ///< elements for each row of a tile
};

/// Likewise for the next panel of b, which lies in short pieces. A tile fetches several whole ones.
template <class T>
struct PiecePrefetcher {
  [[gnu::always_inline]] void fetchForTile() {
    for (const int64_t end = std::max<int64_t>(left - forTile, 0); left > end; --left, piece += stride)
      fetchIntoL2(piece, length);
  }

  const T* piece = nullptr;
  int64_t length = 0;
  int64_t stride = 0;
  int64_t left = 0;
  int64_t forTile = 0;
};

}  // namespace wick
