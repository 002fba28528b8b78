// Criteria for scores (..., classes) and integer labels, counted from 0. Class `weights` follow the dtype and the
// device of the scores.
#pragma once

#include <wick/kernels/class_loss.h>
#include <wick/nn/criterion.h>

namespace wick::nn {

/// Minus the log-probability of each label (...). The average is over the labels' weights. A label that equals
/// `ignoreIndex` counts for nothing, and if all do, the loss is 0. The target may instead be floating probabilities t
/// of the input's shape. Then a sample's loss is -Σ weights * t * x, and the average is over the samples.
class WICK_EXPORT ClassNLLCriterion : public Criterion {
 public:
  explicit ClassNLLCriterion(Tensor weights = {}, bool sizeAverage = true, int64_t ignoreIndex = -100);

  void declare(Fields& f);
  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;

  Tensor weights;
  bool sizeAverage;
  int64_t ignoreIndex;

 protected:
  virtual kernels::ClassLossOptions optionsFor(const Tensor& input);
};

/// LogSoftMax and ClassNLLCriterion in one, so the input is raw scores. The share `labelSmoothing` of each target is
/// spread evenly over all classes.
class WICK_EXPORT CrossEntropyCriterion : public ClassNLLCriterion {
 public:
  explicit CrossEntropyCriterion(Tensor weights = {}, bool sizeAverage = true, int64_t ignoreIndex = -100,
                                 double labelSmoothing = 0);
  void declare(Fields& f);
  bool takesBFloat16() const override;

  double labelSmoothing;

 private:
  kernels::ClassLossOptions optionsFor(const Tensor& input) override;
};

/// ClassNLLCriterion for each pixel: (batch, classes, height, width) with labels (batch, height, width).
class WICK_EXPORT SpatialClassNLLCriterion : public ClassNLLCriterion {
 public:
  using ClassNLLCriterion::ClassNLLCriterion;

  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;
};

/// For each label y (...): weights[y] * Σ max(0, margin - x[y] + x[i])^p / classes, over the other classes i. p is 1
/// or 2.
class WICK_EXPORT MultiMarginCriterion : public TermCriterion {
 public:
  explicit MultiMarginCriterion(int64_t p = 1, Tensor weights = {}, double margin = 1);
  void declare(Fields& f);

  int64_t p;
  Tensor weights;
  double margin;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// Σ max(0, 1 - x[y] + x[i]) / classes, over a sample's labels y and its other classes i. The target has the input's
/// shape: each sample lists its labels, and -1 ends a shorter list.
class WICK_EXPORT MultiLabelMarginCriterion : public TermCriterion {
 public:
  explicit MultiLabelMarginCriterion(bool sizeAverage = true) : TermCriterion(sizeAverage) {}

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

}  // namespace wick::nn
