#include "core/backend.h"
#include "core/pooled_blocks.h"

#include <utility>

namespace wick::detail {

Storage* PooledBlocks::take(int sizeClass) {
  SizeClass& own = classes_[sizeClass];
  if (returned_.load(std::memory_order_relaxed) != nullptr) shelveReturned();
  Storage* storage = own.free;
  if (storage != nullptr) {
    own.free = storage->nextFree;
  } else {
    storage = grow(sizeClass);
    ++own.added;
    grown_ = true;
  }
  ++own.held;
  storage->pool = this;
  return storage;
}

Storage* PooledBlocks::grow(int sizeClass) {
  Storage* storage = source_.takeResident(sizeClass);
  bytes_ += CachingAllocator::capacityOf(sizeClass);
  return storage;
}

void PooledBlocks::shelve(Storage* storage) noexcept {
  SizeClass& own = classes_[storage->sizeClass];
  storage->nextFree = std::exchange(own.free, storage);
  --own.held;
}

void PooledBlocks::shelveReturned(Storage* replacement) noexcept {
  Storage* next = returned_.exchange(replacement, std::memory_order_acq_rel);
  while (next != nullptr) shelve(std::exchange(next, next->nextFree));
}

void PooledBlocks::toSource(Storage* storage) noexcept {
  storage->pool = nullptr;
  source_.recycle(storage);
}

void PooledBlocks::giveBack(Storage* storage) noexcept {
  if (innermost != nullptr && innermost->blocks_ == this) return shelve(storage);
  Storage* head = returned_.load(std::memory_order_acquire);
  while (head != &closed_) {
    storage->nextFree = head;
    if (returned_.compare_exchange_weak(head, storage, std::memory_order_acq_rel, std::memory_order_acquire)) return;
  }
  toSource(storage);
  if (orphans_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

void PooledBlocks::addSpares(int copies) {
  if (!std::exchange(grown_, false)) return;
  shelveReturned();
  for (int sizeClass = 0; sizeClass < CachingAllocator::kClasses; ++sizeClass) {
    SizeClass& own = classes_[sizeClass];
    for (int64_t i = int64_t{std::min(std::exchange(own.added, 0), own.held)} * copies; i > 0; --i) {
      Storage* storage = grow(sizeClass);
      storage->nextFree = std::exchange(own.free, storage);
    }
  }
}

void PooledBlocks::close() noexcept {
  shelveReturned(&closed_);
  int64_t held = 0;
  for (SizeClass& own : classes_) {
    while (own.free != nullptr) toSource(std::exchange(own.free, own.free->nextFree));
    held += own.held;
  }
  if (orphans_.fetch_add(held, std::memory_order_acq_rel) == -held) delete this;
}

MemoryPool::MemoryPool(Device device) : blocks_(new PooledBlocks(backendFor(device).allocator())) {}
MemoryPool::~MemoryPool() { blocks_->close(); }
bool MemoryPool::owns(const Storage& storage) const { return storage.pool == blocks_; }
size_t MemoryPool::bytes() const { return blocks_->bytes(); }
void MemoryPool::addSpares(int copies) { blocks_->addSpares(copies); }

MemoryPool::Scope::Scope(MemoryPool* pool)
    : blocks_(pool != nullptr ? pool->blocks_ : nullptr), outer_(std::exchange(PooledBlocks::innermost, this)) {}

MemoryPool::Scope::~Scope() { PooledBlocks::innermost = outer_; }

}  // namespace wick::detail
