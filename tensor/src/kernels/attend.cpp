// Checks attention's arguments and hands it to the back end. If that declines, it is made from simpler kernels, whose
// matrix of weights lasts only for the call.
#include "core/attention_problem.h"
#include "core/layout.h"
#include "core/product.h"
#include "ops/operands.h"

#include <wick/kernels/activation.h>
#include <wick/kernels/attend.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <cmath>

namespace wick::kernels {
namespace {

template <class Operands>
Shape weightSizes(const Operands& x) {
  return {x.query.size(0), x.query.size(1), x.query.size(2), x.key.size(2)};
}

Tensor withDenseRows(const Tensor& x) { return x.stride(-1) == 1 ? x : x.clone(); }

/// Of masks, scores and their statistics.
DType scoreType(const Tensor& query) { return parameterType(query.dtype()); }

Tensor scalarLike(const Tensor& x, double value) { return full({}, value, scoreType(x), x.device()); }

/// The sizes of a mask in rank 4, with all keys.
Shape biasSizes(Shape mask, int64_t keys) {
  while (mask.rank() < 4) mask.insert(0, 1);
  mask.back() = keys;
  return mask;
}

AttentionProblem problemOf(const char* operation, const AttentionOperands& x, const AttentionOptions& options) {
  requireActivations(operation, {&x.query, &x.key, &x.value});
  require(x.query.dim() == 4 && x.key.dim() == 4 && x.key.size(1) > 0 && x.query.size(1) % x.key.size(1) == 0,
          operation,
          ": queries and keys must be (batch, heads, time, size), and the keys' heads must divide the queries', but "
          "their shapes are ",
          x.query.sizes(), " and ", x.key.sizes());
  requireShape(operation, "the keys", x.key, {x.query.size(0), x.key.size(1), x.key.size(2), x.query.size(3)});
  requireShape(operation, "the values", x.value, x.key.sizes());
  require(options.offset >= 0, operation, ": the offset must not be negative, but it is ", options.offset);
  require(options.dropout >= 0 && options.dropout < 1, operation,
          ": dropout must be at least 0 and below 1, but it is ", options.dropout);
  const Shape sizes = weightSizes(x);
  AttentionProblem p{.operands = {withDenseRows(x.query), withDenseRows(x.key), withDenseRows(x.value)},
                     .scale = 1 / std::sqrt(std::max<int64_t>(x.query.size(3), 1)),
                     .causal = options.causal && options.offset < sizes[3] - 1,
                     .offset = options.offset,
                     .padding = {},
                     .bias = {},
                     .dropout = {RandomDraw::Kind::Bernoulli, 1 - options.dropout, 1 / (1 - options.dropout), 0, 0}};

  if (const Tensor& padding = options.padding; padding.defined()) {
    require(padding.sizes() == Shape{sizes[0], sizes[3]} && !isFloating(padding.dtype()), operation,
            ": the padding mask must be integers of shape ", Shape{sizes[0], sizes[3]}, ", but it is ", padding.dtype(),
            " ", padding.sizes());
    requireSameDevice(operation, x.query, padding);
    p.padding = withDenseRows(padding.to(scoreType(x.query)));
  }
  if (const Tensor& mask = options.mask; mask.defined()) {
    require(broadcastsTo(mask.sizes(), sizes), operation, ": the mask ", mask.sizes(),
            " must broadcast to (batch, heads, time, keys), which is ", sizes);
    requireSameDevice(operation, x.query, mask);
    if (isFloating(mask.dtype()) && mask.dtype() != scoreType(x.query)) requireSameDType(operation, x.query, mask);
    const Tensor bias = isFloating(mask.dtype()) ? mask.to(scoreType(x.query))
                                                 : where(mask, scalarLike(x.query, -HUGE_VAL), scalarLike(x.query, 0));
    p.bias = withDenseRows(bias.expand(biasSizes(bias.sizes(), sizes[3]))).expand(sizes);
  }
  return p;
}

bool backendAttends(const AttentionProblem& p) {
  if (needsWidening(p.output, Kernel::Attention)) return false;
  return p.operands.query.nElement() > 0 && p.operands.key.nElement() > 0 && backendOf(p.output).attend(p);
}

AttentionProblem withWideOperands(AttentionProblem p) {
  for (Tensor* x : {&p.operands.query, &p.operands.key, &p.operands.value}) *x = withDenseRows(x->to(scoreType(*x)));
  return p;
}

/// (batch, heads, ...) as (batch, keyHeads, heads / keyHeads, ...), over which keys and values broadcast.
Tensor byKeyHeads(const Tensor& x, const AttentionProblem& p) {
  const int64_t keyHeads = p.operands.key.size(1);
  const int64_t group = x.size(1) / keyHeads;
  return x.asStrided({x.size(0), keyHeads, group, x.size(2), x.size(3)},
                     {x.stride(0), group * x.stride(1), x.stride(1), x.stride(2), x.stride(3)}, x.storageOffset());
}

/// c = scale * a · b, each with all heads or with the key heads.
void multiplyHeads(const AttentionProblem& p, const Tensor& c, const Tensor& a, const Tensor& b, double scale = 1) {
  multiplyInto(byKeyHeads(c, p), byKeyHeads(a, p), byKeyHeads(b, p), {.scale = scale});
}

Tensor weightsOf(const AttentionProblem& p) {
  const Tensor& query = p.operands.query;
  Tensor scores = empty(weightSizes(p.operands), query.dtype(), query.device());
  if (scores.nElement() == 0) return scores;
  multiplyHeads(p, scores, query, p.operands.key.transpose(2, 3), p.scale);
  if (p.bias.defined()) scores += p.bias;
  const auto hide = [&](const Tensor& hidden) {
    const Tensor lowest = scalarLike(scores, -HUGE_VAL);
    mapInto(Formula::Where, {&scores, &hidden, &lowest, &scores});
  };
  if (p.padding.defined()) hide(p.padding.unsqueeze(1).unsqueeze(1));
  if (p.causal) {
    const auto steps = [&](int64_t dim) {
      return arange(static_cast<double>(scores.size(dim)), DType::Int64, query.device());
    };
    hide((steps(3) > steps(2).unsqueeze(1) + static_cast<double>(p.offset)).to(scores.dtype()));
  }
  if (!p.bias.defined() && !p.padding.defined()) return softmax(scores);
  // A softmax over no keys is NaN.
  return where(max(scores, 3, true) == -HUGE_VAL, scalarLike(scores, 0), softmax(scores));
}

/// Undefined without dropout.
Tensor dropoutFactors(const AttentionProblem& p, const Tensor& weights) {
  if (p.dropout.a == 1 || weights.nElement() == 0) return {};
  Tensor factors = emptyLike(weights);
  backendOf(factors).random(factors, p.dropout);
  return factors;
}

void composeForward(const AttentionProblem& p) {
  const Tensor weights = weightsOf(p);
  const Tensor factors = dropoutFactors(p, weights);
  multiplyHeads(p, p.output, factors.defined() ? weights *= factors : weights, p.operands.value);
}

void composeBackward(const AttentionProblem& p) {
  const Tensor weights = weightsOf(p);
  const Tensor factors = dropoutFactors(p, weights);
  multiplyHeads(p, p.gradients.value, (factors.defined() ? weights * factors : weights).transpose(2, 3), p.gradOutput);
  const Tensor gradWeights = emptyLike(weights);
  multiplyHeads(p, gradWeights, p.gradOutput, p.operands.value.transpose(2, 3));
  const Tensor gradScores = softmaxBackward(factors.defined() ? gradWeights *= factors : gradWeights, weights);
  multiplyHeads(p, p.gradients.query, gradScores, p.operands.key, p.scale);
  multiplyHeads(p, p.gradients.key, gradScores.transpose(2, 3), p.operands.query, p.scale);
  if (p.gradBias.defined()) p.gradBias += sumTo(gradScores, p.gradBias.sizes());
}

/// Returns whether it wrote the log-sum-exp.
bool runForward(const AttentionProblem& p) {
  if (backendAttends(p)) return true;
  if (!isBFloat16(p.output)) {
    composeForward(p);
    return false;
  }
  AttentionProblem wide = withWideOperands(p);
  wide.output = empty(p.output.sizes(), DType::Float32, p.output.device());
  const bool fused = runForward(wide);
  p.output.copy(wide.output);
  return fused;
}

void runBackward(const AttentionProblem& p) {
  if (p.logSumExp.defined() && backendAttends(p)) return;
  if (!isBFloat16(p.output)) return composeBackward(p);
  AttentionProblem wide = withWideOperands(p);
  wide.output = withDenseRows(p.output.to(DType::Float32));
  wide.gradOutput = withDenseRows(p.gradOutput.to(DType::Float32));
  const auto room = [](const Tensor& x) { return empty(x.sizes(), DType::Float32, x.device()); };
  wide.gradients = {room(p.gradients.query), room(p.gradients.key), room(p.gradients.value)};
  runBackward(wide);
  p.gradients.query.copy(wide.gradients.query);
  p.gradients.key.copy(wide.gradients.key);
  p.gradients.value.copy(wide.gradients.value);
}

}  // namespace

AttentionPass attend(const AttentionOperands& x, const AttentionOptions& options, Generator& generator) {
  AttentionProblem p = problemOf("attend", x, options);
  Tensor draw;
  if (options.dropout > 0) {
    const int64_t perStep = p.dropout.perStep();
    p.dropout.seed = generator.seed();
    p.dropout.position = generator.advance((weightSizes(x).nElement() + perStep - 1) / perStep);
    draw = fromData({static_cast<int64_t>(p.dropout.seed), static_cast<int64_t>(p.dropout.position)}, {2});
  }
  const Tensor& query = x.query;
  p.output = emptyInOrder(query.sizes(), {0, 2, 1, 3}, query.dtype(), query.device());
  p.logSumExp = empty({query.size(0), query.size(1), 2, query.size(2)}, scoreType(query), query.device());
  return {p.output, runForward(p) ? p.logSumExp : Tensor(), draw};
}

Tensor attendBackward(const AttentionOperands& gradients, const Tensor& gradOutput, const AttentionOperands& x,
                      const AttentionOptions& options, const AttentionPass& pass, bool ofMask) {
  const char* const operation = "attendBackward";
  AttentionProblem p = problemOf(operation, x, options);
  const Tensor& query = x.query;
  requireShape(operation, "gradOutput", gradOutput, query.sizes());
  requireShape(operation, "the output", pass.output, query.sizes());
  requireActivations(operation, {&query, &gradOutput, &pass.output, &gradients.query, &gradients.key, &gradients.value},
                     {&pass.logSumExp});
  p.gradOutput = withDenseRows(gradOutput);
  p.output = withDenseRows(pass.output);
  if (pass.logSumExp.defined()) {
    requireShape(operation, "the log-sum-exp", pass.logSumExp, {query.size(0), query.size(1), 2, query.size(2)});
    p.logSumExp = pass.logSumExp.contiguous();
  }
  if (options.dropout > 0) {
    requireShape(operation, "the draw of dropout", pass.draw, {2});
    p.dropout.seed = static_cast<uint64_t>(pass.draw.data<int64_t>()[0]);
    p.dropout.position = static_cast<uint64_t>(pass.draw.data<int64_t>()[1]);
  }
  for (const auto operand : {&AttentionOperands::query, &AttentionOperands::key, &AttentionOperands::value}) {
    requireShape(operation, "a gradient", gradients.*operand, (x.*operand).sizes());
    requireWritable(operation, gradients.*operand);
  }
  p.gradients = {withDenseRows(gradients.query), withDenseRows(gradients.key), withDenseRows(gradients.value)};
  if (ofMask && options.mask.defined() && isFloating(options.mask.dtype()))
    p.gradBias = zeros(biasSizes(options.mask.sizes(), x.key.size(2)), scoreType(query), query.device());

  runBackward(p);
  const auto copyBack = [](const Tensor& to, const Tensor& dense) {
    if (!to.isSetTo(dense)) to.copy(dense);
  };
  copyBack(gradients.query, p.gradients.query);
  copyBack(gradients.key, p.gradients.key);
  copyBack(gradients.value, p.gradients.value);
  return p.gradBias.defined() ? sumTo(p.gradBias, options.mask.sizes()).to(options.mask.dtype()) : Tensor();
}

Tensor attentionWeights(const AttentionOperands& x, const AttentionOptions& options) {
  return weightsOf(withWideOperands(problemOf("attentionWeights", x, options)));
}

void rotateHalves(const Tensor& x, const Tensor& cosines, const Tensor& sines, bool back) {
  requireActivations("rotateHalves", {&x}, {&cosines, &sines});
  require(x.dim() > 0 && x.size(-1) % 2 == 0, "rotateHalves: the last dimension must be even, but the shape is ",
          x.sizes());
  requireWritable("rotateHalves", x);
  const int64_t half = x.size(-1) / 2;
  const Tensor first = x.narrow(-1, 0, half);
  const Tensor second = x.narrow(-1, half, half);
  require(cosines.defined() && sines.defined() && cosines.sizes() == sines.sizes() &&
              broadcastsTo(sines.sizes(), first.sizes()),
          "rotateHalves: the cosines ", cosines.sizes(), " and the sines ", sines.sizes(), " must broadcast to ",
          first.sizes());
  const Tensor c = apartFrom(cosines, x);
  const Tensor s = apartFrom(sines, x);
  mapInto(Formula::Rotate, {&first, &second, &first, &second, &c, &s}, {back ? -1.0 : 1.0});
}

}  // namespace wick::kernels
