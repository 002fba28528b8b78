#include "cuda/fake_gpu/fake_gpu.h"
#include "cuda/fake_gpu/fibres.h"
#include "kernels/blocks.h"
#include "kernels/launch.h"

#include <semaphore.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>

namespace wick::gpu {
namespace {

/// The second thread. It always runs its half, and starting and finishing have a semaphore each: with one lock for
/// both, ThreadSanitizer would see one half as ordered before the other, and miss their races.
class Partner {
 public:
  Partner() {
    sem_init(&started_, 0, 0);
    sem_init(&finished_, 0, 0);
  }

  void runBeside(const std::function<void()>& theirs, const std::function<void()>& ours) {
    const std::lock_guard turn(turn_);
    job_ = &theirs;
    sem_post(&started_);
    ours();
    sem_wait(&finished_);
  }

  void work() {
    while (sem_wait(&started_) == 0) {
      (*job_)();
      sem_post(&finished_);
    }
  }

 private:
  std::mutex turn_;
  sem_t started_{};
  sem_t finished_{};
  const std::function<void()>* job_ = nullptr;
};

Partner& partner() {
  static auto* const instance = [] {
    auto* made = new Partner;
    std::thread([made] { made->work(); }).detach();
    return made;
  }();
  return *instance;
}

/// One launch at a time runs its blocks, since ThreadSanitizer counts each fibre as a thread and has room for few.
struct Multiprocessors {
  std::mutex turn;
  std::array<HostBlock, 2> blocks;
};

Multiprocessors& multiprocessors() {
  static auto* const instance = new Multiprocessors;
  return *instance;
}

}  // namespace

void runOnHost(cudaStream_t stream, int64_t count, int64_t phases,
               std::function<void(int64_t, std::span<const int64_t>)> run) {
  using fake_gpu::Schedule;
  require(fake_gpu::isCurrent(stream) && count > 0,
          "fake GPU: a launch needs a stream of the current device, and work");

  fake_gpu::enqueue(stream, [count, phases, run = std::move(run)] {
    const Schedule schedule = fake_gpu::schedule();
    std::vector<int64_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    if (schedule != Schedule::Ordered) std::shuffle(indices.begin(), indices.end(), std::minstd_rand(count));
    const std::span all(indices);
    for (int64_t phase = 0; phase < phases; ++phase) {
      if (schedule != Schedule::Threads || count == 1) {
        run(phase, all);
      } else {
        partner().runBeside([&] { run(phase, all.first(count / 2)); }, [&] { run(phase, all.subspan(count / 2)); });
      }
    }
  });
}

size_t mostSharedBytes(const GpuBackend& /*gpu*/) {
  const int capability = fake_gpu::computeCapability;
  return size_t{1024} * (capability >= 90 ? 227 : capability == 80 ? 163 : capability > 80 ? 99 : 64);
}

void runBlocksOnHost(const GpuBackend& gpu, const Grid& grid, int mostThreads,
                     std::function<void(const Thread&)> kernel) {
  using fake_gpu::Schedule;
  constexpr int kMostThreads = 1024;
  cudaStream_t stream = gpu.stream().activate();
  require(fake_gpu::isCurrent(stream) && grid.blocks > 0 && grid.threads > 0,
          "fake GPU: a launch needs a stream of the current device, and work");
  require(grid.threads <= mostThreads && mostThreads <= kMostThreads, "fake GPU: a block has ", grid.threads,
          " threads, and its kernel allows ", mostThreads, ", but the most is ", kMostThreads);
  require(grid.sharedBytes <= mostSharedBytes(gpu), "fake GPU: a block asks for ", grid.sharedBytes,
          " bytes of shared memory, but the most is ", mostSharedBytes(gpu));

  fake_gpu::enqueue(stream, [grid, kernel = std::move(kernel)] {
    const Schedule schedule = fake_gpu::schedule();
    std::vector<unsigned> order(grid.blocks);
    std::iota(order.begin(), order.end(), 0);
    if (schedule != Schedule::Ordered) std::shuffle(order.begin(), order.end(), std::minstd_rand(grid.blocks));
    const std::lock_guard turn(multiprocessors().turn);
    std::array<const char*, 2> faults{};
    const auto run = [&](size_t which, std::span<const unsigned> blocks) {
      for (const unsigned block : blocks) {
        const char* fault = multiprocessors().blocks[which].run(kernel, grid, block, schedule != Schedule::Ordered);
        if (fault != nullptr) faults[which] = fault;
      }
    };
    const std::span all(order);
    if (schedule != Schedule::Threads || grid.blocks == 1) {
      run(0, all);
    } else {
      partner().runBeside([&] { run(1, all.first(all.size() / 2)); }, [&] { run(0, all.subspan(all.size() / 2)); });
    }
    for (const char* fault : faults) {
      if (fault != nullptr) fail("fake GPU: ", fault);
    }
  });
}

}  // namespace wick::gpu
