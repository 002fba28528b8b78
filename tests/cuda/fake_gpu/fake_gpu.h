// Takes the place of the CUDA runtime and of cuBLAS, for tests alone. It has two devices, and holds its callers to
// NVIDIA's contracts. Device memory can be touched only by a kernel, a copy or a product: host code that tries crashes.
//
// WICK_TEST_SCHEDULE says how a kernel's indices run: "shuffled", "threads" (shuffled, on two), or else in order.
// Guarding the memory takes longer than the kernels do, so only the run in order does it.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <string_view>

namespace fake_gpu {

enum class Schedule { Ordered, Shuffled, Threads };

inline Schedule schedule() {
  static const char* const setting = std::getenv("WICK_TEST_SCHEDULE");
  const std::string_view name = setting != nullptr ? setting : "";
  return name == "shuffled" ? Schedule::Shuffled : name == "threads" ? Schedule::Threads : Schedule::Ordered;
}

struct Counts {
  std::atomic<int64_t> waits;  ///< of the host for the device
  std::atomic<int64_t> waitsBetweenStreams;
  std::atomic<int64_t> allocations;
  /// Kernels, memsets, copies within the device and library calls, each time that one runs, also in a graph.
  std::atomic<int64_t> launches;
  std::atomic<int64_t> recordedGraphs;
  std::atomic<int64_t> replayedGraphs;
  std::atomic<int64_t> stridedProducts;
  std::atomic<int64_t> listedProducts;
  std::atomic<int64_t> productsInTF32;
};
inline Counts counts;

/// How much device memory there is.
inline std::atomic<size_t> capacity = size_t{8} << 30;

/// The most bytes that have been allocated at a time. A test sets it to 0 to start again.
inline std::atomic<size_t> peakBytes = 0;
/// Ten times the major and once the minor version, for each device.
inline std::atomic<int> computeCapability = 90;

/// While one exists, work is checked and counted but not done, and device memory is not touched, so there are 60 GiB of
/// it. Whatever is copied to the host is 0.
class SkippedArithmetic {
 public:
  SkippedArithmetic();
  SkippedArithmetic(const SkippedArithmetic&) = delete;
  SkippedArithmetic& operator=(const SkippedArithmetic&) = delete;
  ~SkippedArithmetic();

 private:
  size_t capacityBefore_;
};

/// The way of every kernel and library call: one launch. `work` runs at once, with access to device memory, unless the
/// stream is capturing: the graph then keeps it and runs it at each replay. So it holds its arguments by value, and
/// only it reads device memory. It throws if what it finds there is wrong.
void enqueue(cudaStream_t stream, std::function<void()> work);
bool isCapturing(cudaStream_t stream);

/// Whether the bytes lie within one allocation on the current device.
bool isOnDevice(const void* pointer, size_t bytes);
/// Whether it is a stream of the current device.
bool isCurrent(cudaStream_t stream);

/// While one exists, device memory can be touched.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace fake_gpu
