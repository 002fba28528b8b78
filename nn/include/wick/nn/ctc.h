#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// Connectionist temporal classification: the negative log-likelihood of each sample's labels, over all their
/// alignments with its steps. The input is scores (time, batch, classes), which are logits or log-probabilities, or
/// Table{scores, lengths}. The target is Table{labels, lengths}, with integers (batch, longest) and (batch).
class WICK_EXPORT CTCCriterion : public Criterion {
 public:
  /// With `sizeAverage` it is the mean over the samples of each one's loss for a label, and otherwise their sum. A
  /// sample with too few steps for its labels has no gradient, and a loss that is infinite or, with `zeroInfinity`, 0.
  explicit CTCCriterion(int64_t blank = 0, bool sizeAverage = true, bool zeroInfinity = false);

  /// Each sample's labels by greedy decoding: the likeliest class of each step, less repeats and then blanks.
  std::vector<std::vector<int64_t>> decode(const Value& input) const;

  void declare(Fields& f);
  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;

  int64_t blank;
  bool sizeAverage, zeroInfinity;
};

}  // namespace wick::nn
