#include "criteria/terms.h"

#include <wick/detail/value_checks.h>
#include <wick/nn/regression_criteria.h>

#include <cmath>
#include <numbers>

namespace wick::nn {
namespace {

/// The variance of Table{mean, variance}, in a shape that broadcasts to the mean's.
Tensor alignedVariance(const Value& input) {
  const Tensor& variance = input[1].tensor();
  return variance.dim() + 1 == input[0].tensor().dim() ? variance.unsqueeze(-1) : variance;
}

/// The gradients of Σ factor * term.
Value gaussianGradients(const Value& input, const Tensor& target, double eps, const Tensor& factor) {
  const Tensor variance = clamp(alignedVariance(input), eps, HUGE_VAL);
  const Tensor slope = (input[0].tensor() - target) / variance;
  const Tensor gradVariance = (0.5 / variance - 0.5 * slope * slope) * factor;
  return Table{slope * factor, sumTo(gradVariance, variance.sizes()).view(input[1].sizes())};
}

}  // namespace

HuberCriterion::HuberCriterion(double delta, bool sizeAverage) : TermCriterion(sizeAverage), delta(delta) {
  require(delta > 0, "HuberCriterion: delta must be positive, but it is ", delta);
}

void HuberCriterion::declare(Fields& f) {
  f.option("delta", delta);
  TermCriterion::declare(f);
}

Tensor HuberCriterion::terms(const Value& input, const Tensor& target) {
  const Tensor error = input.tensor() - target;
  const Tensor slope = clamp(error, -delta, delta);
  return slope * error.add(slope, -0.5);
}

Value HuberCriterion::slopes(const Value& input, const Tensor& target) {
  return clamp(input.tensor() - target, -delta, delta);
}

PoissonNLLCriterion::PoissonNLLCriterion(bool logInput, bool full, double eps, bool sizeAverage)
    : TermCriterion(sizeAverage), logInput(logInput), full(full), eps(eps) {
  requireNotNegative("PoissonNLLCriterion", "eps", eps);
}

void PoissonNLLCriterion::declare(Fields& f) {
  f.option("logInput", logInput);
  f.option("full", full);
  f.option("eps", eps);
  TermCriterion::declare(f);
}

Tensor PoissonNLLCriterion::terms(const Value& input, const Tensor& target) {
  const Tensor& x = input.tensor();
  Tensor losses = logInput ? exp(x) - target * x : x - target * log(x + eps);
  if (!full) return losses;
  const Tensor stirling = target * log(target) - target + 0.5 * log(2 * std::numbers::pi * target);
  return where(target > 1, losses + stirling, losses);
}

Value PoissonNLLCriterion::slopes(const Value& input, const Tensor& target) {
  return logInput ? exp(input) - target : 1 - target / (input.tensor() + eps);
}

GaussianNLLCriterion::GaussianNLLCriterion(bool full, double eps, bool sizeAverage)
    : TermCriterion(sizeAverage), full(full), eps(eps) {
  requireNotNegative("GaussianNLLCriterion", "eps", eps);
}

void GaussianNLLCriterion::declare(Fields& f) {
  f.option("full", full);
  f.option("eps", eps);
  TermCriterion::declare(f);
}

int64_t GaussianNLLCriterion::countTerms(const Value& input, const Value& target) const {
  requireTableOf(input, 2, "Table{mean, variance}");
  requireTargetFor(input[0], input[0].sizes(), target);
  const Tensor variance = alignedVariance(input);
  require(variance.dtype() == target.tensor().dtype(), "the variance must be ", target.tensor().dtype(),
          " like the mean, but it is ", variance.dtype());
  if (!broadcastsTo(variance.sizes(), target.sizes())) {
    fail("the variance must have the mean's shape without its last dimension, or broadcast to it, but the input is ",
         shapeOf(input));
  }
  return target.tensor().nElement();
}

Tensor GaussianNLLCriterion::terms(const Value& input, const Tensor& target) {
  wick::detail::requireVariances(input[1]);
  const Tensor variance = clamp(alignedVariance(input), eps, HUGE_VAL);
  const Tensor error = input[0].tensor() - target;
  return 0.5 * (log(variance) + error * error / variance + (full ? std::log(2 * std::numbers::pi) : 0));
}

Value GaussianNLLCriterion::slopes(const Value& input, const Tensor& target) {
  return gaussianGradients(input, target, eps, ones({}, target.dtype(), target.device()));
}

// Several terms may share a variance, so each is scaled before they are summed.
Value GaussianNLLCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  countTerms(input, target);
  requireGradLosses(gradLosses, target.sizes(), target);
  return gaussianGradients(input, target, eps, gradLosses);
}

}  // namespace wick::nn
