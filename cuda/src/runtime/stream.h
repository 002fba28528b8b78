#pragma once

#include "core/backend.h"

#include <cuda_runtime_api.h>

namespace wick::gpu {

/// Throws unless the call succeeded.
void check(cudaError_t status, const char* call);

/// CUDA does not work there.
inline std::atomic<bool> inForkedChild = false;

/// Frees device memory once no queued work uses it. That takes a wait for the whole device, which would spoil any
/// thread's capture, so it is put off until the last of those has ended.
void freeWhenIdle(int device, void* data) noexcept;

/// Where a kernel reports an index that is out of range. It is in pinned memory, so the host reads it without a copy.
struct Fault {
  int64_t value;
  int64_t position;
  int64_t limit;
  IndexRole role;
  bool raised;
};

/// One thread's queue of work on one device. When the thread ends, another takes the stream over.
class Stream {
 public:
  /// This thread's.
  static Stream& on(int device);

  Stream(int device, int number);

  int device() const { return device_; }
  /// Makes the device the current one, which every call that queues work needs.
  cudaStream_t activate() const;

  /// Call before queueing work on a block: it waits, on the device, for the other streams that have used it.
  void use(Storage& storage) {
    if (recording_ != nullptr) return noteInRecording(storage);
    if (storage.streams.load(std::memory_order_relaxed) != bit_) waitForOthers(storage);
  }
  /// Likewise for a block that was just allocated, which no other stream will use again.
  void takeOver(Storage& storage);

  void upload(void* to, const void* from, size_t bytes);
  void download(void* to, const void* from, size_t bytes);
  /// Waits for all queued work, and throws the fault that a kernel has raised, if any.
  void synchronize();

  /// Until `endCapture`, work goes into a graph, uploads keep the bytes that they have now, and a wait is an Error.
  void beginCapture(detail::Recording& recording);
  /// The caller owns the graph. The capture ends even if this throws.
  cudaGraph_t endCapture();
  bool isCapturing() const { return recording_ != nullptr; }
  /// If it is capturing, `object` lives as long as the graph.
  void keepWithGraph(std::shared_ptr<const void> object);

  /// Counters in device memory that are 0 between kernels, in which the blocks of one find out which ends last.
  static constexpr int kTickets = 1024;
  unsigned* tickets() const { return tickets_; }

  Fault* fault() const { return fault_; }
  /// In device memory. The thread that changes it from 0 fills in the fault.
  int* faultClaim() const { return faultClaim_; }

 private:
  void waitForOthers(Storage& storage);
  void noteInRecording(Storage& storage);
  /// Pinned memory that no queued copy uses.
  char* stage(size_t bytes);
  void clearFault();

  int device_;
  uint64_t bit_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t handover_ = nullptr;
  Fault* fault_ = nullptr;
  int* faultClaim_ = nullptr;
  unsigned* tickets_ = nullptr;

  detail::Recording* recording_ = nullptr;  ///< its own thread changes it under the lock of all streams
  /// What other streams wait for during a capture. An event that they recorded then would draw them into the graph.
  cudaEvent_t beforeCapture_ = nullptr;

  // Transfers fill one half of the staging memory while those in the other half finish.
  char* staging_ = nullptr;
  std::array<cudaEvent_t, 2> halfDone_{};
  size_t half_ = 0;
  size_t staged_ = 0;
};

}  // namespace wick::gpu
