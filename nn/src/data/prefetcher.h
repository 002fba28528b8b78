#pragma once

#include "data/batches.h"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace wick::data {

/// Threads that make the batches after the one that was last taken.
class Prefetcher {
 public:
  explicit Prefetcher(const Batches& batches);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() { stop(); }

  /// What `Batches::make` gives or throws.
  ValuePair take(const detail::Epoch& epoch, int64_t offset);

  /// In the child of a fork, which has none of the threads, it can be neither used nor destroyed.
  bool isOrphan() const { return getpid() != process_; }
  struct DeleteUnlessOrphan {
    void operator()(const Prefetcher* prefetcher) const {
      if (!prefetcher->isOrphan()) delete prefetcher;
    }
  };

 private:
  struct Slot {
    ValuePair batch;
    std::exception_ptr error;
    bool ready = false;
  };

  void work();
  void stop();

  const Batches& batches_;
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;  ///< a ring
  detail::Epoch epoch_;
  uint64_t plan_ = 0;  ///< counts the changes of course, so that a batch made for an earlier one is dropped
  int64_t claimedOffset_ = 0, takenOffset_ = 0;
  size_t claimed_ = 0, taken_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace wick::data
