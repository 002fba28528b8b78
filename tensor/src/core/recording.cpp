#include "core/backend.h"

#include <wick/detail/recording.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace wick {
namespace detail {
namespace {

thread_local Recording* currentRecording = nullptr;
thread_local int openCapturedCalls = 0;
std::atomic<uint64_t> settingsChanges = 0;

[[noreturn]] void failToRecord(std::string_view what, std::string_view advice) {
  fail("a captured step cannot be replayed if it ", what, ". ", advice);
}

/// One T for each address, which all recordings have in common for as long as any holds it.
template <class T>
class SharedByAddress {
 public:
  /// Recordings may outlive static objects.
  static SharedByAddress& instance() {
    static auto* const made = new SharedByAddress;
    return *made;
  }

  template <class Make>
  std::shared_ptr<T> obtain(const void* address, const Make& make) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<T> object = objects_[address].lock();
    if (object != nullptr) return object;
    object.reset(new T(make()), [this, address](T* last) {
      const std::unique_ptr<T> owner(last);
      const std::lock_guard again(mutex_);
      if (const auto entry = objects_.find(address); entry != objects_.end() && entry->second.expired())
        objects_.erase(entry);
      size_ = objects_.size();
    });
    objects_[address] = object;
    size_ = objects_.size();
    return object;
  }

