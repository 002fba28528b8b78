// Criteria with a term for each element of the input x and the target t, which have one shape and dtype.
#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// (x - t)².
class WICK_EXPORT MSECriterion : public TermCriterion {
 public:
  explicit MSECriterion(bool sizeAverage = true) : TermCriterion(sizeAverage) {}

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// |x - t|.
class WICK_EXPORT AbsCriterion : public TermCriterion {
 public:
  explicit AbsCriterion(bool sizeAverage = true) : TermCriterion(sizeAverage) {}

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// (x - t)² / 2 where |x - t| < 1, and |x - t| - 1/2 elsewhere.
class WICK_EXPORT SmoothL1Criterion : public TermCriterion {
 public:
  explicit SmoothL1Criterion(bool sizeAverage = true) : TermCriterion(sizeAverage) {}

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// t * (log(t) - x), for log-probabilities x. It is 0 where t is. With `batchMean` the sum is divided by the size of
/// dimension 0 instead of the number of elements, which gives the mean divergence of a sample.
class WICK_EXPORT DistKLDivCriterion : public TermCriterion {
 public:
  explicit DistKLDivCriterion(bool sizeAverage = true, bool batchMean = false);
  void declare(Fields& f);

  bool batchMean;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// -t log(x) - (1 - t) log(1 - x), for probabilities x, times `weights` if they are given, which broadcast to x. A
/// logarithm is at least -100.
class WICK_EXPORT BCECriterion : public TermCriterion {
 public:
  explicit BCECriterion(Tensor weights = {}, bool sizeAverage = true)
      : TermCriterion(sizeAverage), weights(std::move(weights)) {}
  void declare(Fields& f);

  Tensor weights;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// BCECriterion of sigmoid(x), without its loss of precision.
class WICK_EXPORT BCEWithLogitsCriterion : public TermCriterion {
 public:
  explicit BCEWithLogitsCriterion(Tensor weights = {}, bool sizeAverage = true)
      : TermCriterion(sizeAverage), weights(std::move(weights)) {}
  void declare(Fields& f);

  Tensor weights;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// Torch7's name for it.
class WICK_EXPORT MultiLabelSoftMarginCriterion : public BCEWithLogitsCriterion {
 public:
  using BCEWithLogitsCriterion::BCEWithLogitsCriterion;
};

}  // namespace wick::nn
