#include "cuda/fake_gpu/fibres.h"

#include <sys/mman.h>
#include <boost/context/detail/fcontext.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#if defined(__has_feature)
#define WICK_HAS_FEATURE(name) __has_feature(name)
#else
#define WICK_HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || WICK_HAS_FEATURE(address_sanitizer)
#define WICK_ASAN
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_THREAD__) || WICK_HAS_FEATURE(thread_sanitizer)
#define WICK_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace wick::gpu {
namespace {

// Boost's fiber class ends with its function, and tells a sanitizer of a switch only if Boost was built for that.
namespace context = boost::context::detail;

constexpr size_t kStackBytes = 256 << 10;
constexpr size_t kStackGuardBytes = 64 << 10;
constexpr size_t kSharedAlignment = 32;
constexpr size_t kSharedGuardBytes = 256;
constexpr char kPoison = '\xFF';  // NaN in every floating type

thread_local const char* faultOfKernel = nullptr;

}  // namespace

struct HostBlock::Fibre {
  struct Switch {
    Fibre* from;
    Fibre* to;
  };

  /// The stack of whoever calls `run`.
  Fibre() = default;

  explicit Fibre(HostBlock& owner)
      : block(&owner),
        mapping(mmap(nullptr, kStackGuardBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                     -1, 0)),
        size(kStackBytes) {
    char* const stack = static_cast<char*>(mapping) + kStackGuardBytes;
    if (mapping == MAP_FAILED || mprotect(stack, size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    bottom = stack;
    resumption = context::make_fcontext(stack + size, size, &Fibre::enter);
#ifdef WICK_TSAN
    ofSanitizer = __tsan_create_fiber(0);
#endif
  }

  Fibre(const Fibre&) = delete;
  Fibre& operator=(const Fibre&) = delete;

  ~Fibre() {
    if (mapping == nullptr) return;
#ifdef WICK_ASAN
    __asan_unpoison_memory_region(bottom, size);
#endif
#ifdef WICK_TSAN
    __tsan_destroy_fiber(ofSanitizer);
#endif
    munmap(mapping, kStackGuardBytes + kStackBytes);
  }

  [[noreturn]] static void enter(context::transfer_t transfer) {
    Fibre& own = arrive(transfer);
    while (true) {
      own.block->startThreads(own);
      own.block->spare_.push_back(&own);
      own.block->leave(own);
    }
  }

  static Fibre& arrive(context::transfer_t transfer) {
    const auto [from, to] = *static_cast<const Switch*>(transfer.data);
#ifdef WICK_ASAN
    __sanitizer_finish_switch_fiber(to->ofSanitizer, &from->bottom, &from->size);
#endif
    from->resumption = transfer.fctx;
    return *to;
  }

  void switchTo(Fibre& next) {
    Switch both{this, &next};
    const context::fcontext_t target = next.resumption;
#ifdef WICK_ASAN
    __sanitizer_start_switch_fiber(&ofSanitizer, next.bottom, next.size);
#endif
#ifdef WICK_TSAN
    __tsan_switch_to_fiber(next.ofSanitizer, 0);
#endif
    arrive(context::jump_fcontext(target, &both));
  }

  HostBlock* block = nullptr;
  void* mapping = nullptr;
  const void* bottom = nullptr;
  size_t size = 0;
  context::fcontext_t resumption = nullptr;
  void* ofSanitizer = nullptr;
};

HostBlock::HostBlock() : host_(std::make_unique<Fibre>()) {}
HostBlock::~HostBlock() = default;

const char* HostBlock::run(const std::function<void(const Thread&)>& kernel, const Grid& grid, unsigned block,
                           bool shuffled) {
  shared_.assign(kSharedAlignment + grid.sharedBytes + kSharedGuardBytes, kPoison);
  char* const shared =
      shared_.data() + kSharedAlignment - reinterpret_cast<uintptr_t>(shared_.data()) % kSharedAlignment;
  kernel_ = &kernel;
  first_ = {0, grid.threads, block, static_cast<unsigned>(grid.blocks), this, shared};
  shuffled_ = shuffled;
  random_.seed(block + 1);
  finished_ = 0;
  stackOf_.assign(grid.threads, nullptr);
  warps_.resize(std::max<size_t>(warps_.size(), (grid.threads + kWarp - 1) / kWarp));
  ready_.resize(grid.threads);
  std::iota(ready_.rbegin(), ready_.rend(), 0);
  if (shuffled) std::shuffle(ready_.begin(), ready_.end(), random_);
#ifdef WICK_TSAN
  host_->ofSanitizer = __tsan_get_current_fiber();
#endif
  startThreads(*host_);
  leave(*host_);

  const auto isPoison = [](char byte) { return byte == kPoison; };
  if (!std::all_of(shared_.data(), shared, isPoison) ||
      !std::all_of(shared + grid.sharedBytes, shared_.data() + shared_.size(), isPoison)) {
    faultOnHost("a block wrote outside its shared memory");
  }
  return std::exchange(faultOfKernel, nullptr);
}

void HostBlock::startThreads(Fibre& own) {
  while (!ready_.empty() && stackOf_[ready_.back()] == nullptr) {
    Thread thread = first_;
    thread.index = ready_.back();
    ready_.pop_back();
    stackOf_[thread.index] = &own;
    (*kernel_)(thread);
    ++finished_;
  }
}

void HostBlock::leave(Fibre& own) {
  if (ready_.empty() && finished_ < first_.count) {
    // They run on to their ends, so that their stacks can be used again.
    faultOnHost("some threads wait at a barrier or a shuffle that the others never come to");
    release(barrier_);
    for (Meeting& warp : warps_) release(warp);
  }
  Fibre* next = ready_.empty() ? host_.get() : stackOf_[ready_.back()];
  if (next == nullptr) {
    next = &spareFibre();
  } else if (!ready_.empty()) {
    ready_.pop_back();
  }
  if (next != &own) own.switchTo(*next);
}

HostBlock::Fibre& HostBlock::spareFibre() {
  if (spare_.empty()) return *fibres_.emplace_back(std::make_unique<Fibre>(*this));
  Fibre* const fibre = spare_.back();
  spare_.pop_back();
  return *fibre;
}

void HostBlock::release(Meeting& meeting) {
  if (shuffled_) {
    std::shuffle(meeting.waiting.begin(), meeting.waiting.end(), random_);
  } else {
    std::sort(meeting.waiting.begin(), meeting.waiting.end(), std::greater());
  }
  ready_.insert(ready_.end(), meeting.waiting.begin(), meeting.waiting.end());
  meeting.waiting.clear();
  meeting.turn ^= 1;
}

void HostBlock::meet(Meeting& meeting, int thread, int expected) {
  meeting.waiting.push_back(thread);
  if (std::ssize(meeting.waiting) == expected) release(meeting);
  leave(*stackOf_[thread]);
}

bool HostBlock::wait(int thread, bool vote) {
  uint64_t& votes = barrier_.slots[barrier_.turn][0];
  votes = (barrier_.waiting.empty() ? 0 : votes) + (vote ? 1 : 0);
  meet(barrier_, thread, first_.count);
  return votes > 0;
}

void HostBlock::exchange(int thread, void* value, size_t bytes, int laneMask) {
  if (bytes > sizeof(uint64_t) || laneMask < 0 || laneMask >= kWarp) return faultOnHost("a shuffle has bad arguments");
  Meeting& warp = warps_[thread / kWarp];
  auto& slots = warp.slots[warp.turn];
  std::memcpy(&slots[thread % kWarp], value, bytes);
  meet(warp, thread, kWarp);
  std::memcpy(value, &slots[(thread % kWarp) ^ laneMask], bytes);
}

bool waitOnHost(HostBlock& block, int thread, bool vote) { return block.wait(thread, vote); }

void exchangeOnHost(HostBlock& block, int thread, void* value, size_t bytes, int laneMask) {
  block.exchange(thread, value, bytes, laneMask);
}

void faultOnHost(const char* reason) {
  if (faultOfKernel == nullptr) faultOfKernel = reason;
}

}  // namespace wick::gpu
