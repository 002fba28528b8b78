#include "core/allocator.h"

#include "core/pooled_blocks.h"

#include <wick/detail/message.h>
#include <wick/detail/placeholders.h>
#include <wick/tensor/cached_allocator.h>

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

namespace wick {
namespace {

constexpr size_t kSmallestBlock = 64;
constexpr size_t kLargestBlock = size_t{1} << 62;
/// A process may have only some 65,000 mappings, so smaller blocks of zeros come from the heap.
constexpr size_t kSmallestMapping = size_t{32} << 10;
constexpr size_t kDefaultHostLimit = size_t{2} << 30;

std::mutex registryMutex;
CachingAllocator* firstAllocator = nullptr;
std::optional<size_t> chosenLimit;

int sizeClassOf(size_t bytes) {
  if (bytes <= kSmallestBlock) return 0;
  const int power = static_cast<int>(std::bit_width(bytes - 1)) - 1;
  return 4 * (power - 6) + static_cast<int>((bytes - 1) >> (power - 2)) - 3;
}

/// A block is one allocation: the header fills the cache line before the data.
class HostAllocator final : public CachingAllocator {
 public:
  static constexpr size_t kHeaderBytes = 64;
  static_assert(sizeof(Storage) <= kHeaderBytes);

  HostAllocator() : CachingAllocator(Device::cpu(), kDefaultHostLimit) {}

