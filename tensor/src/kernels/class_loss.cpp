#include "core/softmax_loss_problem.h"
#include "ops/operands.h"

#include <wick/detail/gradients.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

void requireFittingLabels(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  const Tensor& weights = options.weights;
  require(options.smoothing >= 0 && options.smoothing <= 1, "label smoothing must be from 0 to 1, but it is ",
          options.smoothing);
  requireActivations("classLoss", {&scores}, {&weights});
  require(scores.dim() > 0, "the scores must be (..., classes), but they are a scalar");
  Shape expected = scores.sizes();
  expected.erase(scores.dim() - 1);
  const bool single = scores.dim() == 1 && labels.sizes() == Shape{1};
  require(labels.defined() && (single || labels.sizes() == expected), "scores of shape ", scores.sizes(),
          " need labels of shape ", expected, ", but the labels have the shape ", labels.sizes());
  require(!weights.defined() || weights.sizes() == Shape{scores.size(-1)}, "the scores have ", scores.size(-1),
          " classes, but the class weights have the shape ", weights.sizes());
}

Tensor checkedLabels(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  return checkedIndices("classLoss", labels, scores, {scores.size(-1), IndexRole::Label, options.ignored});
}

Tensor packed(const Tensor& weights) { return weights.defined() ? weights.contiguous() : weights; }

/// The sum of the weighted losses, and that of the weights.
Tensor totals(const Tensor& logProbabilities, const Tensor& labels, const ClassLossOptions& options) {
  const Tensor terms = empty({2, labels.nElement()}, logProbabilities.dtype(), logProbabilities.device());
  Tensor both = empty({2}, terms.dtype(), terms.device());
  if (terms.nElement() == 0) return both.zero();
  backendOf(terms).classLossTerms(terms, logProbabilities, labels, options.ignored, packed(options.weights));
  backendOf(terms).sum(both, {terms}, {2, terms.size(1), 1});
  return both;
}

/// The smoothed part of the targets, with the scores' shape: each class's weight / classes, and 0 in an ignored row.
Tensor evenTargets(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  Shape column = scores.sizes();
  column.back() = 1;
  const Tensor share = (labels.view(column) != static_cast<double>(options.ignored)).to(scores.dtype()) /
                       static_cast<double>(scores.size(-1));
  return (options.weights.defined() ? share * options.weights : share).expand(scores.sizes());
}

/// The same with smoothing, in separate kernels.
Tensor smoothedTotals(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  if (isBFloat16(scores)) return smoothedTotals(widened(scores), labels, options);
  const Tensor checked = checkedLabels(scores, labels, options);
  const Tensor logProbabilities = options.logits ? logSoftmax(scores) : scores.contiguous();
  Tensor both = totals(logProbabilities, checked, options);
  if (options.smoothing > 0) {
    const Tensor even = evenTargets(scores, checked, options);
    (both[0] *= 1 - options.smoothing).add(sum(where(even, even * logProbabilities, even)), -options.smoothing);
  }
  return both;
}

/// Undefined if the back end has no kernel for the whole of it. It writes `gradient` too, if that is defined.
Tensor fusedLoss(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options,
                 const Tensor& gradient = {}) {
  if (!options.logits || scores.device().isCpu() || scores.nElement() == 0 || labels.device() != scores.device() ||
      isFloating(labels.dtype()) || (options.weights.defined() && !options.weights.isContiguous())) {
    return {};
  }
  const SoftmaxLossProblem problem{empty({}, parameterType(scores.dtype()), scores.device()),
                                   gradient,
                                   scores.contiguous(),
                                   labels.to(DType::Int64).contiguous(),
                                   options.weights,
                                   options.average,
                                   options.ignored,
                                   options.smoothing};
  return backendOf(scores).softmaxLoss(problem) ? problem.loss : Tensor();
}

Tensor gradientInSteps(const Tensor& gradient, const Tensor& scores, const Tensor& labels,
                       const ClassLossOptions& options) {
  if (isBFloat16(scores)) return gradient.copy(classLossBackward(widened(scores), labels, options));
  const Tensor checked = checkedLabels(scores, labels, options);
  if (scores.nElement() == 0) return gradient;
  const Tensor probabilities = options.logits ? softmax(scores) : Tensor();
  const Tensor total = options.average ? totals(scores.contiguous(), checked, options)[1] : Tensor();
  backendOf(scores).classLossGradient(gradient, probabilities, checked, options.ignored, packed(options.weights),
                                      total);
  if (options.smoothing == 0) return gradient;

  const Tensor even = evenTargets(scores, checked, options);
  const Tensor mass = sum(even, -1, true);
  const Tensor spread = options.logits ? where(mass, probabilities * mass - even, even) : -even;
  return (gradient *= 1 - options.smoothing)
      .add(options.average ? spread / (total + (total == 0)) : spread, options.smoothing);
}

}  // namespace

Tensor classLossOnDevice(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  requireFittingLabels(scores, labels, options);
  if (Tensor loss = fusedLoss(scores, labels, options); loss.defined()) return loss;
  const Tensor both = smoothedTotals(scores, labels, options);
  Tensor total = both[0];
  if (!options.average) return total;
  const Tensor weight = both[1];
  const Tensor mean = total / weight;
  return map(Formula::Where, {&weight, &mean, &total});
}

double classLoss(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  requireFittingLabels(scores, labels, options);
  if (const Tensor loss = fusedLoss(scores, labels, options); loss.defined()) return loss.item();
  const Tensor both = smoothedTotals(scores, labels, options);
  return withFloatType(both.dtype(), [&]<class T>(T) -> double {
    T sums[2];
    backendOf(both).download(sums, both);
    return options.average && sums[1] != 0 ? static_cast<double>(sums[0]) / sums[1] : sums[0];
  });
}

ClassLossAndGradient classLossAndGradient(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  requireFittingLabels(scores, labels, options);
  const Tensor gradient = emptyLike(scores);
  const Tensor loss = fusedLoss(scores, labels, options, gradient);
  return {loss, loss.defined() ? gradient : gradientInSteps(gradient, scores, labels, options)};
}

Tensor classLossBackward(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options) {
  return classLossAndGradient(scores, labels, options).gradient;
}

}  // namespace wick::kernels
