#include "criteria/terms.h"
#include "module/step_parts.h"

#include <wick/detail/gradients.h>
#include <wick/detail/recording.h>
#include <wick/nn/class_criteria.h>
#include <wick/tensor.h>

#include <bit>

namespace wick::nn {
namespace {

void requireClassWeights(const Tensor& weights) {
  require(!weights.defined() || weights.dim() == 1, "class weights must be a vector, but their shape is ",
          weights.sizes());
}

Tensor classesLast(const Tensor& x) {
  require(x.dim() == 4, "the input must be (batch, classes, height, width), but its shape is ", x.sizes());
  return x.permute({0, 2, 3, 1});
}

/// Returns the number of samples.
int64_t requireLabels(const Tensor& x, const Shape& sizes, const Tensor& labels) {
  requireFloating(x);
  require(labels.defined() && labels.sizes() == sizes, "scores of shape ", x.sizes(), " need labels of shape ", sizes,
          ", but the labels have the shape ", labels.sizes());
  require(!isFloating(labels.dtype()), "labels must be integers, but they are ", labels.dtype());
  return withoutLast(x).nElement();
}

/// Labels (batch, height, width) as they are, and probabilities like the input.
Tensor spatialTarget(const Tensor& target) { return target.dim() == 4 ? classesLast(target) : target; }

bool holdsProbabilities(const Tensor& target, const Tensor& x) {
  return target.defined() && isFloating(target.dtype()) && target.sizes() == x.sizes();
}

/// Each sample's loss is -Σ share * log-probability, over the classes. The kernel for labels gives only their total.
struct ClassShares {
  ClassShares(const Tensor& scores, const Tensor& target, const kernels::ClassLossOptions& options)
      : x(widened(scores)), logits(options.logits) {
    require(x.dim() > 0 && x.size(-1) > 0, "the scores must be (..., classes), but their shape is ", x.sizes());
    Tensor counted = full({}, 1, x.dtype(), x.device());
    if (holdsProbabilities(target, x)) {
      requireTargetFor(x, x.sizes(), target);
      share = target;
    } else {
      requireLabels(x, withoutLast(x), target);
      const Tensor column = target.unsqueeze(-1);
      const Tensor kept = column != static_cast<double>(options.ignored);
      counted = kept.to(x.dtype());
      share = zerosLike(x);
      scatterAdd(share, -1, column * kept, counted);
    }
    share = share * (1 - options.smoothing) + counted * (options.smoothing / static_cast<double>(x.size(-1)));
    if (!options.weights.defined()) return;
    require(options.weights.sizes() == Shape{x.size(-1)}, "the scores have ", x.size(-1),
            " classes, but the class weights have the shape ", options.weights.sizes());
    share *= options.weights;
  }

  // What has no share costs nothing, even if its score is infinite.
  Tensor losses() const { return sum(where(share, -share * (logits ? logSoftmax(x) : x), share), -1); }
  Tensor slopes() const {
    if (!logits) return -share;
    const Tensor total = sum(share, -1, true);
    return where(total, softmax(x) * total, total) - share;
  }

  Tensor x;
  bool logits;
  Tensor share;
};

/// What the sum over samples with probabilities as targets is divided by.
double divisorFor(const Tensor& x, bool average) {
  return average ? static_cast<double>(std::max<int64_t>(withoutLast(x).nElement(), 1)) : 1;
}

Fingerprint printOf(const kernels::ClassLossOptions& options, const Tensor& weights) {
  return {options.logits, options.average, static_cast<uint64_t>(options.ignored),
          std::bit_cast<uint64_t>(options.smoothing), reinterpret_cast<uintptr_t>(addressOf(weights))};
}

/// Takes the loss that the last backward pass found, if no kernel can have changed its operands since. Only a recording
/// knows that.
StepParts::KnownLoss takeKnownLoss(const Tensor& input, const Tensor& target, const Tensor& weights) {
  const auto* recording = wick::detail::Recording::current();
  if (recording == nullptr) return {};
  StepParts::KnownLoss known = std::exchange(StepParts::current()->knownLoss, {});
  const bool holds = known.input.isSetTo(input) && known.target.isSetTo(target) &&
                     std::max({recording->lastUseOf(input), recording->lastUseOf(target),
                               recording->lastUseOf(weights)}) <= known.time;
  return holds ? known : StepParts::KnownLoss();
}

/// How far each other class is inside the margin of the label's score, and the label's weight over the classes.
struct Violations {
  Violations(MultiMarginCriterion& criterion, const Tensor& x, const Tensor& labels)
      : column(labels.unsqueeze(-1)),
        depth(relu(x - gather(x, -1, column) + criterion.margin) *
              (arange(static_cast<double>(x.size(-1)), DType::Int64, x.device()) != column)),
        weight(full({}, 1 / static_cast<double>(x.size(-1)), x.dtype(), x.device())) {
    if (!criterion.weights.defined()) return;
    require(criterion.weights.size(0) == x.size(-1), "the scores have ", x.size(-1),
            " classes, but the class weights have the shape ", criterion.weights.sizes());
    weight = weight * gather(weightsLike(criterion.weights, x).expand(x.sizes()), -1, column);
  }