 private:
  Storage* obtain(size_t bytes) override {
    void* block = nullptr;
    constexpr size_t kHugePage = 2 << 20;
    const bool huge = bytes >= kHugePage;
    if (posix_memalign(&block, huge ? kHugePage : kHeaderBytes, kHeaderBytes + bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
    // Only whole huge pages inside the block, so that it takes no more memory. Without them nothing changes.
    if (huge) madvise(block, (kHeaderBytes + bytes) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
    auto* storage = new (block) Storage;
    storage->data = static_cast<char*>(block) + kHeaderBytes;
    return storage;
  }

  void release(Storage* storage) noexcept override { std::free(storage); }
};

char* hostDataOf(Storage* storage) { return reinterpret_cast<char*>(storage) + HostAllocator::kHeaderBytes; }

}  // namespace

CachingAllocator::CachingAllocator(Device device, size_t defaultLimit) : device_(device) {
  const std::lock_guard lock(registryMutex);
  limit_ = chosenLimit.value_or(defaultLimit);
  next_ = firstAllocator;
  firstAllocator = this;
}

Storage* CachingAllocator::allocate(size_t bytes) {
  require(bytes <= kLargestBlock, "out of memory on ", device_, ": asked for ", bytes, " bytes");
  const int sizeClass = sizeClassOf(bytes);
  detail::PooledBlocks* pool = detail::PooledBlocks::inScopeFor(*this);
  Storage* storage = pool != nullptr ? pool->take(sizeClass) : take(sizeClass, bytes);
  storage->references.store(1, std::memory_order_relaxed);
  storage->bytes = bytes;
  if (device_.isCpu()) {
    storage->data = hostDataOf(storage);  // fromBlob may have pointed it elsewhere
    ASAN_POISON_MEMORY_REGION(storage->data, capacityOf(sizeClass));
    ASAN_UNPOISON_MEMORY_REGION(storage->data, bytes);
  }
  return storage;
}

Storage* CachingAllocator::take(int sizeClass, size_t bytes) {
  const size_t capacity = capacityOf(sizeClass);
  const std::lock_guard lock(mutex_);
  FreeList& list = free_[sizeClass];
  Storage* storage = list.head;
  if (storage != nullptr) {
    list.head = storage->nextFree;
    cached_ -= capacity;
  } else {
    storage = obtain(capacity);
    if (storage == nullptr) {
      shrinkTo(0);
      storage = obtain(capacity);
    }
    if (storage == nullptr) fail("out of memory on ", device_, ": asked for ", bytes, " bytes", describeFreeMemory());
    storage->device = device_;
    storage->sizeClass = sizeClass;
    storage->allocator = this;
  }
  live_ += capacity;
  storage->pool = nullptr;
  return storage;
}

Storage* CachingAllocator::takeResident(int sizeClass) {
  constexpr size_t kSmallestPage = 4096;
  const size_t capacity = capacityOf(sizeClass);
  Storage* storage = take(sizeClass, capacity);
  if (device_.isCpu()) {
    char* data = hostDataOf(storage);
    ASAN_UNPOISON_MEMORY_REGION(data, capacity);
    for (size_t i = 0; i < capacity; i += kSmallestPage) data[i] = 0;
    data[capacity - 1] = 0;
  }
  return storage;
}

Storage* CachingAllocator::allocateZeroPages(size_t bytes) {
  // The header lies apart, for writing it would bring in a page, and perhaps a huge one.
  auto storage = std::make_unique<Storage>();
  if (bytes >= kSmallestMapping) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED) storage->data = pages;
  } else if (posix_memalign(&storage->data, kSmallestBlock, std::max<size_t>(bytes, 1)) == 0) {
    std::memset(storage->data, 0, bytes);
  }
  require(storage->data != nullptr, "out of memory on ", device_, ": asked for ", bytes, " bytes");
  storage->bytes = bytes;
  storage->sizeClass = kZeroPages;
  storage->allocator = this;
  const std::lock_guard lock(mutex_);
  live_ += bytes;
  return storage.release();
}

void CachingAllocator::releaseZeroPages(Storage* storage) noexcept {
  const std::unique_ptr<Storage> header(storage);
  if (storage->bytes >= kSmallestMapping) {
    munmap(storage->data, storage->bytes);
  } else {
    std::free(storage->data);
  }
  if (auto* scope = detail::PlaceholderScope::current()) scope->refund(storage->bytes);
  const std::lock_guard lock(mutex_);
  live_ -= storage->bytes;
}

void CachingAllocator::recycle(Storage* storage) noexcept {
  if (storage->sizeClass == kZeroPages) return releaseZeroPages(storage);
  const size_t capacity = capacityOf(storage->sizeClass);
  if (device_.isCpu()) ASAN_POISON_MEMORY_REGION(hostDataOf(storage), capacity);
  if (storage->pool != nullptr) return storage->pool->giveBack(storage);

  const std::lock_guard lock(mutex_);
  live_ -= capacity;
  if (capacity > limit_) {
    release(storage);
    return;
  }
  shrinkTo(limit_ - capacity);
  FreeList& list = free_[storage->sizeClass];
  storage->nextFree = list.head;
  list = {storage, ++clock_};
  cached_ += capacity;
}

void CachingAllocator::shrinkTo(size_t bytes) noexcept {
  while (cached_ > bytes) {
    FreeList* oldest = free_.data();
    for (FreeList& list : free_) {
      if (list.head != nullptr && (oldest->head == nullptr || list.lastUse < oldest->lastUse)) oldest = &list;
    }
    Storage* storage = oldest->head;
    oldest->head = storage->nextFree;
    cached_ -= capacityOf(storage->sizeClass);
    release(storage);
  }
}

void CachingAllocator::setLimit(size_t bytes) {
  const std::lock_guard registryLock(registryMutex);
  chosenLimit = bytes;
  for (CachingAllocator* allocator = firstAllocator; allocator != nullptr; allocator = allocator->next_) {
    const std::lock_guard lock(allocator->mutex_);
    allocator->limit_ = bytes;
    allocator->shrinkTo(bytes);
  }
}

void CachingAllocator::emptyAll() {
  const std::lock_guard registryLock(registryMutex);
  for (CachingAllocator* allocator = firstAllocator; allocator != nullptr; allocator = allocator->next_) {
    const std::lock_guard lock(allocator->mutex_);
    allocator->shrinkTo(0);
  }
}

size_t CachingAllocator::liveBytes() {
  const std::lock_guard lock(mutex_);
  return live_;
}

size_t CachingAllocator::cachedBytes() {
  const std::lock_guard lock(mutex_);
  return cached_;
}

void CachingAllocator::lockAll() {
  registryMutex.lock();
  for (auto* allocator = firstAllocator; allocator != nullptr; allocator = allocator->next_) allocator->mutex_.lock();
}

void CachingAllocator::unlockAll() {
  for (auto* allocator = firstAllocator; allocator != nullptr; allocator = allocator->next_) allocator->mutex_.unlock();
  registryMutex.unlock();
}

CachingAllocator& hostAllocator() {
  static auto* const allocator = new HostAllocator;
  return *allocator;
}

void* detail::allocateCached(size_t bytes) { return hostAllocator().allocate(bytes)->data; }

void detail::freeCached(void* data) noexcept {
  hostAllocator().recycle(reinterpret_cast<Storage*>(static_cast<char*>(data) - HostAllocator::kHeaderBytes));
}

}  // namespace wick
