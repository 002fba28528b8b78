// The tensors' side of a captured step: a graph of GPU work, and what the host must do each time before it runs.
#pragma once

#include <wick/detail/memory_pool.h>
#include <wick/detail/storage.h>

#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace wick {
class DeviceGraph;
struct RandomDraw;
}  // namespace wick

namespace wick::detail {

/// While one lives, this thread runs the function of a captured step on a GPU, plainly or to record it. Both times take
/// the same kernels, so that none is loaded while a graph is recorded.
class WICK_EXPORT CapturedCall {
 public:
  CapturedCall();
  CapturedCall(const CapturedCall&) = delete;
  CapturedCall& operator=(const CapturedCall&) = delete;
  ~CapturedCall();

  static bool isOpen();
};

/// Throws if this thread is recording. `what` is what the step does, and `advice` is a sentence.
WICK_EXPORT void refuseToRecord(std::string_view what, std::string_view advice);

/// Call it when a setting of the process changes which kernels run. Captured steps then record again.
WICK_EXPORT void noteNewSettings();
WICK_EXPORT uint64_t settingsVersion();

class WICK_EXPORT Recording {
 public:
  /// The one that this thread is making, or null.
  static Recording* current();

  /// Recordings that share `memory` overwrite each other's tensors, so they must run on one thread.
  Recording(Device device, std::shared_ptr<MemoryPool> memory);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// Records what `work` queues, and runs that once. If `work` throws, what it had queued runs too, as it would have
  /// without a recording. Afterwards it throws if a replay would not do what `work` does.
  void record(const std::function<void()>& work);
  /// False on another thread, and once the program has let go of a tensor or a generator that the graph uses.
  bool canReplay() const;
  void replay();

  // While it records.

  Device device() const { return device_; }
  /// Actions run before each replay, in the order in which they were added.
  void onReplay(std::function<void()> action) { actions_.push_back(std::move(action)); }
  void keep(std::shared_ptr<const void> object) { kept_.push_back(std::move(object)); }

  /// Bytes that go from the host to the device before each run, for what a kernel's own arguments would freeze.
  struct Argument {
    void* host;
    const void* device;
  };
  Argument argument(size_t bytes) { return reserve(arguments_, bytes); }
  /// A copy in device memory that lasts as long as the graph.
  const void* constant(const void* data, size_t bytes);

  /// The back end reports each block that it allocates, and each that it queues work on.
  void noteAllocation(Storage& storage);
  void noteUse(Storage& storage);
  void noteUpload(const Tensor& source);
  /// A clock that ticks at each of those, and its time at the last one for the tensor's block.
  uint64_t time() const { return time_; }
  uint64_t lastUseOf(const Tensor& x) const;

  /// The generator has moved `count` steps on from `position`. Returns the seed and the position that kernels will see,
  /// for an action to renew.
  uint64_t* noteDraw(const void* generator, uint64_t seed, uint64_t position, uint64_t count);
  /// The draw as a distance from one that was noted. Throws if there is none.
  RandomDraw locate(const RandomDraw& draw);
  void noteReseeding(const void* generator) { reseeded_.push_back(generator); }
  /// On any thread, and at any time.
  static void noteEndOfGenerator(const void* generator);

 private:
  struct Page {
    Tensor device;
    std::vector<char> host;
    size_t used = 0;
  };

  struct Draw {
    const void* generator;
    std::shared_ptr<const std::atomic<bool>> ended;
    uint64_t seed;
    uint64_t position;
    uint64_t count;
    const uint64_t* origin;
    bool isOnDevice = false;
  };

  Argument reserve(std::vector<Page>& pages, size_t bytes);
  void send(const std::vector<Page>& pages) const;
  void runFirstTime();
  void requireReplayable();
  bool hasLostTensor() const;

  Device device_;
  std::shared_ptr<MemoryPool> memory_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::vector<std::shared_ptr<const Tensor>> borrowed_;  ///< the blocks that were there before
  std::vector<Storage*> blocks_;                         ///< which other streams may use between two runs
  std::vector<Page> arguments_;
  std::vector<Page> constants_;
  std::vector<std::function<void()>> actions_;
  std::vector<Draw> draws_;
  std::unique_ptr<DeviceGraph> graph_;

  // Only while it records.
  std::unordered_map<Storage*, uint64_t> lastUses_;
  std::unordered_map<const Storage*, Tensor> uploaded_;
  std::vector<const void*> reseeded_;
  uint64_t time_ = 0;
};

}  // namespace wick::detail
