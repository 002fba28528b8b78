// Holds a training step of the benchmark's networks, at their full sizes, to a number of launches and to no wait.
#include "../../bench/workloads.h"
#include "cuda/fake_gpu/fake_gpu.h"
#include "libraries/cudnn_library.h"
#include "support/support.h"

#include <wick/nn/finetuning.h>

#include <algorithm>

namespace {

constexpr bool kHasCudnn = WICK_CUDNN;

struct StepCost {
  int64_t launches;
  int64_t waits;
  int64_t replays;
  size_t peakBytes;
};

StepCost costOfStep(const std::string& name, bool mixedPrecision) {
  const std::vector<bench::Workload> all = bench::workloads();
  const auto workload = std::find_if(all.begin(), all.end(), [&](const auto& w) { return w.name == name; });
  REQUIRE(workload != all.end());
  const bench::Step step = [&] {
    const wick::nn::SkipInitialization skip;
    return workload->prepare({.device = test::device(), .mixedPrecision = mixedPrecision});
  }();
  wick::emptyCache();
  fake_gpu::peakBytes = 0;
  step.run();  // plainly
  step.run();  // recorded
  const fake_gpu::Counts& counts = fake_gpu::counts;
  const StepCost before{counts.launches, counts.waits, counts.replayedGraphs, 0};
  step.run();
  return {counts.launches - before.launches, counts.waits - before.waits, counts.replayedGraphs - before.replays,
          fake_gpu::peakBytes};
}

class CountingOnly {
 public:
  CountingOnly() {
    wick::emptyCache();
    wick::setExperimentalGpuPaths(true);
  }
  CountingOnly(const CountingOnly&) = delete;
  CountingOnly& operator=(const CountingOnly&) = delete;
  ~CountingOnly() {
    wick::setExperimentalGpuPaths(pathsBefore_);
    wick::emptyCache();
  }

 private:
  bool pathsBefore_ = wick::experimentalGpuPaths();
  fake_gpu::SkippedArithmetic skipped_;
};

struct LaunchLimit {
  const char* name;
  int64_t launches;
  bool needsCudnn;
};

constexpr LaunchLimit kLaunchLimits[] = {
    {"tiny", 22, false}, {"transformer", 100, false}, {"resnet18", 280, true},   {"mobilenet", 200, true},
    {"gpt", 280, true},  {"gpt2", 550, true},         {"lstm-large", 600, true},
};

}  // namespace

// It has a CTest test of its own, and the other runs skip it.
TEST_SUITE("launches" * doctest::skip()) {
  TEST_CASE("a captured training step stays within its launches, and never waits") {
    const CountingOnly counting;
    for (const LaunchLimit& limit : kLaunchLimits) {
      if (limit.needsCudnn && !kHasCudnn) {
        MESSAGE(std::string(limit.name), " is left out, since this build has no cuDNN");
        continue;
      }
      for (const bool mixedPrecision : {false, true}) {
        const std::string name = limit.name;
        const StepCost cost = costOfStep(name, mixedPrecision);
        MESSAGE(name, std::string(mixedPrecision ? " in BFloat16: " : " in Float32: "), cost.launches, " launches, ",
                cost.peakBytes / 1000000, " MB");
        CHECK(cost.replays == 1);
        CHECK(cost.launches > 0);
        CHECK(cost.launches <= limit.launches);
        CHECK(cost.waits == 0);
        if (name == "gpt2" && mixedPrecision) CHECK(cost.peakBytes < 10'000'000'000);
      }
    }
  }
}
