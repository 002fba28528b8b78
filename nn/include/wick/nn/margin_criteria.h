// Criteria that ask for a margin. A target t is 1 or -1, in the dtype of the input x.
#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// max(0, margin - t * x).
class WICK_EXPORT MarginCriterion : public TermCriterion {
 public:
  explicit MarginCriterion(double margin = 1) : margin(margin) {}
  void declare(Fields& f);

  double margin;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// log(1 + exp(-t * x)).
class WICK_EXPORT SoftMarginCriterion : public TermCriterion {
 public:
  explicit SoftMarginCriterion(bool sizeAverage = true) : TermCriterion(sizeAverage) {}

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// x where t is 1, and max(0, margin - x) where it is -1.
class WICK_EXPORT HingeEmbeddingCriterion : public TermCriterion {
 public:
  explicit HingeEmbeddingCriterion(double margin = 1) : margin(margin) {}
  void declare(Fields& f);

  double margin;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// For Table{a, b}, each shaped like t: max(0, margin - t * (a - b)).
class WICK_EXPORT MarginRankingCriterion : public TermCriterion {
 public:
  explicit MarginRankingCriterion(double margin = 1) : margin(margin) {}
  void declare(Fields& f);

  double margin;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// For Table{a, b}, each (..., size), and t (...): 1 - cos(a, b) where t is 1, and max(0, cos(a, b) - margin) where it
/// is -1.
class WICK_EXPORT CosineEmbeddingCriterion : public TermCriterion {
 public:
  explicit CosineEmbeddingCriterion(double margin = 0) : margin(margin) {}
  void declare(Fields& f);

  double margin;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

}  // namespace wick::nn
