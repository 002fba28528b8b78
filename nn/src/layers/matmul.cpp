#include "module/checks.h"

#include <wick/nn/matmul.h>

namespace wick::nn {

Value MatMul::updateOutput(const Value& input) {
  requireTableOf(input, 2, "Table{a, b}");
  const Tensor a = operand(input[0], 0);
  const Tensor b = operand(input[1], 1);
  return matmul(a, b);
}

Value MatMul::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor a = operand(input[0], 0);
  const Tensor b = operand(input[1], 1);
  const Tensor gradA = emptyLike(input[0]);
  const Tensor gradB = emptyLike(input[1]);
  matmulBackward(gradOutput, a, b, operand(gradA, 0), GradMode::Write, operand(gradB, 1), GradMode::Write);
  return Table{gradA, gradB};
}

}  // namespace wick::nn
