#include "criteria/terms.h"
#include "layers/lengths.h"

#include <wick/kernels/ctc.h>
#include <wick/nn/ctc.h>

#include <cmath>

namespace wick::nn {
namespace {

/// Without the labels.
kernels::CtcOperands ctcOperandsOf(const Value& input, int64_t blank) {
  if (input.isTable()) requireTableOf(input, 2, "scores or Table{scores, lengths}");
  const Tensor& scores = floats(input.isTable() ? input[0] : input);
  require(scores.dim() == 3, "the scores must be (time, batch, classes), but their shape is ", scores.sizes());
  return {scores, input.isTable() ? input[1].tensor() : Tensor(), {}, {}, blank};
}

kernels::CtcOperands ctcOperandsOf(const Value& input, const Value& target, int64_t blank) {
  if (!target.isTable() || target.size() != 2)
    fail("the target must be Table{labels, lengths}, but it is ", shapeOf(target));
  kernels::CtcOperands operands = ctcOperandsOf(input, blank);
  operands.labels = target[0];
  operands.labelCounts = target[1];
  return operands;
}

/// What each sample's loss is divided by in the mean.
Tensor ctcDivisors(const Tensor& labelCounts, const Tensor& like) {
  return clamp(labelCounts.to(like.device()).to(like.dtype()), 1, HUGE_VAL) * static_cast<double>(labelCounts.size(0));
}

Tensor ctcTotal(CTCCriterion& criterion, const Value& input, const Value& target) {
  const Tensor losses = criterion.updateEachOutput(input, target);
  return sum(criterion.sizeAverage ? losses / ctcDivisors(target[1], losses) : losses);
}

Value ctcGradientOf(const Value& input, const Tensor& gradScores) {
  return input.isTable() ? Value(Table{gradScores, zerosLike(input[1])}) : Value(gradScores);
}

}  // namespace

CTCCriterion::CTCCriterion(int64_t blank, bool sizeAverage, bool zeroInfinity)
    : blank(blank), sizeAverage(sizeAverage), zeroInfinity(zeroInfinity) {
  requireNotNegative("CTCCriterion", "blank", static_cast<double>(blank));
}

void CTCCriterion::declare(Fields& f) {
  f.option("blank", blank);
  f.option("sizeAverage", sizeAverage);
  f.option("zeroInfinity", zeroInfinity);
}

Tensor CTCCriterion::updateEachOutput(const Value& input, const Value& target) {
  const Tensor losses = kernels::ctcLoss(ctcOperandsOf(input, target, blank));
  return zeroInfinity ? where(losses == HUGE_VAL, zerosLike(losses), losses) : losses;
}

Value CTCCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  const Tensor gradient = kernels::ctcLossBackward(ctcOperandsOf(input, target, blank));
  require(gradLosses.defined() && gradLosses.sizes() == Shape{gradient.size(1)}, "gradLosses must have the shape ",
          Shape{gradient.size(1)}, ", but it has ", gradLosses.sizes());
  return ctcGradientOf(input, gradient *= gradLosses.unsqueeze(1));
}

double CTCCriterion::updateOutput(const Value& input, const Value& target) {
  return ctcTotal(*this, input, target).item();
}

Tensor CTCCriterion::updateLoss(const Value& input, const Value& target) {
  return givesStockLoss(*this, input) ? ctcTotal(*this, input, target) : Tensor();
}

Value CTCCriterion::updateGradInput(const Value& input, const Value& target) {
  const Tensor gradient = kernels::ctcLossBackward(ctcOperandsOf(input, target, blank));
  return ctcGradientOf(input, sizeAverage ? gradient /= ctcDivisors(target[1], gradient).unsqueeze(1) : gradient);
}

std::vector<std::vector<int64_t>> CTCCriterion::decode(const Value& input) const try {
  const kernels::CtcOperands given = ctcOperandsOf(input, blank);
  const Tensor& scores = given.scores;
  require(blank < scores.size(2), "the blank must be one of the ", scores.size(2), " classes, but it is ", blank);
  const int64_t batch = scores.size(1);
  std::vector<int64_t> lengths(batch, scores.size(0));
  if (given.lengths.defined()) checkedLengths(given.lengths, scores, /*timeDim*/ 0).copyTo(lengths);
  std::vector<int64_t> best(scores.size(0) * batch);
  argmax(scores, 2).copyTo(best);

  std::vector<std::vector<int64_t>> labels(batch);
  for (int64_t sample = 0; sample < batch; ++sample) {
    for (int64_t t = 0, previous = blank; t < lengths[sample]; ++t) {
      const int64_t label = best[t * batch + sample];
      if (label != blank && label != previous) labels[sample].push_back(label);
      previous = label;
    }
  }
  return labels;
} catch (const Error& error) {
  fail("CTCCriterion::decode: ", error.what());
}

}  // namespace wick::nn
