#include "runtime/stream.h"

#include <wick/detail/recording.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

namespace wick::gpu {
namespace {

constexpr int kMostStreams = 64;  // one for each bit of Storage::streams
constexpr size_t kHalfBytes = size_t{4} << 20;

/// The streams of one device. They are never destroyed: the runtime may be gone before static objects are.
struct Streams {
  std::array<Stream*, kMostStreams> all{};
  uint64_t inUse = 0;
};

std::mutex streamsMutex;

Streams& streamsOf(int device) {
  static auto* const devices = new std::map<int, Streams>;
  return (*devices)[device];
}

/// The streams that this thread has.
struct Leases {
  struct Lease {
    int device;
    int number;
    Stream* stream;
  };

  ~Leases() {
    const std::lock_guard lock(streamsMutex);
    for (const Lease& lease : held) streamsOf(lease.device).inUse &= ~(uint64_t{1} << lease.number);
  }

  std::vector<Lease> held;
};

/// The captures that are under way on any device, and the memory whose release waits for them.
struct Captures {
  static Captures& instance() {
    static auto* const made = new Captures;
    return *made;
  }

  // A failure that matters is sticky, and the next call has it.
  void freeUnlessCapturing() noexcept {
    if (count > 0) return;
    for (const auto& [device, data] : std::exchange(unfreed, {})) {
      if (cudaSetDevice(device) != cudaSuccess) continue;
      cudaDeviceSynchronize();
      cudaFree(data);
    }
  }

  std::mutex mutex;
  int count = 0;
  std::vector<std::pair<int, void*>> unfreed;
};

thread_local const Stream* capturingStream = nullptr;

cudaEvent_t makeEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  return event;
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  fail("CUDA: ", call, " failed: ", cudaGetErrorString(status));
}

void freeWhenIdle(int device, void* data) noexcept {
  if (inForkedChild) return;
  Captures& captures = Captures::instance();
  const std::lock_guard lock(captures.mutex);
  captures.unfreed.emplace_back(device, data);
  captures.freeUnlessCapturing();
}

Stream& Stream::on(int device) {
  thread_local Leases leases;
  for (const Leases::Lease& lease : leases.held) {
    if (lease.device == device) return *lease.stream;
  }
  const std::lock_guard lock(streamsMutex);
  Streams& streams = streamsOf(device);
  const int number = std::countr_one(streams.inUse);
  require(number < kMostStreams, "at most ", kMostStreams, " threads can use ", Device::cuda(device), " at a time");
  Stream*& stream = streams.all[number];
  if (stream == nullptr) {
    stream = new Stream(device, number);
  } else {
    // A fault that the last thread never waited for is not this one's.
    check(cudaStreamSynchronize(stream->activate()), "cudaStreamSynchronize");
  }
  stream->clearFault();
  streams.inUse |= uint64_t{1} << number;
  leases.held.push_back({device, number, stream});
  return *stream;
}

Stream::Stream(int device, int number) : device_(device), bit_(uint64_t{1} << number) {
  activate();
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  handover_ = makeEvent();
  beforeCapture_ = makeEvent();
  halfDone_ = {makeEvent(), makeEvent()};
  // With unified addressing, mapped memory has the same address on the host and on the device.
  void* pinned = nullptr;
  check(cudaHostAlloc(&pinned, 2 * kHalfBytes + sizeof(Fault), cudaHostAllocMapped), "cudaHostAlloc");
  staging_ = static_cast<char*>(pinned);
  fault_ = new (staging_ + 2 * kHalfBytes) Fault{};
  void* counters = nullptr;
  const size_t bytes = (kTickets + 1) * sizeof(unsigned);
  check(cudaMalloc(&counters, bytes), "cudaMalloc");
  check(cudaMemsetAsync(counters, 0, bytes, stream_), "cudaMemsetAsync");
  tickets_ = static_cast<unsigned*>(counters);
  faultClaim_ = static_cast<int*>(counters) + kTickets;
}

cudaStream_t Stream::activate() const {
  if (capturingStream != nullptr && capturingStream != this)
    detail::refuseToRecord(message("works on ", Device::cuda(device_), " too"), "Give each GPU a step of its own.");
  check(cudaSetDevice(device_), "cudaSetDevice");
  return stream_;
}

void Stream::waitForOthers(Storage& storage) {
  uint64_t others = storage.streams.fetch_or(bit_) & ~bit_;
  if (others == 0) return;
  activate();
  const std::lock_guard lock(streamsMutex);
  for (; others != 0; others &= others - 1) {
    const Stream& other = *streamsOf(device_).all[std::countr_zero(others)];
    if (!other.isCapturing()) check(cudaEventRecord(handover_, other.stream_), "cudaEventRecord");
    check(cudaStreamWaitEvent(stream_, other.isCapturing() ? other.beforeCapture_ : handover_, cudaEventWaitDefault),
          "cudaStreamWaitEvent");
  }
}

void Stream::noteInRecording(Storage& storage) { recording_->noteUse(storage); }

void Stream::takeOver(Storage& storage) {
  if (recording_ != nullptr) return recording_->noteAllocation(storage);
  use(storage);
  storage.streams.store(bit_, std::memory_order_relaxed);
}

void Stream::beginCapture(detail::Recording& recording) {
  activate();
  Captures& captures = Captures::instance();
  const std::scoped_lock lock(streamsMutex, captures.mutex);
  check(cudaEventRecord(beforeCapture_, stream_), "cudaEventRecord");
  // In the other modes this thread could not call cudaMalloc, and in the global one no thread could.
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  ++captures.count;
  recording_ = &recording;
  capturingStream = this;
}

cudaGraph_t Stream::endCapture() {
  Captures& captures = Captures::instance();
  const std::scoped_lock lock(streamsMutex, captures.mutex);
  cudaSetDevice(device_);
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream_, &graph);
  recording_ = nullptr;
  capturingStream = nullptr;
  --captures.count;
  captures.freeUnlessCapturing();
  check(status, "cudaStreamEndCapture");
  return graph;
}

