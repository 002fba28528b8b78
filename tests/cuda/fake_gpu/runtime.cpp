#include "cuda/fake_gpu/fake_gpu.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

struct CUgraph_st {
  /// Each is given the stream that the graph is launched on.
  std::vector<std::function<void(cudaStream_t)>> nodes;
  int device;
};

struct CUgraphExec_st {
  CUgraph_st graph;
};

namespace fake_gpu {

struct Capture {
  CUgraph_st graph;
  cudaStreamCaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  std::atomic<cudaError_t> outcome = cudaSuccess;  ///< what ending it will give
};

}  // namespace fake_gpu

struct CUstream_st {
  int device;
  /// A copy to the host arrives only when the stream is waited for.
  std::vector<std::pair<void*, std::vector<char>>> arriving = {};
  std::shared_ptr<fake_gpu::Capture> capture = nullptr;
};

struct CUevent_st {
  int device;
  std::shared_ptr<fake_gpu::Capture> capture = nullptr;  ///< the one in which it was last recorded
};

namespace fake_gpu {
namespace {

constexpr int kDevices = 2;
constexpr size_t kArenaBytes = size_t{60} << 30;
constexpr size_t kAlignment = 256;
constexpr uintptr_t kHugePage = 2 << 20;

struct Block {
  size_t bytes;
  int device;
};
using Blocks = std::map<const char*, Block>;

struct Machine {
  /// Changing the protection takes time for each page that is mapped, so a protected arena has few and large ones.
  Machine() {
    if (accesses == 0) madvise(arena, kArenaBytes, MADV_HUGEPAGE);
  }

