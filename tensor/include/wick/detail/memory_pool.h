#pragma once

#include <wick/tensor/device.h>

#include <cstddef>

namespace wick::detail {

class PooledBlocks;
struct Storage;

/// Memory for one repeated piece of work. While a `Scope` is open, what its thread allocates on the pool's device comes
/// from the pool, and goes back to it whenever and wherever it is freed. The pool takes what it lacks from the device's
/// allocator and gives nothing back while it lives, so nobody else ever gets one of its addresses. Only growing takes a
/// lock. One thread at a time may have it in scope.
class WICK_EXPORT MemoryPool {
 public:
  explicit MemoryPool(Device device = Device::cpu());
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  /// Blocks that are still held stay valid.
  ~MemoryPool();

  /// Whether this block, which someone holds, is one of its own.
  bool owns(const Storage& storage) const;
  /// Of all its blocks, free or not.
  size_t bytes() const;
  /// If it has grown since the last call: adds `copies` free blocks for each new one that is still held.
  void addSpares(int copies);

  class WICK_EXPORT Scope {
   public:
    /// With null, no pool serves this thread until the scope ends.
    explicit Scope(MemoryPool* pool);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend class PooledBlocks;

    PooledBlocks* blocks_;
    const Scope* outer_;
  };

 private:
  PooledBlocks* blocks_;
};

}  // namespace wick::detail