void Stream::keepWithGraph(std::shared_ptr<const void> object) {
  if (recording_ != nullptr) recording_->keep(std::move(object));
}

char* Stream::stage(size_t bytes) {
  constexpr size_t kAlignment = 256;
  if (staged_ + bytes > kHalfBytes) {
    check(cudaEventRecord(halfDone_[half_], stream_), "cudaEventRecord");
    half_ = 1 - half_;
    staged_ = 0;
    check(cudaEventSynchronize(halfDone_[half_]), "cudaEventSynchronize");
  }
  char* place = staging_ + half_ * kHalfBytes + staged_;
  staged_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return place;
}

void Stream::upload(void* to, const void* from, size_t bytes) {
  activate();
  if (recording_ != nullptr) {
    const void* kept = recording_->constant(from, bytes);
    return check(cudaMemcpyAsync(to, kept, bytes, cudaMemcpyDeviceToDevice, stream_), "cudaMemcpyAsync");
  }
  for (size_t done = 0; done < bytes; done += kHalfBytes) {
    const size_t count = std::min(kHalfBytes, bytes - done);
    char* pinned = stage(count);
    std::memcpy(pinned, static_cast<const char*>(from) + done, count);
    check(cudaMemcpyAsync(static_cast<char*>(to) + done, pinned, count, cudaMemcpyHostToDevice, stream_),
          "cudaMemcpyAsync");
  }
}

void Stream::download(void* to, const void* from, size_t bytes) {
  detail::refuseToRecord(
      "reads a value from the GPU, as item, a criterion's forward, clipGradNorm and multinomial do",
      "Return the Tensor, and read it after the step. A criterion's loss and clipGradNormOnDevice give Tensors.");
  activate();
  for (size_t done = 0; done < bytes; done += kHalfBytes) {
    const size_t count = std::min(kHalfBytes, bytes - done);
    char* pinned = stage(count);
    check(cudaMemcpyAsync(pinned, static_cast<const char*>(from) + done, count, cudaMemcpyDeviceToHost, stream_),
          "cudaMemcpyAsync");
    synchronize();
    std::memcpy(static_cast<char*>(to) + done, pinned, count);
  }
}

void Stream::synchronize() {
  detail::refuseToRecord("waits for the GPU", "Call synchronize after the step.");
  check(cudaStreamSynchronize(activate()), "cudaStreamSynchronize");
  staged_ = 0;
  if (!fault_->raised) return;
  const Fault found = *fault_;
  clearFault();
  failOutOfRange(found.role, found.value, found.position, found.limit);
}

void Stream::clearFault() {
  *fault_ = {};
  check(cudaMemsetAsync(faultClaim_, 0, sizeof(int), stream_), "cudaMemsetAsync");
}

}  // namespace wick::gpu
