#include "layers/cosine.h"
#include "module/checks.h"

#include <wick/nn/products.h>
#include <wick/tensor.h>

#include <cmath>

namespace wick::nn {
namespace {

Tensor matrixOperand(const Tensor& x, bool transposed) {
  require(x.dim() >= 2, "an operand must be a matrix or a batch of them, but its shape is ", x.sizes());
  return transposed ? x.transpose(-2, -1) : x;
}

Tensor distanceOf(const Tensor& difference, double p) {
  if (p == 2) return sqrt(dotRows(difference, difference));
  return p == 1 ? sum(abs(difference), -1, true) : pow(sum(pow(abs(difference), p), -1, true), 1 / p);
}

}  // namespace

Value MatMul::updateOutput(const Value& input) {
  requireTableOf(input, 2, "Table{a, b}");
  return matmul(operand(input[0], 0), operand(input[1], 1));
}

Value MatMul::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor gradA = emptyLike(input[0]);
  const Tensor gradB = emptyLike(input[1]);
  matmulBackward(gradOutput, operand(input[0], 0), operand(input[1], 1), operand(gradA, 0), GradMode::Write,
                 operand(gradB, 1), GradMode::Write);
  return Table{gradA, gradB};
}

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

Value CosineDistance::updateOutput(const Value& input) {
  requireAlikePair(input);
  return RowCosines(input).value();
}

Value CosineDistance::updateGradInput(const Value& input, const Value& gradOutput) {
  return RowCosines(input).backward(gradOutput);
}

PairwiseDistance::PairwiseDistance(double p) : p(p) {
  require(p >= 1 && std::isfinite(p), "PairwiseDistance: p must be finite and at least 1, but it is ", p);
}

Value PairwiseDistance::updateOutput(const Value& input) {
  requireAlikePair(input);
  return distanceOf(input[0].tensor() - input[1].tensor(), p).select(-1, 0);
}

Value PairwiseDistance::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor difference = input[0].tensor() - input[1].tensor();
  const Tensor distance = distanceOf(difference, p);
  const Tensor share = difference / (distance + (distance == 0));
  const Tensor gradA = (p == 2 ? share : sign(share) * pow(abs(share), p - 1)) * gradOutput.tensor().unsqueeze(-1);
  return Table{gradA, -gradA};
}

}  // namespace wick::nn
