#include "core/allocator.h"
#include "core/backend.h"

#include <wick/detail/recording.h>
#include <wick/tensor/runtime.h>

#include <cstdlib>
#include <string_view>

namespace wick {
namespace {

std::atomic<bool>& experimentalSwitch() {
  static std::atomic<bool> on = [] {
    const char* setting = std::getenv("WICK_EXPERIMENTAL_GPU");
    return setting != nullptr && std::string_view(setting) == "1";
  }();
  return on;
}

}  // namespace

void setExperimentalGpuPaths(bool on) {
  if (experimentalSwitch().exchange(on) != on) detail::noteNewSettings();
}

bool experimentalGpuPaths() { return experimentalSwitch().load(std::memory_order_relaxed); }

void setCacheLimit(size_t bytes) { CachingAllocator::setLimit(bytes); }

void emptyCache() { CachingAllocator::emptyAll(); }

MemoryUse memoryUse(Device device) {
  CachingAllocator& allocator = backendFor(device).allocator();
  return {allocator.liveBytes(), allocator.cachedBytes()};
}

void synchronize(Device device) { backendFor(device).synchronize(); }

}  // namespace wick
