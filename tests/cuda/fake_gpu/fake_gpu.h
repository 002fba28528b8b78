// Takes the place of the CUDA runtime and of cuBLAS, for tests alone. It has two devices, and holds its callers to
// NVIDIA's contracts. Device memory can be touched only by a kernel, a copy or a product: host code that tries crashes.
//
// WICK_TEST_SCHEDULE says how a kernel's indices run: "shuffled", "threads" (shuffled, on two), or else in order.
// Guarding the memory takes longer than the kernels do, so only the run in order does it.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdlib>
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
  std::atomic<int64_t> stridedProducts;
  std::atomic<int64_t> listedProducts;
  std::atomic<int64_t> productsInTF32;
};
inline Counts counts;

/// How much device memory there is.
inline std::atomic<size_t> capacity = size_t{8} << 30;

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
