#include "support/networks.h"

#include <sstream>

using namespace test;
using namespace wick::nn;

namespace {

/// An optimizer with the schedules of tests/data/make_schedules.py, whose names spaces separate.
struct ScheduledRun {
  explicit ScheduledRun(const std::string& names) {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      if (name == "step") add<optim::StepSchedule>(optim::StepOptions{3, 0.6});
      if (name == "cosine") add<optim::CosineSchedule>(optim::CosineOptions{16});
      if (name == "floored") add<optim::CosineSchedule>(optim::CosineOptions{20, 0.02});
      if (name == "warm") add<optim::WarmUpSchedule>(optim::WarmUpOptions{8, 0.25});
      if (name == "plateau") add<optim::PlateauSchedule>(optim::PlateauOptions{0.5, 4});
      if (name == "cycle") add<optim::OneCycleSchedule>(optim::OneCycleOptions{17});
      if (name == "set")
        actions.emplace_back([this] {
          if (steps == 9) sgd.setLearningRate(0.3);
        });
    }
  }

  template <class Schedule, class Options>
  void add(const Options& options) {
    const auto schedule = std::make_shared<Schedule>(sgd, options);
    schedules.push_back(schedule);
    actions.emplace_back([schedule] {
      if constexpr (std::is_same_v<Schedule, optim::PlateauSchedule>) {
        schedule->step(1);
      } else {
        schedule->step();
      }
    });
  }

  /// The rate after each step.
  std::vector<double> runTo(int end) {
    std::vector<double> rates;
    for (; steps < end; ++steps) {
      for (const auto& action : actions) action();
      rates.push_back(sgd.learningRate());
    }
    return rates;
  }

  void checkpoint(Archive& archive) {
    archive.value("steps", steps);
    archive.value("sgd", sgd);
    for (size_t i = 0; i < schedules.size(); ++i) archive.value(std::to_string(i), *schedules[i]);
  }

  CMul net{1};
  optim::SGD sgd{net, {.learningRate = 0.1}};
  std::vector<std::shared_ptr<optim::Schedule>> schedules;
  std::vector<std::function<void()>> actions;
  int steps = 0;
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("schedules and setLearningRate compose as PyTorch's do, in every order") {
  const TensorMap expected = loadTensors(WICK_TESTS_DIR "/data/schedules.safetensors");
  CHECK(expected.size() == 51);
  for (const auto& entry : expected) {
    const std::string& names = entry.first;
    CAPTURE(names);
    CHECK_CLOSE(tensor(ScheduledRun(names).runTo(16)), entry.second, 1e-14);
  }
}

TEST_CASE("schedules resume to the same bits, also just after one has changed the other's rate") {
  const TemporaryFolder folder;
  for (const char* names : {"cosine step", "floored set", "warm warm", "cosine plateau", "cycle floored"}) {
    for (const int stop : {3, 6, 10}) {
      INFO(names, " from step ", stop);
      ScheduledRun whole(names);
      ScheduledRun saved(names);
      ScheduledRun resumed(names);
      whole.runTo(stop);
      saved.runTo(stop);
      Checkpoint(saved.net).add("run", saved).save(folder / "run");
      Checkpoint(resumed.net).add("run", resumed).load(folder / "run");
      const std::vector<double> rates = whole.runTo(18);
      CHECK(saved.runTo(18) == rates);
      CHECK(resumed.runTo(18) == rates);
    }
  }
}

TEST_CASE("each schedule goes on from a checkpoint that 0.1.0 saved") {
  // That release saved these runs, under their names, after five steps.
  const std::vector<std::string> names{"step", "cosine", "floored", "warm", "plateau", "cycle", "warm cosine"};
  CMul net(1);
  Checkpoint checkpoint(net);
  std::map<std::string, ScheduledRun> runs;
  for (const std::string& name : names) checkpoint.add(name, runs.try_emplace(name, name).first->second);
  checkpoint.load(WICK_TESTS_DIR "/data/schedules-0.1.0.safetensors");
  const TensorMap expected = loadTensors(WICK_TESTS_DIR "/data/schedules.safetensors");
  for (const std::string& name : names) {
    CAPTURE(name);
    CHECK_CLOSE(tensor(runs.at(name).runTo(16)), expected.at(name).narrow(0, 5, 11), 1e-14);
  }
}

TEST_CASE("a cosine that has ended leaves the rate alone, and can be resumed with more steps") {
  const TemporaryFolder folder;
  ScheduledRun ended("cosine");
  CHECK(ended.runTo(16).back() == 0);
  Checkpoint(ended.net).add("run", ended).save(folder / "run");
  ended.sgd.setLearningRate(0.5);
  CHECK(ended.runTo(18).back() == 0.5);

  ScheduledRun longer("");
  longer.add<optim::CosineSchedule>(optim::CosineOptions{34});
  Checkpoint(longer.net).add("run", longer).load(folder / "run");
  CHECK(longer.runTo(17).back() == doctest::Approx(0.05));
}

TEST_CASE("a warm-up multiplies whatever else sets the rate") {
  for (const std::string other : {"floored", "cycle"}) {
    const Tensor factors = clamp(0.25 + 0.75 / 8 * arange(1, 17, DType::Float64, device()), 0, 1);
    CHECK_CLOSE(tensor(ScheduledRun("warm " + other).runTo(16)), factors * tensor(ScheduledRun(other).runTo(16)));
  }
  ScheduledRun run("warm");
  run.sgd.setLearningRate(2);
  CHECK(run.sgd.learningRate() == 0.5);
}

TEST_CASE("a schedule follows its optimizer through a move, and rests at its end") {
  Sequential net = smallNet();
  optim::SGD first(net, {.learningRate = 1});
  optim::CosineSchedule cosine(first, {.steps = 2, .minLearningRate = 0.25});
  const optim::SGD moved = std::move(first);
  for (int step = 0; step < 3; ++step) cosine.step();
  CHECK(moved.learningRate() == 0.25);
}
