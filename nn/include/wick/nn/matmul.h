#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Table{a, b} gives y = a · b, by NumPy's rules for batches and vectors. The gradients are dy · bᵀ and aᵀ · dy, each
/// summed over the dimensions in which its operand was broadcast.
class WICK_EXPORT MatMul : public Layer<MatMul> {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Wanted); }

 private:
  void expressOnTape(detail::Expression& e) const override;
  /// A view of the first or the second operand, or of its gradient, as it is multiplied.
  virtual Tensor operand(const Tensor& x, size_t /*which*/) const { return x; }
};

}  // namespace wick::nn
