#pragma once

#include <wick/tensor/tensor.h>

#include <atomic>

namespace wick {

class CachingAllocator;
namespace detail {
class PooledBlocks;
}

/// A block of memory, and the count of the tensors that view it.
struct detail::Storage {
  std::atomic<int64_t> references = 1;
  void* data = nullptr;
  size_t bytes = 0;  ///< how far views may reach
  Device device;
  int sizeClass = 0;
  CachingAllocator* allocator = nullptr;
  union {
    PooledBlocks* pool = nullptr;  ///< while it is held: the pool that it goes back to, if any
    Storage* nextFree;
  };
  std::atomic<uint64_t> streams = 0;  ///< on a GPU, a bit for each stream that has used the block
};
using detail::Storage;

/// The back ends' way into a Tensor.
struct TensorAccess {
  /// Takes over one reference to `storage`.
  static Tensor adopt(Storage* storage, DType dtype, const Shape& sizes, const Shape& strides) {
    return {storage, dtype, storage->device, sizes, strides};
  }

  static Shape& strides(Tensor& tensor) { return tensor.strides_; }
  static Storage& storage(const Tensor& tensor) { return *tensor.storage_; }

  static char* address(const Tensor& tensor) {
    return static_cast<char*>(tensor.storage_->data) + tensor.offset_ * elementSize(tensor.dtype_);
  }
};

/// The first element, on any device and unchecked. Null for an undefined tensor.
template <class T = char>
T* addressOf(const Tensor& tensor) {
  return tensor.defined() ? reinterpret_cast<T*>(TensorAccess::address(tensor)) : nullptr;
}

}  // namespace wick
