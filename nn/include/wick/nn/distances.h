// Layers on the lengths and angles of rows (..., size).
#pragma once

#include <wick/nn/normalization.h>  // for programs that find Normalize here
#include <wick/nn/weighted.h>

namespace wick::nn {

/// The cosines between the input and each row of `weight`, which is (outputSize, inputSize).
class WICK_EXPORT Cosine : public Layer<Cosine, Weighted> {
 public:
  Cosine(int64_t inputSize, int64_t outputSize);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t inputSize, outputSize;
};

/// The distances from the input to each column of `weight`, which is (inputSize, outputSize). At 0 the gradient is 0.
class WICK_EXPORT Euclidean : public Layer<Euclidean, Weighted> {
 public:
  Euclidean(int64_t inputSize, int64_t outputSize);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t inputSize, outputSize;

 private:
  Tensor pulls(const Tensor& x, const Tensor& gradOutput) const;

  Tensor distances_;
};

// The last two take Table{a, b}, each (..., size), and give (...).

/// The cosine of the angle between them. Despite Torch7's name for it, it is largest when they agree.
class WICK_EXPORT CosineDistance : public Layer<CosineDistance> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

/// The p-norm of a - b, for a finite p of at least 1. Its gradient at distance 0 is 0.
class WICK_EXPORT PairwiseDistance : public Layer<PairwiseDistance> {
 public:
  explicit PairwiseDistance(double p = 2);

  void declare(Fields& f) { f.option("p", p); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double p;
};

}  // namespace wick::nn
