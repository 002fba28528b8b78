#include "core/placeholders.h"

#include "core/allocator.h"

#include <wick/detail/message.h>
#include <wick/detail/placeholders.h>

#include <utility>

namespace wick {
namespace {

thread_local detail::PlaceholderScope* innermostScope = nullptr;

}  // namespace

namespace detail {

PlaceholderScope::PlaceholderScope(const Budget& budget)
    : outer_(std::exchange(innermostScope, this)), budget_(budget) {}

PlaceholderScope::~PlaceholderScope() { innermostScope = outer_; }

PlaceholderScope* PlaceholderScope::current() { return innermostScope; }

Storage* PlaceholderScope::allocate(uint64_t bytes) {
  exceeded_ = true;
  require(bytes <= budget_.bytes - bytes_, "it asks for ", bytes, " bytes of memory, which makes more than ",
          budget_.bytes, " in all: ", budget_.reason);
  require(tensors_ < budget_.tensors, "it asks for more than ", budget_.tensors, " tensors: ", budget_.reason);
  Storage* storage = hostAllocator().allocateZeroPages(bytes);
  exceeded_ = false;
  bytes_ += bytes;
  ++tensors_;
  return storage;
}

// The block may be from an earlier scope.
void PlaceholderScope::refund(uint64_t bytes) {
  bytes_ -= std::min(bytes, bytes_);
  tensors_ -= std::min<uint64_t>(1, tensors_);
}

}  // namespace detail

Storage* allocatePlaceholder(size_t bytes) {
  return innermostScope != nullptr ? innermostScope->allocate(bytes) : nullptr;
}

bool isPlaceholder(const Tensor& x) {
  return innermostScope != nullptr && TensorAccess::storage(x).sizeClass == CachingAllocator::kZeroPages;
}

}  // namespace wick
