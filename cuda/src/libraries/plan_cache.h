#pragma once

#include "runtime/stream.h"

#include <wick/tensor/factories.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

namespace wick::gpu {

/// How many plans of one kind a stream keeps. A network needs three for each shape of a layer. Tests make it smaller.
inline size_t mostPlans = 1024;

/// The stream's own T, which is made at its first use. Like the streams, they are never destroyed.
template <class T>
T& ownedBy(const Stream& stream) {
  static auto* const all = new std::map<const Stream*, T>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return (*all)[&stream];
}

/// What a library has worked out for each shape, or null where it declined. The least recently used goes first.
template <class Plan>
class PlanCache {
 public:
  using Pointer = std::shared_ptr<const Plan>;

  template <class Make>
  static Pointer find(Stream& stream, std::vector<int64_t> key, const Make& make) {
    PlanCache& own = ownedBy<PlanCache>(stream);
    auto entry = own.entries_.find(key);
    if (entry == own.entries_.end()) {
      // Destroying a plan may unload its kernels, which a capture does not allow.
      while (own.entries_.size() >= mostPlans && !stream.isCapturing()) own.evict(stream);
      entry = own.entries_.emplace(std::move(key), Entry{make()}).first;
    }
    entry->second.lastUse = ++own.uses_;
    stream.keepWithGraph(entry->second.plan);
    return entry->second.plan;
  }

 private:
  struct Entry {
    Pointer plan;
    int64_t lastUse = 0;
  };

  void evict(const Stream& stream) {
    check(cudaStreamSynchronize(stream.activate()), "cudaStreamSynchronize");  // queued work may use the plan
    entries_.erase(std::min_element(entries_.begin(), entries_.end(),
                                    [](const auto& a, const auto& b) { return a.second.lastUse < b.second.lastUse; }));
  }

  std::map<std::vector<int64_t>, Entry> entries_;
  int64_t uses_ = 0;
};

/// For a library call that is about to be queued on `stream`. Null for an undefined tensor.
inline void* pointerFor(Stream& stream, const Tensor& x) {
  if (x.defined()) stream.use(TensorAccess::storage(x));
  return addressOf(x);
}

/// Undefined if there are no bytes.
inline Tensor deviceBytes(const Stream& stream, int64_t bytes) {
  return bytes > 0 ? empty({bytes}, DType::UInt8, Device::cuda(stream.device())) : Tensor();
}

/// The libraries read 16 bytes at a time.
constexpr int64_t kLibraryAlignment = 16;
inline bool isAligned(const Tensor& x) { return reinterpret_cast<uintptr_t>(addressOf(x)) % kLibraryAlignment == 0; }

}  // namespace wick::gpu