  Tensor column;
  Tensor depth;
  Tensor weight;
};

/// (..., label, other): max(0, 1 - x[label] + x[other]), and the share with which it counts.
struct PairViolations {
  PairViolations(const Tensor& x, const Tensor& lists) : depth(relu(x.unsqueeze(-2) - x.unsqueeze(-1) + 1)) {
    const Tensor listed = cumsum(lists < 0, -1) == 0;
    const Tensor times = zerosLike(x);
    scatterAdd(times, -1, lists * listed, listed.to(x.dtype()));
    share = times.unsqueeze(-1) * (times == 0).unsqueeze(-2) / static_cast<double>(x.size(-1));
  }

  Tensor depth;
  Tensor share;
};

}  // namespace

ClassNLLCriterion::ClassNLLCriterion(Tensor weights, bool sizeAverage, int64_t ignoreIndex)
    : weights(std::move(weights)), sizeAverage(sizeAverage), ignoreIndex(ignoreIndex) {
  requireClassWeights(this->weights);
}

void ClassNLLCriterion::declare(Fields& f) {
  f.option("weights", weights);
  f.option("sizeAverage", sizeAverage);
  f.option("ignoreIndex", ignoreIndex);
}

kernels::ClassLossOptions ClassNLLCriterion::optionsFor(const Tensor& input) {
  return {.weights = weightsLike(weights, input), .average = sizeAverage, .ignored = ignoreIndex};
}

double ClassNLLCriterion::updateOutput(const Value& input, const Value& target) {
  const kernels::ClassLossOptions options = optionsFor(input);
  if (!holdsProbabilities(target, input)) return kernels::classLoss(input, target, options);
  return sum(ClassShares(input, target, options).losses()).item() / divisorFor(input, options.average);
}

Tensor ClassNLLCriterion::updateLoss(const Value& input, const Value& target) {
  if (!givesStockLoss(*this, input)) return {};
  const StepParts::KnownLoss known = takeKnownLoss(input, target, weights);
  const kernels::ClassLossOptions options = optionsFor(input);
  if (known.loss.defined() && known.options == printOf(options, weights)) return known.loss;
  if (!holdsProbabilities(target, input)) return kernels::classLossOnDevice(input, target, options);
  return sum(ClassShares(input, target, options).losses()) / divisorFor(input, options.average);
}

Value ClassNLLCriterion::updateGradInput(const Value& input, const Value& target) {
  const kernels::ClassLossOptions options = optionsFor(input);
  if (holdsProbabilities(target, input))
    return ClassShares(input, target, options).slopes() /= divisorFor(input, options.average);
  const auto* recording = wick::detail::Recording::current();
  if (recording == nullptr) return kernels::classLossBackward(input, target, options);
  const auto [loss, gradient] = kernels::classLossAndGradient(input, target, options);
  StepParts::current()->knownLoss = {input, target, loss, printOf(options, weights), recording->time()};
  return gradient;
}

Tensor ClassNLLCriterion::updateEachOutput(const Value& input, const Value& target) {
  return ClassShares(input, target, optionsFor(input)).losses();
}

Value ClassNLLCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  const ClassShares shares(input, target, optionsFor(input));
  requireGradLosses(gradLosses, withoutLast(input), shares.x);
  return shares.slopes() *= gradLosses.unsqueeze(-1);
}

