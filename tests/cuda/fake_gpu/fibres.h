// Runs the threads of a block on one thread of the host, each until it must wait for others.
#pragma once

#include "kernels/thread.h"

#include <array>
#include <memory>
#include <random>
#include <vector>

namespace wick::gpu {

/// A thread that waits keeps its stack, a fibre, and the next takes another. So a kernel that never waits runs on the
/// caller's stack alone. A warp goes as far as it can before another starts, so that what it reads without a barrier
/// has not been written.
class HostBlock {
 public:
  HostBlock();
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  /// Returns what the block did that CUDA does not allow, or null.
  const char* run(const std::function<void(const Thread&)>& kernel, const Grid& grid, unsigned block, bool shuffled);

  bool wait(int thread, bool vote);
  void exchange(int thread, void* value, size_t bytes, int laneMask);

  /// How many stacks it has needed, which it keeps.
  size_t fibreCount() const { return fibres_.size(); }

 private:
  struct Fibre;

  /// Threads that wait for each other. Meetings take turns with two sets of slots, since a thread may come to the next
  /// before another has read what the last one left.
  struct Meeting {
    std::vector<int> waiting;
    size_t turn = 0;
    std::array<std::array<uint64_t, kWarp>, 2> slots{};
  };

  void meet(Meeting& meeting, int thread, int expected);
  void release(Meeting& meeting);
  /// Runs threads on this stack for as long as the next has not started.
  void startThreads(Fibre& own);
  /// Goes on with the next thread that can, or at the end with the caller of `run`.
  void leave(Fibre& own);
  Fibre& spareFibre();

  const std::function<void(const Thread&)>* kernel_ = nullptr;
  Thread first_{};
  bool shuffled_ = false;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  int finished_ = 0;
  std::vector<int> ready_;       ///< the last is the next
  std::vector<Fibre*> stackOf_;  ///< null until the thread starts
  Meeting barrier_;
  std::vector<Meeting> warps_;
  std::vector<char> shared_;
  std::unique_ptr<Fibre> host_;
  std::vector<std::unique_ptr<Fibre>> fibres_;
  std::vector<Fibre*> spare_;
};

}  // namespace wick::gpu
