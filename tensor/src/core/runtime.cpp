#include "core/allocator.h"
#include "core/backend.h"

#include <wick/tensor/runtime.h>

namespace wick {

void setCacheLimit(size_t bytes) { CachingAllocator::setLimit(bytes); }

void emptyCache() { CachingAllocator::emptyAll(); }

MemoryUse memoryUse(Device device) {
  CachingAllocator& allocator = backendFor(device).allocator();
  return {allocator.liveBytes(), allocator.cachedBytes()};
}

void synchronize(Device device) { backendFor(device).synchronize(); }

}  // namespace wick
