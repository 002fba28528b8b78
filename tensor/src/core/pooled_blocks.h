#pragma once

#include "core/allocator.h"

#include <wick/detail/memory_pool.h>

namespace wick {

/// What a MemoryPool holds. It lives on until the last of its blocks is freed.
class detail::PooledBlocks {
 public:
  explicit PooledBlocks(CachingAllocator& source) : source_(source) {}

  /// The pool that serves this thread in the place of `allocator`, or null.
  static PooledBlocks* inScopeFor(const CachingAllocator& allocator) {
    for (const MemoryPool::Scope* scope = innermost; scope != nullptr && scope->blocks_ != nullptr;
         scope = scope->outer_) {
      if (&scope->blocks_->source_ == &allocator) return scope->blocks_;
    }
    return nullptr;
  }

  Storage* take(int sizeClass);
  /// From any thread.
  void giveBack(Storage* storage) noexcept;
  void addSpares(int copies);
  size_t bytes() const { return bytes_; }
  /// Ends the owner's use, and deletes this once no block is held.
  void close() noexcept;

  static inline thread_local const MemoryPool::Scope* innermost = nullptr;

 private:
  struct SizeClass {
    Storage* free = nullptr;
    int32_t held = 0;
    int32_t added = 0;  ///< since `addSpares`
  };

  Storage* grow(int sizeClass);
  void shelve(Storage* storage) noexcept;
  void shelveReturned(Storage* replacement = nullptr) noexcept;
  void toSource(Storage* storage) noexcept;

  CachingAllocator& source_;
  std::array<SizeClass, CachingAllocator::kClasses> classes_{};
  size_t bytes_ = 0;
  bool grown_ = false;
  /// Blocks that were freed outside the scope. After `close` it is `&closed_`.
  std::atomic<Storage*> returned_ = nullptr;
  Storage closed_;
  /// `close` adds the blocks that are still held, and each takes 1 off, in either order.
  std::atomic<int64_t> orphans_ = 0;
};

}  // namespace wick
