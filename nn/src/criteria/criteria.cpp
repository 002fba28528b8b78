#include "criteria/terms.h"

#include <wick/detail/value_checks.h>
#include <wick/kernels/activation.h>
#include <wick/nn/criteria.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

namespace wick::nn {
namespace {

Tensor weighted(Tensor terms, Tensor& weights) {
  if (!weights.defined()) return terms;
  require(broadcastsTo(weights.sizes(), terms.sizes()), "the weights ", weights.sizes(),
          " must broadcast to the input ", terms.sizes());
  return terms *= weightsLike(weights, terms);
}

}  // namespace

Tensor MSECriterion::terms(const Value& input, const Tensor& target) { return pow(input.tensor() - target, 2); }
Value MSECriterion::slopes(const Value& input, const Tensor& target) { return (input.tensor() - target) *= 2; }

Tensor AbsCriterion::terms(const Value& input, const Tensor& target) { return abs(input.tensor() - target); }
Value AbsCriterion::slopes(const Value& input, const Tensor& target) { return sign(input.tensor() - target); }

Tensor SmoothL1Criterion::terms(const Value& input, const Tensor& target) {
  const Tensor error = input.tensor() - target;
  const Tensor slope = clamp(error, -1, 1);
  return slope * error.add(slope, -0.5);
}

Value SmoothL1Criterion::slopes(const Value& input, const Tensor& target) {
  return clamp(input.tensor() - target, -1, 1);
}

DistKLDivCriterion::DistKLDivCriterion(bool sizeAverage, bool batchMean)
    : TermCriterion(sizeAverage), batchMean(batchMean) {
  require(sizeAverage || !batchMean, "DistKLDivCriterion: batchMean is an average, so sizeAverage must be true");
}

void DistKLDivCriterion::declare(Fields& f) {
  TermCriterion::declare(f);
  // A subclass's own options follow these, in the order of its constructor's arguments.
  if (typeid(*this) == typeid(DistKLDivCriterion)) f.option("batchMean", batchMean);
}

int64_t DistKLDivCriterion::countTerms(const Value& input, const Value& target) const {
  requireTargetFor(input, input.sizes(), target);
  return batchMean && input.tensor().dim() > 0 ? input.size(0) : input.tensor().nElement();
}

Tensor DistKLDivCriterion::terms(const Value& input, const Tensor& target) {
  return where(target, target * (log(target) - input.tensor()), target);
}

Value DistKLDivCriterion::slopes(const Value& /*input*/, const Tensor& target) { return -target; }

void BCECriterion::declare(Fields& f) {
  f.option("weights", weights);
  TermCriterion::declare(f);
}

Tensor BCECriterion::terms(const Value& input, const Tensor& target) {
  const Tensor& x = input.tensor();
  wick::detail::requireProbabilities(x);
  const auto boundedLog = [](const Tensor& p) { return clamp(log(p), -100, 0); };
  return weighted((target - 1) * boundedLog(1 - x) - target * boundedLog(x), weights);
}

Value BCECriterion::slopes(const Value& input, const Tensor& target) {
  const Tensor& x = input.tensor();
  return weighted((x - target) / clamp(x * (1 - x), 1e-12, 1), weights);
}

void BCEWithLogitsCriterion::declare(Fields& f) {
  f.option("weights", weights);
  TermCriterion::declare(f);
}

Tensor BCEWithLogitsCriterion::terms(const Value& input, const Tensor& target) {
  // Each side is left out where its weight is 0, so that an infinite score on the right side costs nothing.
  const auto side = [&](const Tensor& share, double beta) {
    return where(share, share * kernels::activate(input, {kernels::Curve::Kind::SoftPlus, beta}), share);
  };
  return weighted(side(1 - target, 1) - side(target, -1), weights);
}

Value BCEWithLogitsCriterion::slopes(const Value& input, const Tensor& target) {
  return weighted(sigmoid(input) - target, weights);
}

}  // namespace wick::nn
