#pragma once

#include <wick/export.h>

#include <cstddef>

namespace wick::detail {

WICK_EXPORT void* allocateCached(size_t bytes);
WICK_EXPORT void freeCached(void* data) noexcept;

/// Lets a standard container take its memory from the tensors' cache.
template <class T>
struct CachedAllocator {
  using value_type = T;

  CachedAllocator() = default;
  template <class Other>
  CachedAllocator(const CachedAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocateCached(count * sizeof(T))); }  // NOLINT: any T will do
  void deallocate(T* data, size_t /*count*/) noexcept { freeCached(data); }
  friend bool operator==(CachedAllocator, CachedAllocator) = default;
};

}  // namespace wick::detail
