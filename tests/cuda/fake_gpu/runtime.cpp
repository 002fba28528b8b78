#include "cuda/fake_gpu/fake_gpu.h"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

struct CUstream_st {
  int device;
  /// A copy to the host arrives only when the stream is waited for.
  std::vector<std::pair<void*, std::vector<char>>> arriving;
};

struct CUevent_st {
  int device;
};

namespace fake_gpu {
namespace {

constexpr int kDevices = 2;
constexpr size_t kArenaBytes = size_t{60} << 30;
constexpr size_t kAlignment = 256;

struct Block {
  size_t bytes;
  int device;
};
using Blocks = std::map<const char*, Block>;

struct Machine {
  std::mutex mutex;
  int accesses = schedule() == Schedule::Ordered ? 0 : 1;
  char* arena = static_cast<char*>(mmap(nullptr, kArenaBytes, accesses == 0 ? PROT_NONE : PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  size_t used = 0;
  Blocks blocks;
  Blocks pinned;
};

Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

thread_local int currentDevice = 0;
std::atomic<int> skipping = 0;

const Block* blockOf(const Blocks& blocks, const void* pointer, size_t bytes) {
  const std::lock_guard lock(machine().mutex);
  const auto* first = static_cast<const char*>(pointer);
  auto block = blocks.upper_bound(first);
  if (block == blocks.begin()) return nullptr;
  --block;
  return static_cast<size_t>(first - block->first) + bytes <= block->second.bytes ? &block->second : nullptr;
}

cudaError_t validIf(bool valid) { return valid ? cudaSuccess : cudaErrorInvalidValue; }

}  // namespace

bool isOnDevice(const void* pointer, size_t bytes) {
  const Block* block = blockOf(machine().blocks, pointer, bytes);
  return block != nullptr && block->device == currentDevice;
}

bool isCurrent(cudaStream_t stream) { return stream != nullptr && stream->device == currentDevice; }

SkippedArithmetic::SkippedArithmetic() : capacityBefore_(capacity.exchange(kArenaBytes)) { ++skipping; }

SkippedArithmetic::~SkippedArithmetic() {
  --skipping;
  capacity = capacityBefore_;
}

void enqueue(cudaStream_t /*stream*/, std::function<void()> work) {
  ++counts.launches;
  if (skipping > 0) return;
  const DeviceAccess access;
  work();
}

bool isCapturing(cudaStream_t /*stream*/) { return false; }

DeviceAccess::DeviceAccess() {
  const std::lock_guard lock(machine().mutex);
  if (machine().accesses++ == 0) mprotect(machine().arena, kArenaBytes, PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  const std::lock_guard lock(machine().mutex);
  if (--machine().accesses == 0) mprotect(machine().arena, kArenaBytes, PROT_NONE);
}

}  // namespace fake_gpu

using namespace fake_gpu;

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = kDevices;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDevices) return cudaErrorInvalidDevice;
  currentDevice = device;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "the fake GPU refuses these arguments"; }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const std::lock_guard lock(machine().mutex);
  *total = capacity;
  *free = capacity - std::min<size_t>(capacity, machine().used);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  constexpr size_t kMostToSoil = size_t{1} << 20;
  const DeviceAccess access;
  Machine& m = machine();
  const std::lock_guard lock(m.mutex);
  ++counts.allocations;
  size_t offset = 0;
  for (const auto& [first, block] : m.blocks) {
    if (m.arena + offset + std::min(size, kArenaBytes) <= first) break;
    offset = (first - m.arena + block.bytes + kAlignment) / kAlignment * kAlignment;
  }
  if (m.used + size > capacity || offset + size > kArenaBytes) return cudaErrorMemoryAllocation;
  m.used += size;
  m.blocks[m.arena + offset] = {size, currentDevice};
  peakBytes = std::max<size_t>(peakBytes, m.used);
  *devPtr = m.arena + offset;
  if (skipping == 0) std::memset(*devPtr, 0xFF, std::min(size, kMostToSoil));  // NaN, for whatever reads it unwritten
  return cudaSuccess;
}

cudaError_t cudaFree(void* devPtr) {
  const std::lock_guard lock(machine().mutex);
  const auto block = machine().blocks.extract(static_cast<const char*>(devPtr));
  if (block.empty()) return cudaErrorInvalidValue;
  machine().used -= block.mapped().bytes;
  // Changing the protection takes time for each page that is mapped.
  constexpr uintptr_t kPage = 4096;
  const size_t skip = (kPage - reinterpret_cast<uintptr_t>(devPtr) % kPage) % kPage;
  if (block.mapped().bytes > skip)
    madvise(static_cast<char*>(devPtr) + skip, (block.mapped().bytes - skip) / kPage * kPage, MADV_DONTNEED);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned int /*flags*/) {
  const std::lock_guard lock(machine().mutex);
  *pHost = new char[size];
  machine().pinned[static_cast<char*>(*pHost)] = {size, currentDevice};
  return cudaSuccess;
}

// The real one takes pageable memory too, but is then not asynchronous.
cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool up = kind == cudaMemcpyHostToDevice;
  if (!isCurrent(stream) || (!up && kind != cudaMemcpyDeviceToHost) || !isOnDevice(up ? dst : src, count) ||
      blockOf(machine().pinned, up ? src : dst, count) == nullptr) {
    return cudaErrorInvalidValue;
  }
  const DeviceAccess access;
  const auto* bytes = static_cast<const char*>(src);
  if (skipping > 0) {
    if (!up) stream->arriving.emplace_back(dst, std::vector<char>(count));
  } else if (up) {
    std::memcpy(dst, src, count);
  } else {
    stream->arriving.emplace_back(dst, std::vector<char>(bytes, bytes + count));
  }
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  if (!isCurrent(stream) || !isOnDevice(devPtr, count)) return cudaErrorInvalidValue;
  enqueue(stream, [=] { std::memset(devPtr, value, count); });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned int flags) {
  *pStream = new CUstream_st{currentDevice, {}};
  return validIf(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  ++counts.waits;
  for (const auto& [to, bytes] : stream->arriving) std::memcpy(to, bytes.data(), bytes.size());
  stream->arriving.clear();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  ++counts.waits;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int flags) {
  *event = new CUevent_st{currentDevice};
  return validIf(flags == cudaEventDefault || flags == cudaEventDisableTiming);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return validIf(event->device == stream->device); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  ++counts.waits;
  return validIf(event != nullptr);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
  ++counts.waitsBetweenStreams;
  return validIf(stream != nullptr && event != nullptr && flags == cudaEventWaitDefault);
}