CrossEntropyCriterion::CrossEntropyCriterion(Tensor weights, bool sizeAverage, int64_t ignoreIndex,
                                             double labelSmoothing)
    : ClassNLLCriterion(std::move(weights), sizeAverage, ignoreIndex), labelSmoothing(labelSmoothing) {
  require(labelSmoothing >= 0 && labelSmoothing <= 1,
          "CrossEntropyCriterion: labelSmoothing must be from 0 to 1, but it is ", labelSmoothing);
}

bool CrossEntropyCriterion::takesBFloat16() const { return typeid(*this) == typeid(CrossEntropyCriterion); }

void CrossEntropyCriterion::declare(Fields& f) {
  ClassNLLCriterion::declare(f);
  f.option("labelSmoothing", labelSmoothing);
}

kernels::ClassLossOptions CrossEntropyCriterion::optionsFor(const Tensor& input) {
  kernels::ClassLossOptions options = ClassNLLCriterion::optionsFor(input);
  options.logits = true;
  options.smoothing = labelSmoothing;
  return options;
}

double SpatialClassNLLCriterion::updateOutput(const Value& input, const Value& target) {
  return ClassNLLCriterion::updateOutput(classesLast(input), spatialTarget(target));
}

Tensor SpatialClassNLLCriterion::updateLoss(const Value& input, const Value& target) {
  if (!givesStockLoss(*this, input)) return {};
  return ClassNLLCriterion::updateLoss(classesLast(input), spatialTarget(target));
}

Value SpatialClassNLLCriterion::updateGradInput(const Value& input, const Value& target) {
  return ClassNLLCriterion::updateGradInput(classesLast(input), spatialTarget(target)).tensor().permute({0, 3, 1, 2});
}

Tensor SpatialClassNLLCriterion::updateEachOutput(const Value& input, const Value& target) {
  return ClassNLLCriterion::updateEachOutput(classesLast(input), spatialTarget(target));
}

Value SpatialClassNLLCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  const Tensor gradient = ClassNLLCriterion::updateEachGradInput(classesLast(input), spatialTarget(target), gradLosses);
  return gradient.permute({0, 3, 1, 2});
}

MultiMarginCriterion::MultiMarginCriterion(int64_t p, Tensor weights, double margin)
    : p(p), weights(std::move(weights)), margin(margin) {
  require(p == 1 || p == 2, "MultiMarginCriterion: p must be 1 or 2, but it is ", p);
  requireClassWeights(this->weights);
}

void MultiMarginCriterion::declare(Fields& f) {
  f.option("p", p);
  f.option("weights", weights);
  f.option("margin", margin);
  TermCriterion::declare(f);
}

int64_t MultiMarginCriterion::countTerms(const Value& input, const Value& target) const {
  return requireLabels(input, withoutLast(input), target);
}

Tensor MultiMarginCriterion::terms(const Value& input, const Tensor& target) {
  const Violations v(*this, input, target);
  return sum((p == 1 ? v.depth : v.depth * v.depth) * v.weight, -1);
}

Value MultiMarginCriterion::slopes(const Value& input, const Tensor& target) {
  const Violations v(*this, input, target);
  Tensor gradient = (p == 1 ? sign(v.depth) : 2 * v.depth) * v.weight;
  scatterAdd(gradient, -1, v.column, -sum(gradient, -1, true));
  return gradient;
}

int64_t MultiLabelMarginCriterion::countTerms(const Value& input, const Value& target) const {
  return requireLabels(input, input.sizes(), target);
}

Tensor MultiLabelMarginCriterion::terms(const Value& input, const Tensor& target) {
  const PairViolations v(input, target);
  return sum(v.depth * v.share, {-2, -1});
}

Value MultiLabelMarginCriterion::slopes(const Value& input, const Tensor& target) {
  const PairViolations v(input, target);
  const Tensor active = sign(v.depth) * v.share;
  return sum(active, -2) - sum(active, -1);
}

}  // namespace wick::nn
