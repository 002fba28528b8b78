#include "module/step_parts.h"
#include "optim/groups.h"

#include <wick/detail/recording.h>
#include <wick/nn/checkpoint.h>
#include <wick/optim/schedules.h>

#include <algorithm>
#include <numbers>
#include <utility>

namespace wick::optim {
namespace {

/// How far `at` is on the way from `start` to `end`, at most 1.
double shareOfWay(int64_t at, double start, double end) {
  return static_cast<double>(at) >= end ? 1 : (static_cast<double>(at) - start) / (end - start);
}

double alongCosine(double from, double to, double share) {
  return to + (from - to) * (1 + std::cos(std::numbers::pi * share)) / 2;
}

double alongLine(double from, double to, double share) { return std::lerp(from, to, share); }

}  // namespace

Schedule::Schedule(Optimizer& optimizer, const char* name) : name_(name), groups_(optimizer.groups()) {
  for (const auto& group : groups_->list) firstRates_.push_back(group.learningRate);
}

void Schedule::countStep() {
  require(groups_ != nullptr, "this schedule was moved from");
  require(groups_->list.size() == firstRates_.size(), name_,
          ": the optimizer has got a new group. Add the groups before making a schedule.");
  ++steps_;
}

void Schedule::repeatOnReplay(const std::function<void()>& step) {
  nn::StepParts* parts = nn::StepParts::current();
  if (parts == nullptr) return;
  parts->add(tokenOf(anchor_), [](nn::Fingerprint& /*print*/) {});
  if (auto* recording = wick::detail::Recording::current()) recording->onReplay(step);
}

void Schedule::checkpoint(nn::Archive& archive) {
  archive.same("type", name_);
  archive.value("steps", steps_);
  require(steps_ >= 0 && steps_ < INT64_MAX, name_, " has had ", steps_, " steps");
  std::vector<double> rates = firstRates_;
  archive.value("firstRates", rates);
  require(rates.size() == firstRates_.size(), name_, " was for ", rates.size(), " groups, but there are ",
          firstRates_.size());
  firstRates_ = rates;
}

StepSchedule::StepSchedule(Optimizer& optimizer, const StepOptions& options)
    : Schedule(optimizer, "StepSchedule"), options_(options) {
  requireAtLeast(name_, "every", options.every, 1);
  requireNotNegative(name_, "factor", options.factor);
}

void StepSchedule::step() {
  repeatOnReplay([this] { step(); });
  countStep();
  if (steps_ % options_.every != 0) return;
  for (auto& group : groups_->list) group.learningRate *= options_.factor;
}

CosineSchedule::CosineSchedule(Optimizer& optimizer, const CosineOptions& options)
    : Schedule(optimizer, "CosineSchedule"), options_(options), lastRates_(firstRates_) {
  requireAtLeast(name_, "steps", options.steps, 1);
  requireNotNegative(name_, "minLearningRate", options.minLearningRate);
}

// Moves the start of the curve so that it passes through a rate that something else has set. That gives the values of
// PyTorch's recurrence, and a run that has ended at a rate of zero can still be resumed with more `steps`.
void CosineSchedule::followChanges() {
  if (groups_ == nullptr) return;
  const double height = alongCosine(1, 0, shareOfWay(steps_, 0, static_cast<double>(options_.steps)));
  for (size_t i = 0; i < firstRates_.size() && height > 0; ++i) {
    const double rate = groups_->list[i].learningRate;
    if (std::exchange(lastRates_[i], rate) != rate)
      firstRates_[i] = options_.minLearningRate + (rate - options_.minLearningRate) / height;
  }
}

void CosineSchedule::step() {
  repeatOnReplay([this] { step(); });
  followChanges();
  countStep();
  if (steps_ > options_.steps) return;
  const double share = shareOfWay(steps_, 0, static_cast<double>(options_.steps));
  for (size_t i = 0; i < firstRates_.size(); ++i)
    groups_->list[i].learningRate = lastRates_[i] = alongCosine(firstRates_[i], options_.minLearningRate, share);
}

void CosineSchedule::checkpoint(nn::Archive& archive) {
  if (!archive.restoring()) followChanges();
  Schedule::checkpoint(archive);
  archive.whenRestored([this] {
    for (size_t i = 0; i < lastRates_.size(); ++i) lastRates_[i] = groups_->list[i].learningRate;
  });
}

WarmUpSchedule::WarmUpSchedule(Optimizer& optimizer, const WarmUpOptions& options)
    : Schedule(optimizer, "WarmUpSchedule"), options_(options), factor_(std::make_shared<double>(1)) {
  requireAtLeast(name_, "steps", options.steps, 0);
  requireShare(name_, "startFactor", options.startFactor);
  std::erase_if(groups_->warmUpFactors, [](const auto& factor) { return factor.expired(); });
  groups_->warmUpFactors.emplace_back(factor_);
  apply();
}

void WarmUpSchedule::step() {
  repeatOnReplay([this] { step(); });
  countStep();
  apply();
}

void WarmUpSchedule::apply() {
  *factor_ = alongLine(options_.startFactor, 1, shareOfWay(steps_, 0, static_cast<double>(options_.steps)));
  groups_->warmUp = 1;
  for (const std::weak_ptr<const double>& held : groups_->warmUpFactors) {
    if (const std::shared_ptr<const double> factor = held.lock()) groups_->warmUp *= *factor;
  }
}

void WarmUpSchedule::checkpoint(nn::Archive& archive) {
  Schedule::checkpoint(archive);
  archive.whenRestored([this] { apply(); });
}

OneCycleSchedule::OneCycleSchedule(Optimizer& optimizer, const OneCycleOptions& options)
    : Schedule(optimizer, "OneCycleSchedule"), options_(options) {
  requireAtLeast(name_, "steps", options.steps, 1);
  requireShare(name_, "rising", options.rising);
  require(options.startDivisor > 0 && options.endDivisor > 0, name_, ": the divisors must be positive, but they are ",
          options.startDivisor, " and ", options.endDivisor);
  require(options.minMomentum >= 0 && options.minMomentum <= options.maxMomentum && options.maxMomentum < 1, name_,
          ": the momenta must be in order, at least 0 and below 1, but they are ", options.minMomentum, " and ",
          options.maxMomentum);
  apply();
}

void OneCycleSchedule::step() {
  repeatOnReplay([this] { step(); });
  countStep();
  apply();
}

void OneCycleSchedule::apply() {
  const auto along = options_.linear ? alongLine : alongCosine;
  const double peakStep = options_.rising * static_cast<double>(options_.steps) - 1;
  const bool rising = static_cast<double>(steps_) <= peakStep;
  const double share =
      rising ? shareOfWay(steps_, 0, peakStep) : shareOfWay(steps_, peakStep, static_cast<double>(options_.steps - 1));
  for (size_t i = 0; i < firstRates_.size(); ++i) {
    auto& group = groups_->list[i];
    const double peak = firstRates_[i];
    const double start = peak / options_.startDivisor;
    group.learningRate = rising ? along(start, peak, share) : along(peak, start / options_.endDivisor, share);
    if (options_.cycleMomentum && groups_->hasMomentum)
      group.momentum = along(options_.maxMomentum, options_.minMomentum, rising ? share : 1 - share);
  }
}

PlateauSchedule::PlateauSchedule(Optimizer& optimizer, const PlateauOptions& options)
    : Schedule(optimizer, "PlateauSchedule"), options_(options), best_(options.maximize ? -HUGE_VAL : HUGE_VAL) {
  requireShare(name_, "factor", options.factor);
  requireShare(name_, "threshold", options.threshold);
  requireAtLeast(name_, "patience", options.patience, 0);
  requireAtLeast(name_, "cooldown", options.cooldown, 0);
  requireNotNegative(name_, "minLearningRate", options.minLearningRate);
}

void PlateauSchedule::step(double score) {
  wick::detail::refuseToRecord("steps a PlateauSchedule, whose score is on the host", "Step it between steps.");
  countStep();
  const double margin = std::isfinite(best_) ? options_.threshold * std::abs(best_) : 0;
  const bool improved = options_.maximize ? score > best_ + margin : score < best_ - margin;
  if (improved) best_ = score;
  badSteps_ = improved || cooldownLeft_ > 0 ? 0 : badSteps_ + 1;
  if (cooldownLeft_ > 0) --cooldownLeft_;
  if (badSteps_ <= options_.patience) return;

  for (auto& group : groups_->list) {
    const double cut = std::max(group.learningRate * options_.factor, options_.minLearningRate);
    group.learningRate = std::min(group.learningRate, cut);
  }
  badSteps_ = 0;
  cooldownLeft_ = options_.cooldown;
}

void PlateauSchedule::checkpoint(nn::Archive& archive) {
  Schedule::checkpoint(archive);
  archive.value("best", best_);
  archive.value("badSteps", badSteps_);
  archive.value("cooldownLeft", cooldownLeft_);
}

}  // namespace wick::optim
