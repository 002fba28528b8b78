// Criteria for predicted numbers, with a term for each element of the target t.
#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// (x - t)² / 2 where |x - t| < delta, and delta * (|x - t| - delta / 2) elsewhere.
class WICK_EXPORT HuberCriterion : public TermCriterion {
 public:
  explicit HuberCriterion(double delta = 1, bool sizeAverage = true);
  void declare(Fields& f);

  double delta;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// The negative log-likelihood of counts t under the rates x: x - t * log(x + eps). With `logInput`, x is the rate's
/// logarithm, which gives exp(x) - t * x. `full` adds Stirling's approximation of log(t!) where t > 1.
class WICK_EXPORT PoissonNLLCriterion : public TermCriterion {
 public:
  explicit PoissonNLLCriterion(bool logInput = true, bool full = false, double eps = 1e-8, bool sizeAverage = true);
  void declare(Fields& f);

  bool logInput, full;
  double eps;

 private:
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

/// For Table{mean, variance}: (log(v) + (mean - t)² / v) / 2, where v is the variance or `eps` if that is larger.
/// `full` adds log(2π) / 2. The variance has the mean's shape without its last dimension, or else broadcasts to it.
/// As in PyTorch, a variance below `eps` gets the gradient that it would have at `eps`, and a negative one is an Error.
class WICK_EXPORT GaussianNLLCriterion : public TermCriterion {
 public:
  explicit GaussianNLLCriterion(bool full = false, double eps = 1e-6, bool sizeAverage = true);
  void declare(Fields& f);
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;

  bool full;
  double eps;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

}  // namespace wick::nn
