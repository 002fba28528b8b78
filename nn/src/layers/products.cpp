#include "layers/cosine.h"
#include "module/checks.h"

#include <wick/nn/products.h>
#include <wick/tensor.h>

namespace wick::nn {
namespace {

Tensor matrixOperand(const Tensor& x, bool transposed) {
  require(x.dim() >= 2, "an operand must be a matrix or a batch of them, but its shape is ", x.sizes());
  return transposed ? x.transpose(-2, -1) : x;
}

}  // namespace

void MM::declare(Fields& f) {
  f.option("transA", transA);
  f.option("transB", transB);
}

Tensor MM::operand(const Tensor& x, size_t which) const { return matrixOperand(x, which == 0 ? transA : transB); }

Tensor MV::operand(const Tensor& x, size_t which) const {
  require(x.dim() > 0, "an operand is a scalar");
  return which == 0 ? matrixOperand(x, trans) : x.unsqueeze(-1);
}

Value MV::updateOutput(const Value& input) { return MatMul::updateOutput(input).tensor().select(-1, 0); }

Value MV::updateGradInput(const Value& input, const Value& gradOutput) {
  return MatMul::updateGradInput(input, gradOutput.tensor().unsqueeze(-1));
}

Value DotProduct::updateOutput(const Value& input) {
  requireAlikePair(input);
  return dotRows(input[0], input[1]).select(-1, 0);
}

Value DotProduct::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor dy = gradOutput.tensor().unsqueeze(-1);
  return Table{input[1].tensor() * dy, input[0].tensor() * dy};
}

}  // namespace wick::nn
