// Schedules of the learning rate. Call `step` after the optimizer's, at each batch or at each epoch.
#pragma once

#include <wick/optim/optimizer.h>

namespace wick::optim {

/// Acts on every group of an optimizer, which it follows through moves. Add the groups first.
class WICK_EXPORT Schedule {
 public:
  virtual ~Schedule() = default;

  /// How often it has been stepped.
  int64_t steps() const { return steps_; }
  /// For `nn::Checkpoint`.
  virtual void checkpoint(nn::Archive& archive);

 private:
  friend class StepSchedule;
  friend class CosineSchedule;
  friend class WarmUpSchedule;
  friend class OneCycleSchedule;
  friend class PlateauSchedule;

  Schedule(Optimizer& optimizer, const char* name);
  Schedule(Schedule&&) = default;
  Schedule& operator=(Schedule&&) = default;
  void countStep();
  /// Inside a captured step, has each replay call `step` too.
  void repeatOnReplay(const std::function<void()>& step);

  const char* name_;
  std::shared_ptr<detail::Groups> groups_;
  std::vector<double> firstRates_;
  int64_t steps_ = 0;
  detail::Anchor anchor_;
};

struct StepOptions {
  int64_t every = 0;
  double factor = 0.1;
};

/// Multiplies the rate by `factor` after `every` so many steps.
class WICK_EXPORT StepSchedule : public Schedule {
 public:
  StepSchedule(Optimizer& optimizer, const StepOptions& options);
  void step();

 private:
  StepOptions options_;
};

struct CosineOptions {
  int64_t steps = 0;
  double minLearningRate = 0;
};

/// Falls from the optimizer's rate to `minLearningRate` along half a cosine, and then leaves the rate alone. If
/// something else changes the rate on the way, it falls on from there.
class WICK_EXPORT CosineSchedule : public Schedule {
 public:
  CosineSchedule(Optimizer& optimizer, const CosineOptions& options);
  void step();
  void checkpoint(nn::Archive& archive) override;

 private:
  void followChanges();

  CosineOptions options_;
  std::vector<double> lastRates_;  ///< as this schedule left them
};

struct WarmUpOptions {
  int64_t steps = 0;
  double startFactor = 0.01;
};

/// A factor that rises in a line from `startFactor` to 1. It multiplies the rate that anything else sets.
class WICK_EXPORT WarmUpSchedule : public Schedule {
 public:
  WarmUpSchedule(Optimizer& optimizer, const WarmUpOptions& options);
  void step();
  void checkpoint(nn::Archive& archive) override;

 private:
  void apply();

  WarmUpOptions options_;
  std::shared_ptr<double> factor_;
};

struct OneCycleOptions {
  int64_t steps = 0;
  double rising = 0.3;        ///< the share of the steps before the peak
  double startDivisor = 25;   ///< the peak over the first rate
  double endDivisor = 1e4;    ///< the first rate over the last
  bool cycleMomentum = true;  ///< if the optimizer has one
  double minMomentum = 0.85;
  double maxMomentum = 0.95;
  bool linear = false;  ///< along lines, not cosines
};

/// Rises to the optimizer's rate and falls far below it, while the momentum does the opposite (Smith and Topin, 2017).
/// Like PyTorch's, each step sets the rate anew: of other changes to it, only a warm-up lasts.
class WICK_EXPORT OneCycleSchedule : public Schedule {
 public:
  OneCycleSchedule(Optimizer& optimizer, const OneCycleOptions& options);
  void step();

 private:
  void apply();

  OneCycleOptions options_;
};

struct PlateauOptions {
  double factor = 0.1;
  int64_t patience = 10;    ///< steps without improvement that are put up with
  double threshold = 1e-4;  ///< the least improvement that counts, as a share of the best score
  int64_t cooldown = 0;     ///< steps to wait after a cut
  double minLearningRate = 0;
  bool maximize = false;
};

/// Multiplies the rate by `factor` when a score, such as the validation loss, has stopped improving.
class WICK_EXPORT PlateauSchedule : public Schedule {
 public:
  explicit PlateauSchedule(Optimizer& optimizer, const PlateauOptions& options = {});
  void step(double score);
  void checkpoint(nn::Archive& archive) override;

 private:
  PlateauOptions options_;
  double best_;
  int64_t badSteps_ = 0;
  int64_t cooldownLeft_ = 0;
};

}  // namespace wick::optim