  /// Null if there is none.
  std::shared_ptr<T> extract(const void* address) {
    if (size_.load(std::memory_order_relaxed) == 0) return nullptr;
    const std::lock_guard lock(mutex_);
    const auto entry = objects_.extract(address);
    size_ = objects_.size();
    return entry.empty() ? nullptr : entry.mapped().lock();
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::weak_ptr<T>> objects_;
  std::atomic<size_t> size_ = 0;
};

/// All recordings together count as one of the block's references, so a count of 1 means that nobody else has it.
std::shared_ptr<const Tensor> sharedHoldOn(Storage& storage) {
  return SharedByAddress<Tensor>::instance().obtain(&storage, [&] {
    storage.references.fetch_add(1, std::memory_order_relaxed);
    return TensorAccess::adopt(&storage, DType::UInt8, {0}, {1});
  });
}

bool hasOneOwner(const Tensor& x) { return TensorAccess::storage(x).references.load(std::memory_order_relaxed) == 1; }

}  // namespace

CapturedCall::CapturedCall() { ++openCapturedCalls; }
CapturedCall::~CapturedCall() { --openCapturedCalls; }
bool CapturedCall::isOpen() { return openCapturedCalls > 0; }

void refuseToRecord(std::string_view what, std::string_view advice) {
  if (currentRecording != nullptr) failToRecord(what, advice);
}

void noteNewSettings() { ++settingsChanges; }
uint64_t settingsVersion() { return settingsChanges; }

Recording* Recording::current() { return currentRecording; }

Recording::Recording(Device device, std::shared_ptr<MemoryPool> memory) : device_(device), memory_(std::move(memory)) {}

Recording::~Recording() = default;

void Recording::record(const std::function<void()>& work) {
  graph_ = backendFor(device_).beginGraph(*this);
  require(graph_ != nullptr, device_, " cannot record a graph");
  currentRecording = this;
  try {
    const MemoryPool::Scope scope(memory_.get());
    work();
  } catch (...) {
    try {
      runFirstTime();
    } catch (const Error&) {  // NOLINT: the first failure is the cause of this one
    }
    throw;
  }
  runFirstTime();
  requireReplayable();
}

void Recording::runFirstTime() {
  currentRecording = nullptr;
  graph_->end();
  send(constants_);
  send(arguments_);
  // Another stream may still be at work on a block that the pool has taken over.
  std::vector<Storage*> all;
  for (const auto& [block, time] : std::exchange(lastUses_, {})) all.push_back(block);
  graph_->launch(all);
}

void Recording::requireReplayable() {
  for (const auto& [block, source] : std::exchange(uploaded_, {})) {
    if (!hasOneOwner(source)) {
      failToRecord(message("copies a tensor of shape ", source.sizes(), " from the CPU"),
                   "Move it to the GPU before the step. If it changes, pass it as an argument.");
    }
  }
  for (const Draw& draw : draws_) {
    if (!draw.isOnDevice) failToRecord("draws random numbers on the host", "Draw them on the GPU, or pass them in.");
    if (*draw.ended || std::find(reseeded_.begin(), reseeded_.end(), draw.generator) != reseeded_.end())
      failToRecord("draws from a generator that it makes or seeds", "Make and seed the generator before the step.");
  }
  if (hasLostTensor()) {
    failToRecord("replaces a tensor that it reads, as in total = total + loss",
                 "Change the tensor in place, with += or copy.");
  }
}

bool Recording::hasLostTensor() const {
  return std::any_of(borrowed_.begin(), borrowed_.end(), [](const auto& hold) { return hasOneOwner(*hold); });
}

bool Recording::canReplay() const {
  return graph_->isThisThreads() && !hasLostTensor() &&
         std::none_of(draws_.begin(), draws_.end(), [](const Draw& draw) { return draw.ended->load(); });
}

void Recording::replay() {
  for (const auto& action : actions_) action();
  send(arguments_);
  graph_->launch(blocks_);
}

Recording::Argument Recording::reserve(std::vector<Page>& pages, size_t bytes) {
  constexpr size_t kPageBytes = size_t{32} << 10;  // one transfer has the update constants of 500 parameters
  constexpr size_t kWidestLoad = 16;
  bytes = (bytes + kWidestLoad - 1) / kWidestLoad * kWidestLoad;
  if (pages.empty() || pages.back().used + bytes > pages.back().host.size()) {
    // A page is filled before the graph runs, so it cannot be a block that earlier kernels of the graph write to.
    const MemoryPool::Scope outside(nullptr);
    const size_t size = std::max(bytes, kPageBytes);
    pages.push_back({empty({static_cast<int64_t>(size)}, DType::UInt8, device_), std::vector<char>(size)});
  }
  Page& page = pages.back();
  const size_t start = std::exchange(page.used, page.used + bytes);
  return {page.host.data() + start, addressOf(page.device) + start};
}

const void* Recording::constant(const void* data, size_t bytes) {
  const Argument place = reserve(constants_, bytes);
  std::memcpy(place.host, data, bytes);
  return place.device;
}

void Recording::send(const std::vector<Page>& pages) const {
  for (const Page& page : pages)
    backendFor(device_).upload(page.device.narrow(0, 0, static_cast<int64_t>(page.used)), page.host.data());
}

void Recording::noteAllocation(Storage& storage) {
  lastUses_[&storage] = ++time_;
  if (!memory_->owns(storage)) keep(sharedHoldOn(storage));
}

void Recording::noteUse(Storage& storage) {
  if (!lastUses_.insert_or_assign(&storage, ++time_).second) return;
  borrowed_.push_back(sharedHoldOn(storage));
  blocks_.push_back(&storage);
}

void Recording::noteUpload(const Tensor& source) { uploaded_.emplace(&TensorAccess::storage(source), source); }

uint64_t Recording::lastUseOf(const Tensor& x) const {
  const auto use = x.defined() ? lastUses_.find(&TensorAccess::storage(x)) : lastUses_.end();
  return use != lastUses_.end() ? use->second : 0;
}

uint64_t* Recording::noteDraw(const void* generator, uint64_t seed, uint64_t position, uint64_t count) {
  const Argument origin = argument(2 * sizeof(uint64_t));
  auto ended = SharedByAddress<std::atomic<bool>>::instance().obtain(generator, [] { return false; });
  draws_.push_back(
      {generator, std::move(ended), seed, position, count, static_cast<const uint64_t*>(origin.device), count == 0});
  return new (origin.host) uint64_t[2]{seed, position};
}

RandomDraw Recording::locate(const RandomDraw& draw) {
  const auto noted = std::find_if(draws_.rbegin(), draws_.rend(), [&](const Draw& one) {
    return one.seed == draw.seed && draw.position - one.position < one.count;
  });
  if (noted == draws_.rend())
    failToRecord("uses random numbers that were drawn before it", "Put the forward pass in the step too.");
  noted->isOnDevice = true;
  RandomDraw located = draw;
  located.position -= noted->position;
  located.origin = noted->origin;
  return located;
}

void Recording::noteEndOfGenerator(const void* generator) {
  if (const auto ended = SharedByAddress<std::atomic<bool>>::instance().extract(generator)) *ended = true;
}

}  // namespace detail

RandomDraw replayable(const RandomDraw& draw) {
  detail::Recording* recording = detail::Recording::current();
  return recording != nullptr && draw.origin == nullptr ? recording->locate(draw) : draw;
}

}  // namespace wick
