// Matrix products whose operands are not a layer's, and attention.
#include "import/graph/operators.h"

#include <wick/kernels/attend.h>

#include <cmath>

namespace wick::nn::imported {
namespace {

Var generalProduct(const Step& s) {
  const auto matrix = [&](size_t i, const char* transposed) {
    require(s[i].dim() == 2, "its operands must be matrices, but one has the shape ", s[i].sizes());
    return s.node.integer(transposed, 0) != 0 ? s[i].transpose(0, 1) : s[i];
  };
  const auto scaled = [&](const Var& x, const char* factor) {
    return s.node.number(factor, 1) == 1 ? x : x * s.node.number(factor, 1);
  };
  Var product = scaled(matmul(matrix(0, "transA"), matrix(1, "transB")), "alpha");
  if (!s.node.has(2) || s.node.number("beta", 1) == 0) return product;
  return product + scaled(s[2], "beta").expand(product.sizes());
}

/// Of Table{query, key, value}, which may go on with what is added to the scores.
kernels::AttentionOperands threeOperands(const Value& table) { return {table[0], table[1], table[2]}; }

kernels::AttentionOptions scoreOptions(const Value& input) {
  return {.mask = input.size() > 3 ? input[3].tensor() : Tensor()};
}

constexpr Kernel kAttentionKernel{
    [](const Value& input, const Tensor& /*settings*/, Value& saved) -> Value {
      const kernels::AttentionPass pass = kernels::attend(threeOperands(input), scoreOptions(input));
      saved = Table{pass.output, pass.logSumExp};
      return pass.output;
    },
    [](const Value& input, const Tensor& settings, const Value& saved, const Value& gradOutput) -> Value {
      Table gradients{emptyLike(input[0]), emptyLike(input[1]), emptyLike(input[2])};
      const bool ofMask = unpackSettings<bool>(settings)[0];
      const Tensor gradMask = kernels::attendBackward(threeOperands(gradients), gradOutput, threeOperands(input),
                                                      scoreOptions(input), {saved[0], saved[1], {}}, ofMask);
      if (input.size() > 3) gradients.push_back(ofMask ? gradMask : zerosLike(input[3]));
      return gradients;
    }};

/// softmax(scale * query · keysTransposed + bias) · value. A query whose scores are all -∞ gives zeros.
Var attended(const Step& s) {
  const double scale = s.node.number("scale", 1);
  Var query = s[0], key = s[1], value = s[2];
  const Var bias = s.node.has(3) ? s[3] : Var();
  const int64_t rank = query.dim();
  const auto suitsKernel = [&] {
    if (rank < 2 || rank > 4 || key.dim() != rank || query.nElement() == 0 || key.nElement() == 0) return false;
    const Shape outer = sizesBetween(query, 0, rank - 2);
    return key.sizes() == joined(outer, {query.size(-1), key.size(-1)}) &&
           value.sizes() == joined(outer, {key.size(-1), query.size(-1)}) &&
           (!s.node.has(3) || broadcastsTo(bias.sizes(), joined(outer, {query.size(-2), key.size(-1)})));
  };
  if (!suitsKernel()) {
    const Var scores = matmul(query, key) * scale;
    if (!s.node.has(3)) return matmul(softmax(scores, -1), value);
    const Var total = scores + bias;
    const Tensor seesNone = sum(total.value() != -HUGE_VAL, -1, true) == 0;
    const Var zero = Step::scalar(0, total);
    return matmul(where(seesNone, zero, softmax(where(seesNone, zero, total), -1)), value);
  }

  // The kernel divides by √size, which is nearly always the scale, rounded to Float32.
  const double rest = scale * std::sqrt(query.size(-1));
  if (std::abs(rest - 1) > (query.dtype() == DType::Float32 ? 3e-7 : 0)) query = query * rest;
  const Shape sizes = query.sizes();
  key = key.transpose(-2, -1);
  for (Var* x : {&query, &key, &value}) {
    while (x->dim() < 4) *x = x->unsqueeze(0);
  }
  const bool ofMask = s.node.has(3) && !bias.isConstant();
  Module& kernel = s.kernel(std::span(&ofMask, 1));
  return (s.node.has(3) ? s.frame.tape(kernel, {query, key, value, bias}) : s.frame.tape(kernel, {query, key, value}))
      .reshape(sizes);
}

}  // namespace

void addProductOperators(Operators& all) {
  all["MatMul"] = {2, 2, "", [](const Step& s) { return matmul(s[0], s[1]); }};
  all["Gemm"] = {2, 3, "alpha:f beta:f transA transB", generalProduct};
  // Not ONNX's. It stands for the operators that exporters write for attention.
  all["Attention"] = {3, 4, "scale:f", attended, 1, &kAttentionKernel};
}

}  // namespace wick::nn::imported
