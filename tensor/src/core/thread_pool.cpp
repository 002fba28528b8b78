#include "core/thread_pool.h"

#include "core/usable_cores.h"

#include <wick/detail/message.h>
#include <wick/detail/parts.h>
#include <wick/detail/solo_scope.h>

#include <hwy/cache_control.h>

#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace wick {
namespace {

constexpr int kMostThreads = 1024;
// Long enough to bridge the serial stretches of a training step, since waking a sleeper takes tens of microseconds.
constexpr std::chrono::microseconds kSpinTime{300};
constexpr int kSpinsBetweenYields = 256;

std::atomic<int> threadCount = 0;  // 0 until it is first needed
thread_local bool runsSolo = false;

int defaultThreadCount() {
  const char* setting = std::getenv("WICK_NUM_THREADS");
  if (setting == nullptr || *setting == '\0') return std::min(usableCores(), kMostThreads);
  const std::string_view text = setting;
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  require(error == std::errc() && end == text.end() && count >= 1 && count <= kMostThreads,
          "WICK_NUM_THREADS must be a whole number from 1 to ", kMostThreads, ", but it is \"", text, "\"");
  return count;
}

/// Spins until `done()`, and returns false if `stop()` comes first. It yields, in case the awaited thread needs this
/// core.
template <class Done, class Stop>
bool spinUntil(const Done& done, const Stop& stop) {
  for (int spins = 1; !done(); ++spins) {
    hwy::Pause();
    if (spins % kSpinsBetweenYields != 0) continue;
    if (stop()) return false;
    std::this_thread::yield();
  }
  return true;
}

/// Part i goes to worker i, whose cache holds what it did last time. The caller runs part 0, then takes back any part
/// that has not been started, so a worker that is asleep or has lost its core delays nobody.
class Pool {
 public:
  void run(int parts, void (*run)(const void*, int), const void* context) {
    hire(parts);
    run_ = run;
    context_ = context;
    unfinished_.store(parts, std::memory_order_relaxed);
    for (int part = 1; part < parts; ++part) offer(mailboxes_[part]);
    execute(0);
    for (int part = 1; part < parts; ++part) {
      if (claim(part)) execute(part);
    }
    spinUntil([&] { return unfinished_.load(std::memory_order_acquire) == 0; }, [] { return false; });
    if (failed_.load(std::memory_order_relaxed)) {
      failed_ = false;
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  struct alignas(64) Mailbox {
    std::atomic<bool> offered = false;
    std::atomic<bool> asleep = false;
    std::mutex mutex;
    std::condition_variable bell;
  };

  void hire(int parts) {
    try {
      for (; hired_ < parts; ++hired_) std::thread([this, part = hired_] { work(part); }).detach();
    } catch (const std::system_error&) {
      // The system allows no more threads: the caller takes their parts.
    }
  }

  static void offer(Mailbox& mailbox) {
    mailbox.offered = true;
    if (mailbox.asleep) {
      const std::lock_guard lock(mailbox.mutex);
      mailbox.bell.notify_one();
    }
  }

  bool claim(int part) {
    std::atomic<bool>& offered = mailboxes_[part].offered;
    return offered.load(std::memory_order_relaxed) && offered.exchange(false);
  }

  void execute(int part) {
    try {
      run_(context_, part);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    unfinished_.fetch_sub(1, std::memory_order_release);
  }

  [[noreturn]] void work(int part) {
    Mailbox& mailbox = mailboxes_[part];
    while (true) {
      const auto bedtime = std::chrono::steady_clock::now() + kSpinTime;
      if (spinUntil([&] { return claim(part); }, [&] { return std::chrono::steady_clock::now() > bedtime; })) {
        execute(part);
        continue;
      }
      std::unique_lock lock(mailbox.mutex);
      mailbox.asleep = true;
      if (!mailbox.offered) mailbox.bell.wait(lock);
      mailbox.asleep = false;
    }
  }

  std::array<Mailbox, kMostThreads> mailboxes_;
  int hired_ = 1;
  void (*run_)(const void*, int) = nullptr;
  const void* context_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  alignas(64) std::atomic<int> unfinished_ = 0;
};

std::atomic<bool> poolBusy = false;
Pool* pool = nullptr;  // never destroyed, so that its workers can outlive main
std::atomic<detail::PartsRunner> replacement = nullptr;

bool tryLockPool() { return !poolBusy.load(std::memory_order_relaxed) && !poolBusy.exchange(true); }

}  // namespace

void setNumThreads(int count) {
  require(count >= 1 && count <= kMostThreads, "setNumThreads: the count must be from 1 to ", kMostThreads,
          ", but it is ", count);
  threadCount = count;
}

detail::SoloScope::SoloScope(bool solo) : outer_(runsSolo) { runsSolo = runsSolo || solo; }
detail::SoloScope::~SoloScope() { runsSolo = outer_; }
bool detail::SoloScope::isOpen() { return runsSolo; }

int numThreads() {
  if (runsSolo) return 1;
  if (threadCount.load(std::memory_order_relaxed) == 0) {
    int unset = 0;
    threadCount.compare_exchange_strong(unset, defaultThreadCount());
  }
  return threadCount.load(std::memory_order_relaxed);
}

void runParts(int parts, void (*run)(const void*, int), const void* context) {
  if (parts == 1 || runsSolo || !tryLockPool()) {
    for (int part = 0; part < parts; ++part) run(context, part);
    return;
  }
  struct Unlock {
    ~Unlock() { unlockPool(false); }
  } const unlock;
  if (const detail::PartsRunner runner = replacement.load(std::memory_order_relaxed))
    return runner(parts, run, context);
  if (pool == nullptr) pool = new Pool;
  pool->run(parts, run, context);
}

void detail::replacePool(PartsRunner runner) { replacement = runner; }

void lockPool() {
  spinUntil(tryLockPool, [] { return false; });
}

void unlockPool(bool inChild) {
  if (inChild) pool = nullptr;
  poolBusy.store(false, std::memory_order_release);
}

}  // namespace wick
