#include "runtime/stream.h"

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
  halfDone_ = {makeEvent(), makeEvent()};
  // With unified addressing, mapped memory has the same address on the host and on the device.
  void* pinned = nullptr;
  check(cudaHostAlloc(&pinned, 2 * kHalfBytes + sizeof(Fault), cudaHostAllocMapped), "cudaHostAlloc");
  staging_ = static_cast<char*>(pinned);
  fault_ = new (staging_ + 2 * kHalfBytes) Fault{};
  void* claim = nullptr;
  check(cudaMalloc(&claim, sizeof(int)), "cudaMalloc");
  faultClaim_ = static_cast<int*>(claim);
}

cudaStream_t Stream::activate() const {
  check(cudaSetDevice(device_), "cudaSetDevice");
  return stream_;
}

void Stream::waitForOthers(Storage& storage) {
  uint64_t others = storage.streams.fetch_or(bit_) & ~bit_;
  if (others == 0) return;
  activate();
  const std::lock_guard lock(streamsMutex);
  for (; others != 0; others &= others - 1) {
    check(cudaEventRecord(handover_, streamsOf(device_).all[std::countr_zero(others)]->stream_), "cudaEventRecord");
    check(cudaStreamWaitEvent(stream_, handover_, cudaEventWaitDefault), "cudaStreamWaitEvent");
  }
}

void Stream::takeOver(Storage& storage) {
  use(storage);
  storage.streams.store(bit_, std::memory_order_relaxed);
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
  for (size_t done = 0; done < bytes; done += kHalfBytes) {
    const size_t count = std::min(kHalfBytes, bytes - done);
    char* pinned = stage(count);
    std::memcpy(pinned, static_cast<const char*>(from) + done, count);
    check(cudaMemcpyAsync(static_cast<char*>(to) + done, pinned, count, cudaMemcpyHostToDevice, stream_),
          "cudaMemcpyAsync");
  }
}

void Stream::download(void* to, const void* from, size_t bytes) {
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
