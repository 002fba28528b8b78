#pragma once

#include <wick/nn/fields.h>

namespace wick::nn {

/// A loss. A criterion with options names them in a public `void declare(Fields& f)`, for `buildCriterion`.
class WICK_EXPORT Criterion {
 public:
  virtual ~Criterion() = default;

  /// An Error starts with the criterion's name.
  double forward(const Value& input, const Value& target);
  /// What `forward` gives, as a tensor of rank 0 on the input's device, so that the host need not wait for a GPU.
  Tensor loss(const Value& input, const Value& target);
  /// The gradient of the loss with respect to `input`. The stock criteria need no `forward` before it.
  Value backward(const Value& input, const Value& target);

  /// The loss of each term, neither summed nor averaged: PyTorch's `reduction="none"`.
  Tensor forwardEach(const Value& input, const Value& target);
  /// The gradient of Σ gradLosses * forwardEach(input, target). `gradLosses` has the shape and dtype of those losses.
  Value backwardEach(const Value& input, const Value& target, const Tensor& gradLosses);

  /// What a criterion implements: the loss, and its gradient, which has the input's shape.
  virtual double updateOutput(const Value& input, const Value& target) = 0;
  virtual Value updateGradInput(const Value& input, const Value& target) = 0;
  /// What it implements for `forwardEach` and `backwardEach`. By default they throw.
  virtual Tensor updateEachOutput(const Value& input, const Value& target);
  virtual Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses);
  /// What it implements for `loss`, which a captured step needs. If the result is undefined, `loss` waits for
  /// `updateOutput`. It is so by default, and in a subclass of a stock criterion, which may compute anything.
  virtual Tensor updateLoss(const Value& input, const Value& target);

  /// Whether it computes with a BFloat16 input, which is otherwise converted to Float32 for it.
  virtual bool takesBFloat16() const { return false; }
};

/// The mean of some terms, or without `sizeAverage` their sum.
class WICK_EXPORT TermCriterion : public Criterion {
 public:
  void declare(Fields& f) { f.option("sizeAverage", sizeAverage); }
  double updateOutput(const Value& input, const Value& target) override;
  Tensor updateLoss(const Value& input, const Value& target) override;
  Value updateGradInput(const Value& input, const Value& target) override;
  Tensor updateEachOutput(const Value& input, const Value& target) override;
  Value updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) override;

  bool sizeAverage;

 protected:
  explicit TermCriterion(bool sizeAverage = true) : sizeAverage(sizeAverage) {}

 private:
  /// Throws if the arguments do not suit the criterion, and returns the number of terms. By default the input and the
  /// target have one shape and dtype, and there is a term for each element.
  virtual int64_t countTerms(const Value& input, const Value& target) const;
  virtual Tensor terms(const Value& input, const Tensor& target) = 0;
  /// The gradient of their sum, in tensors of its own.
  virtual Value slopes(const Value& input, const Tensor& target) = 0;
  /// Whether term (i, j, ...) depends on the input's slice (i, j, ...) alone, which `backwardEach` needs. It is false
  /// for a criterion of your own unless you override it.
  virtual bool termsAreIndependent() const;
};

}  // namespace wick::nn
