// The one pool of threads. How work is divided depends on its size and on `numThreads()` alone, never on which threads
// turn up, so results repeat to the bit.
#pragma once

#include <wick/tensor/runtime.h>

#include <algorithm>
#include <cstdint>

namespace wick {

/// Calls `run(context, part)` for every part. A caller that finds the pool busy runs them all itself.
void runParts(int parts, void (*run)(const void* context, int part), const void* context);

/// How many parts to cut `count` items into, if a part should have at least `grain`.
inline int partsFor(int64_t count, int64_t grain) {
  grain = std::max<int64_t>(grain, 1);
  return count / 2 < grain ? 1 : static_cast<int>(std::min<int64_t>(count / grain, numThreads()));
}

/// Calls `body(part, begin, end)` for `parts` even ranges that cover [0, count).
template <class Body>
void parallelParts(int parts, int64_t count, const Body& body) {
  if (parts == 1) return body(0, 0, count);
  const auto one = [&](int part) { body(part, count * part / parts, count * (part + 1) / parts); };
  const auto run = [](const void* context, int part) { (*static_cast<decltype(&one)>(context))(part); };
  runParts(parts, run, &one);
}

/// Calls `body(begin, end)` for ranges of at least `grain` items that cover [0, count).
template <class Body>
void parallelFor(int64_t count, int64_t grain, const Body& body) {
  if (count <= 0) return;
  parallelParts(partsFor(count, grain), count, [&](int /*part*/, int64_t begin, int64_t end) { body(begin, end); });
}

constexpr int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t roundUp(int64_t count, int64_t unit) { return ceilDiv(count, unit) * unit; }

/// Below this many elements of light work, handing a part to another core costs more than it saves.
constexpr int64_t kElementsPerPart = 16384;
/// Likewise for multiply-adds.
constexpr int64_t kMultiplyAddsPerPart = 1 << 18;

/// The grain for items that each cost `cost`, out of `perPart`.
constexpr int64_t grainFor(int64_t cost, int64_t perPart = kElementsPerPart) {
  return ceilDiv(perPart, std::max<int64_t>(cost, 1));
}

/// For `fork`: the first waits until the pool is idle, and the second frees it. A child has no workers left.
void lockPool();
void unlockPool(bool inChild);

}  // namespace wick
