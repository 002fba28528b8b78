#pragma once

#include <wick/detail/storage.h>

#include <mutex>

namespace wick {

/// Keeps freed blocks in lists by size, so that a step which repeats its shapes never asks the system for memory.
/// The block freed last is given out first, while it is still in the processor's cache. Allocators live for ever.
class CachingAllocator {
 public:
  /// The size class of what `allocateZeroPages` gives.
  static constexpr int kZeroPages = -1;

  CachingAllocator(Device device, size_t defaultLimit);
  virtual ~CachingAllocator() = default;

  /// A block with one reference, from the MemoryPool in scope if there is one. Empties the cache and tries once more
  /// before it throws.
  Storage* allocate(size_t bytes);
  /// On the host: zeros that are never cached, and take no memory until they are written to. See placeholders.h.
  Storage* allocateZeroPages(size_t bytes);
  void recycle(Storage* storage) noexcept;

  /// Sets the limit of every allocator, also of those to come.
  static void setLimit(size_t bytes);
  static void emptyAll();
  size_t liveBytes();
  size_t cachedBytes();

  /// For `fork`, which must not copy a lock that another thread holds.
  static void lockAll();
  static void unlockAll();

 protected:
  /// A header with `data` set, or null when there is no memory.
  virtual Storage* obtain(size_t bytes) = 0;
  virtual void release(Storage* storage) noexcept = 0;
  /// The end of the message that says so.
  virtual std::string describeFreeMemory() { return ""; }

 private:
  friend class detail::PooledBlocks;

  // Four classes for each doubling, so that at most a fifth of a block is unused.
  static constexpr int kClasses = 4 * 57 + 1;
  static size_t capacityOf(int sizeClass) { return size_t{4U + sizeClass % 4} << (sizeClass / 4 + 4); }

  struct FreeList {
    Storage* head = nullptr;
    uint64_t lastUse = 0;
  };

  /// A block from the cache or the system. `bytes` is for the message if there is none.
  Storage* take(int sizeClass, size_t bytes);
  /// The same for a pool. On the host its pages have been written to, so that using it causes no page fault.
  Storage* takeResident(int sizeClass);
  void releaseZeroPages(Storage* storage) noexcept;
  /// Releases blocks, from the lists that were used longest ago, until at most `bytes` are cached.
  void shrinkTo(size_t bytes) noexcept;

  Device device_;
  std::mutex mutex_;
  std::array<FreeList, kClasses> free_{};
  size_t limit_;
  size_t live_ = 0;
  size_t cached_ = 0;
  uint64_t clock_ = 0;
  CachingAllocator* next_ = nullptr;
};

CachingAllocator& hostAllocator();

/// An uninitialised array from the host's cache.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count) : storage_(hostAllocator().allocate(count * sizeof(T))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { storage_->allocator->recycle(storage_); }

  T* data() const { return static_cast<T*>(storage_->data); }
  T& operator[](int64_t i) const { return data()[i]; }

 private:
  Storage* storage_;
};

}  // namespace wick