  std::mutex mutex;
  int accesses = schedule() == Schedule::Ordered ? 0 : 1;
  char* arena = static_cast<char*>(mmap(nullptr, kArenaBytes, accesses == 0 ? PROT_NONE : PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  size_t used = 0;
  Blocks blocks;
  Blocks pinned;
  std::set<Capture*> captures;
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

/// A call that a capture forbids also spoils it.
cudaError_t refuse(Capture& capture, cudaError_t error = cudaErrorStreamCaptureUnsupported) {
  capture.outcome = cudaErrorStreamCaptureInvalidated;
  return error;
}

template <class Forbids>
bool isRefusedByACapture(const Forbids& forbids) {
  const std::lock_guard lock(machine().mutex);
  bool refused = false;
  for (Capture* capture : machine().captures) {
    if (forbids(*capture)) refused = refuse(*capture) != cudaSuccess;
  }
  return refused;
}

/// For the calls that CUDA's manual names as potentially unsafe.
bool isUnsafeCallRefused() {
  return isRefusedByACapture([](const Capture& capture) {
    return capture.mode == cudaStreamCaptureModeGlobal ||
           (capture.mode == cudaStreamCaptureModeThreadLocal && capture.thread == std::this_thread::get_id());
  });
}

bool isDeviceWaitRefused() {
  return isRefusedByACapture([](const Capture& capture) { return capture.graph.device == currentDevice; });
}

void runOrRecord(cudaStream_t stream, std::function<void(cudaStream_t)> node) {
  if (stream->capture == nullptr) return node(stream);
  stream->capture->graph.nodes.push_back(std::move(node));
}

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

void enqueue(cudaStream_t stream, std::function<void()> work) {
  runOrRecord(stream, [work = std::move(work)](cudaStream_t /*on*/) {
    ++counts.launches;
    if (skipping > 0) return;
    const DeviceAccess access;
    work();
  });
}

bool isCapturing(cudaStream_t stream) { return stream->capture != nullptr; }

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
  if (isUnsafeCallRefused()) return cudaErrorStreamCaptureUnsupported;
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

// It waits for the device.
cudaError_t cudaFree(void* devPtr) {
  if (isUnsafeCallRefused() || isDeviceWaitRefused()) return cudaErrorStreamCaptureUnsupported;
  const std::lock_guard lock(machine().mutex);
  const auto block = machine().blocks.extract(static_cast<const char*>(devPtr));
  if (block.empty()) return cudaErrorInvalidValue;
  machine().used -= block.mapped().bytes;
  const size_t skip = (kHugePage - reinterpret_cast<uintptr_t>(devPtr) % kHugePage) % kHugePage;
  if (block.mapped().bytes > skip)
    madvise(static_cast<char*>(devPtr) + skip, (block.mapped().bytes - skip) / kHugePage * kHugePage, MADV_DONTNEED);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned int /*flags*/) {
  if (isUnsafeCallRefused()) return cudaErrorStreamCaptureUnsupported;
  const std::lock_guard lock(machine().mutex);
  *pHost = new char[size];
  machine().pinned[static_cast<char*>(*pHost)] = {size, currentDevice};
  return cudaSuccess;
}

// The real one takes pageable memory too, but is then not asynchronous. A graph reads its source at each replay.
cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  if (!isCurrent(stream)) return cudaErrorInvalidValue;
  if (kind == cudaMemcpyDeviceToDevice) {
    if (!isOnDevice(dst, count) || !isOnDevice(src, count)) return cudaErrorInvalidValue;
    enqueue(stream, [=] { std::memcpy(dst, src, count); });
    return cudaSuccess;
  }
  const bool up = kind == cudaMemcpyHostToDevice;
  if ((!up && kind != cudaMemcpyDeviceToHost) || !isOnDevice(up ? dst : src, count)) return cudaErrorInvalidValue;
  if (blockOf(machine().pinned, up ? src : dst, count) == nullptr)
    return isCapturing(stream) ? refuse(*stream->capture) : cudaErrorInvalidValue;
  runOrRecord(stream, [=](cudaStream_t on) {
    const DeviceAccess access;
    const auto* bytes = static_cast<const char*>(src);
    if (!up) {
      on->arriving.emplace_back(dst, skipping > 0 ? std::vector<char>(count) : std::vector<char>(bytes, bytes + count));
    } else if (skipping == 0) {
      std::memcpy(dst, src, count);
    }
  });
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
  if (isCapturing(stream)) return refuse(*stream->capture);
  ++counts.waits;
  for (const auto& [to, bytes] : stream->arriving) std::memcpy(to, bytes.data(), bytes.size());
  stream->arriving.clear();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  if (isDeviceWaitRefused()) return cudaErrorStreamCaptureUnsupported;
  ++counts.waits;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int flags) {
  *event = new CUevent_st{currentDevice};
  return validIf(flags == cudaEventDefault || flags == cudaEventDisableTiming);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->capture = stream->capture;
  return validIf(event->device == stream->device);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event != nullptr && event->capture != nullptr) return refuse(*event->capture, cudaErrorCapturedEvent);
  ++counts.waits;
  return validIf(event != nullptr);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
  if (stream == nullptr || event == nullptr || flags != cudaEventWaitDefault) return cudaErrorInvalidValue;
  ++counts.waitsBetweenStreams;
  if (event->capture == stream->capture) return cudaSuccess;
  if (isCapturing(stream)) return refuse(*stream->capture, cudaErrorStreamCaptureIsolation);
  // The stream has become a branch of the capture, and nothing here joins one back.
  event->capture->outcome = cudaErrorStreamCaptureUnjoined;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (!isCurrent(stream) || isCapturing(stream)) return cudaErrorIllegalState;
  const std::lock_guard lock(machine().mutex);
  stream->capture.reset(new Capture{{{}, stream->device}, mode});
  machine().captures.insert(stream->capture.get());
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  *pGraph = nullptr;
  if (!isCapturing(stream)) return cudaErrorIllegalState;
  const std::lock_guard lock(machine().mutex);
  const std::shared_ptr<Capture> capture = std::exchange(stream->capture, nullptr);
  machine().captures.erase(capture.get());
  if (capture->outcome != cudaSuccess) return capture->outcome;
  ++counts.recordedGraphs;
  *pGraph = new CUgraph_st(std::move(capture->graph));
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  if (graph == nullptr || flags != 0) return cudaErrorInvalidValue;
  *pGraphExec = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  if (graphExec == nullptr || !isCurrent(stream) || graphExec->graph.device != stream->device)
    return cudaErrorInvalidValue;
  if (isCapturing(stream)) return refuse(*stream->capture);
  ++counts.replayedGraphs;
  const DeviceAccess access;
  for (const auto& node : graphExec->graph.nodes) node(stream);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  delete graphExec;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* /*func*/) {
  constexpr int kOldestWithCode = 75;
  *attr = {};
  return computeCapability >= kOldestWithCode ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  if (device < 0 || device >= kDevices) return cudaErrorInvalidDevice;
  switch (attr) {
    case cudaDevAttrComputeCapabilityMajor: *value = computeCapability / 10; return cudaSuccess;
    case cudaDevAttrComputeCapabilityMinor: *value = computeCapability % 10; return cudaSuccess;
    default: return cudaErrorInvalidValue;
  }
}
