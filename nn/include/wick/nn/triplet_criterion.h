#pragma once

#include <wick/nn/criterion.h>

namespace wick::nn {

/// For Table{anchor, positive, negative}, each (..., size): max(0, margin + d(anchor, positive) - d(anchor, negative)),
/// where d(a, b) is the p-norm of a - b + eps. With `swap`, d(positive, negative) takes the place of the second
/// distance where it is smaller. The target is not read, so give `{}`.
class WICK_EXPORT TripletMarginCriterion : public TermCriterion {
 public:
  explicit TripletMarginCriterion(double margin = 1, double p = 2, double eps = 1e-6, bool swap = false,
                                  bool sizeAverage = true);
  void declare(Fields& f);

  double margin, p, eps;
  bool swap;

 private:
  int64_t countTerms(const Value& input, const Value& target) const override;
  Tensor terms(const Value& input, const Tensor& target) override;
  Value slopes(const Value& input, const Tensor& target) override;
};

}  // namespace wick::nn
