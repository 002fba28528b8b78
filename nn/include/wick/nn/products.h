// Products of the two tensors in Table{a, b}.
#pragma once

#include <wick/nn/distances.h>
#include <wick/nn/matmul.h>

namespace wick::nn {

/// MatMul of matrices or batches of them, either perhaps transposed.
class WICK_EXPORT MM : public Layer<MM, MatMul> {
 public:
  explicit MM(bool transA = false, bool transB = false) : transA(transA), transB(transB) {}
  void declare(Fields& f);

  bool transA, transB;

 private:
  void expressOnTape(detail::Expression& e) const override;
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
  void expressOnTape(detail::Expression& e) const override;
  Tensor operand(const Tensor& x, size_t which) const override;
};

/// Σ a * b, from two of (..., size) to (...).
class WICK_EXPORT DotProduct : public Layer<DotProduct> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

}  // namespace wick::nn
