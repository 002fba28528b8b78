// Products and distances of the two tensors in Table{a, b}.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// `matmul(a, b)`. A broadcast operand's gradient is summed over the dimensions that were broadcast.
class WICK_EXPORT MatMul : public Layer<MatMul> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  /// A view of the first or the second operand, or of its gradient, as it is multiplied.
  virtual Tensor operand(const Tensor& x, size_t /*which*/) const { return x; }
};

/// MatMul of matrices or batches of them, either perhaps transposed.
class WICK_EXPORT MM : public Layer<MM, MatMul> {
 public:
  explicit MM(bool transA = false, bool transB = false) : transA(transA), transB(transB) {}
  void declare(Fields& f);

  bool transA, transB;

 private:
  Tensor operand(const Tensor& x, size_t which) const override;
};

/// Matrices (..., rows, columns), perhaps transposed, times vectors (..., columns).
class WICK_EXPORT MV : public Layer<MV, MatMul> {
 public:
  explicit MV(bool trans = false) : trans(trans) {}

  void declare(Fields& f) { f.option("trans", trans); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  bool trans;

 private:
  Tensor operand(const Tensor& x, size_t which) const override;
};

// For the last three, a and b are (..., size) and the result is (...).

/// Σ a * b.
class WICK_EXPORT DotProduct : public Layer<DotProduct> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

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
