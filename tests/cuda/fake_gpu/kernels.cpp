#include "cuda/fake_gpu/fake_gpu.h"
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

}  // namespace wick::gpu
