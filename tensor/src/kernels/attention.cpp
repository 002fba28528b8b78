#include "core/layout.h"
#include "core/product.h"
#include "ops/operands.h"

#include <wick/kernels/activation.h>
#include <wick/kernels/attention.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/matmul.h>
#include <wick/tensor/reductions.h>

#include <cmath>

namespace wick::kernels {
namespace {

/// Returns the shape of the probabilities.
Shape checkAttention(const char* operation, const AttentionOperands& x, const Tensor& factor) {
  requireFloats(operation, {&x.query, &x.key, &x.value, &factor});
  require(x.query.dim() == 4 && x.key.dim() == 4, operation,
          ": queries and keys must be (batch, heads, time, size), but their shapes are ", x.query.sizes(), " and ",
          x.key.sizes());
  requireShape(operation, "the keys", x.key, {x.query.size(0), x.query.size(1), x.key.size(2), x.query.size(3)});
  requireShape(operation, "the values", x.value, x.key.sizes());
  const Shape sizes{x.query.size(0), x.query.size(1), x.query.size(2), x.key.size(2)};
  require(broadcastsTo(factor.sizes(), sizes), operation, ": the factor ", factor.sizes(), " must broadcast to ",
          sizes);
  return sizes;
}

ProductOptions scaledFor(const Tensor& query) { return {.scale = 1 / std::sqrt(query.size(3))}; }

}  // namespace

Attended attention(const AttentionOperands& x, const Tensor& bias, const Tensor& factor) {
  const Tensor scores = empty(checkAttention("attention", x, factor), x.query.dtype(), x.query.device());
  multiplyInto(scores, x.query, x.key.transpose(2, 3), scaledFor(x.query));
  if (bias.defined()) scores += bias;
  Attended result{emptyInOrder(x.query.sizes(), {0, 2, 1, 3}, scores.dtype(), scores.device()), softmax(scores)};
  multiplyInto(result.output, factor.defined() ? result.probabilities * factor : result.probabilities, x.value);
  return result;
}

void attentionBackward(const AttentionOperands& gradients, const Tensor& gradOutput, const AttentionOperands& x,
                       const Tensor& probabilities, const Tensor& factor) {
  const char* const operation = "attentionBackward";
  const Shape sizes = checkAttention(operation, x, factor);
  requireFloats(operation, {&x.query, &gradOutput, &probabilities, &gradients.query, &gradients.key, &gradients.value});
  requireShape(operation, "the probabilities", probabilities, sizes);
  requireShape(operation, "gradOutput", gradOutput, x.query.sizes());
  for (const auto member : {&AttentionOperands::query, &AttentionOperands::key, &AttentionOperands::value}) {
    requireShape(operation, "a gradient", gradients.*member, (x.*member).sizes());
    requireWritable(operation, gradients.*member);
  }

  multiplyInto(gradients.value, (factor.defined() ? probabilities * factor : probabilities).transpose(2, 3),
               gradOutput);
  const Tensor gradWeights = matmul(gradOutput, x.value.transpose(2, 3));
  const Tensor gradScores = softmaxBackward(factor.defined() ? gradWeights *= factor : gradWeights, probabilities);
  multiplyInto(gradients.query, gradScores, x.key, scaledFor(x.query));
  multiplyInto(gradients.key, gradScores.transpose(2, 3), x.query, scaledFor(x.query));
}

}  // namespace wick::kernels
