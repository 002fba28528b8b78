// Runs the sweeps. With WICK_TEST_SWEEPS=full each takes every combination of its sizes, and otherwise a sample of the
// small ones, which an unoptimised build or the fake GPU can afford. One whose name starts with "gpu" has the sizes of
// the GPU's kernels in blocks, and runs only there, with the switch on.
#include "support/experimental_gpu.h"
#include "support/support.h"
#include "support/sweep.h"

#include <random>

using sweep::Choices;
using sweep::Sizes;
using sweep::Trial;
using namespace test;

namespace {

/// Takes everything at random.
class SampledChoices : public Choices {
 public:
  int64_t choose(Kind /*kind*/, const Sizes& candidates) override { return candidates[random_() % candidates.size()]; }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

/// Counts through the combinations like an odometer. A choice's candidates may depend on the choices before it.
class AllChoices : public SampledChoices {
 public:
  int64_t choose(Kind kind, const Sizes& candidates) override {
    if (kind == Kind::Option) return SampledChoices::choose(kind, candidates);
    if (next_ == digits_.size()) digits_.push_back({0, candidates.size()});
    REQUIRE_MESSAGE(digits_[next_].count == candidates.size(), "the sizes of a sweep depend on a random choice");
    return candidates[digits_[next_++].index];
  }

  /// Returns false after the last combination.
  bool advance() {
    next_ = 0;
    while (!digits_.empty() && ++digits_.back().index == digits_.back().count) digits_.pop_back();
    return !digits_.empty();
  }

 private:
  struct Digit {
    size_t index;
    size_t count;
  };

  std::vector<Digit> digits_;
  size_t next_ = 0;
};

struct SweepOutcome {
  void add(Trial trial, const sweep::Sweep& sweep) {
    failure = trial.run(sweep.body);
    trials += trial.wasGivenUp() ? 0 : 1;
  }

  std::string failure;
  int64_t trials = 0;
};

SweepOutcome runEveryTrial(const sweep::Sweep& sweep, DType dtype) {
  AllChoices choices;
  SweepOutcome outcome;
  do outcome.add(Trial(choices, dtype, device(), kInfinity), sweep);
  while (outcome.failure.empty() && choices.advance());
  return outcome;
}

/// A few small trials, or one larger trial of a sweep that has no small ones.
SweepOutcome runSomeTrials(const sweep::Sweep& sweep, DType dtype, Choices& choices) {
  SweepOutcome outcome;
  const auto sample = [&](int64_t trials, double mostWork) {
    for (int attempt = 0; attempt < 100 && outcome.trials < trials && outcome.failure.empty(); ++attempt)
      outcome.add(Trial(choices, dtype, device(), mostWork), sweep);
  };
  sample(device().isCpu() ? 4 : 10, 1e6);  // the CPU repeats them for each vector target
  sample(1, 1e7);
  return outcome;
}

}  // namespace

TEST_SUITE_BEGIN("sweeps");

TEST_CASE("tuned kernels match plain loops at the edges of their blocks") {
  const char* setting = std::getenv("WICK_TEST_SWEEPS");
  const bool full = setting != nullptr && std::string(setting) == "full";
  for (const sweep::Sweep& sweep : sweep::sweeps()) {
    const bool forGpu = sweep.name.starts_with("gpu");
    if (forGpu && device().isCpu()) continue;
    SUBCASE(sweep.name.c_str()) {
      const ExperimentalGpu paths(forGpu || experimentalGpuPaths());
      SampledChoices sampled;
      for (const int64_t target : sweep::vectorTargets()) {
        sweep::withVectorTarget(target, [&] {
          for (const DType dtype : {DType::Float32, DType::Float64}) {
            const SweepOutcome outcome = full ? runEveryTrial(sweep, dtype) : runSomeTrials(sweep, dtype, sampled);
            CHECK_EQ(outcome.failure, std::string());
            if (full) CHECK(outcome.trials > 0);
          }
        });
        if (!device().isCpu()) break;
      }
    }
  }
}

TEST_CASE("each vector target runs kernels of its own") {
  int64_t wider = INT64_MAX;
  for (const int64_t target : sweep::vectorTargets()) {
    sweep::withVectorTarget(target, [&] {
      SampledChoices choices;
      const Trial trial(choices, DType::Float32, device(), 0);
      CHECK(trial.lanes() <= wider);
      CHECK((trial.lanes() < wider || trial.lanes() == 4));  // NEON is as wide as the portable vectors
      wider = trial.lanes();
    });
  }
}

TEST_CASE("a trial reports a wrong element, a write to a gap, and a body that compares nothing") {
  const auto failureOf = [](void (*body)(Trial&)) {
    SampledChoices choices;
    return Trial(choices, DType::Float32, device(), 0).run(body);
  };
  CHECK(failureOf([](Trial& trial) {
          sweep::Operand x = trial.operand("x", {2, 3});
          x.values[4] += 1e-3;
          trial.expect("x", x.tensor, x.values);
        }).starts_with("element 4 of x"));
  CHECK(failureOf([](Trial& trial) {
          const Tensor y = trial.destination("y", {2, 3}, sweep::Layout::Gaps).tensor;
          y.asStrided({4}, {1}, y.storageOffset()).zero();
        }).starts_with("a gap"));
  CHECK(failureOf([](Trial& /*trial*/) {}).starts_with("nothing"));
}

TEST_CASE("in Float32 a small result does not pass as zero, unless a scale says that its terms cancel") {
  const Tensor zero = tensor({0}, {}, DType::Float32);
  CHECK(!mismatch(zero, tensor({1e-6})).empty());
  CHECK(!mismatch(zero, tensor({1e-6}), 1e-3).empty());
  CHECK(mismatch(zero, tensor({1e-6}), 1e-3, 1).empty());
}
