#include "containers/children.h"
#include "layers/affine.h"
#include "module/values.h"

#include <wick/kernels/attention.h>
#include <wick/nn/attention.h>

#include <cmath>

namespace wick::nn {
namespace {

/// One sequence or three, and perhaps a padding mask.
struct AttentionInput {
  explicit AttentionInput(const Value& input) {
    const Table entries = input.isTable() ? input.table() : Table{input};
    if (input.isTable() && (entries.size() < 2 || entries.size() > 4))
      fail("the input must be x, Table{x, mask} or Table{query, key, value} with or without a mask, but it is ",
           shapeOf(input));
    for (size_t i = 0; i < (entries.size() > 2 ? 3 : 1); ++i) sequences.push_back(entries[i]);
    if (entries.size() % 2 == 0) mask = entries[entries.size() - 1];
  }

  /// The rows of the parameters, or of their gradients, that project sequence `i`.
  Tensor shareOf(const Tensor& all, size_t i) const {
    const int64_t rows = all.size(0) / std::ssize(sequences);
    return all.narrow(0, static_cast<int64_t>(i) * rows, rows);
  }

  Tensors sequences;
  Tensor mask;
};

/// (batch, time, size) as (batch, heads, time, size / heads).
Tensor byHeads(const Tensor& x, int64_t heads) {
  return x.view({x.size(0), x.size(1), heads, x.size(2) / heads}).transpose(1, 2);
}

/// From three projections, or from one that has them side by side.
kernels::AttentionOperands operandsOf(const Value& projections, int64_t size, int64_t heads) {
  const auto part = [&](int64_t i) {
    return byHeads(
        projections.size() == 1 ? projections[0].tensor().narrow(2, i * size, size) : projections[i].tensor(), heads);
  };
  return {part(0), part(1), part(2)};
}

/// 1 for each key that a query may not see. It broadcasts to (batch, heads, time, keys), or is undefined.
Tensor hiddenKeys(const AttentionInput& in, bool causal) {
  const Tensor& keys = in.sequences.back();
  const auto steps = [](const Tensor& x) { return arange(static_cast<double>(x.size(1)), x.dtype(), x.device()); };
  Tensor later = causal ? clamp(steps(keys) - steps(in.sequences[0]).unsqueeze(1), 0, 1) : Tensor();
  if (!in.mask.defined()) return later;
  require(in.mask.sizes() == withoutLast(keys) && !isFloating(in.mask.dtype()),
          "the padding mask must be integers of shape ", withoutLast(keys), ", but it is ", in.mask.dtype(), " ",
          in.mask.sizes());
  const Tensor padding = (in.mask != 0).to(keys.dtype()).view({keys.size(0), 1, 1, keys.size(1)});
  return causal ? maximum(padding, later) : padding;
}

}  // namespace

MultiheadAttention::MultiheadAttention(int64_t size, int64_t nHeads, double dropout, bool causal)
    : size(checkedSize("MultiheadAttention", {size})[0]),
      nHeads(nHeads),
      dropout(dropout),
      causal(causal),
      out_proj(size, size) {
  require(nHeads > 0 && size % nHeads == 0, "MultiheadAttention: nHeads must divide size, but they are ", nHeads,
          " and ", size);
  require(dropout >= 0 && dropout < 1, "MultiheadAttention: dropout must be at least 0 and below 1, but it is ",
          dropout);
  for (Tensor* x : {&in_proj_weight, &gradInProjWeight}) *x = zeros({3 * size, size});
  for (Tensor* x : {&in_proj_bias, &gradInProjBias}) *x = zeros({3 * size});
  MultiheadAttention::reset();
}

void MultiheadAttention::declare(Fields& f) {
  f.option("size", size);
  f.option("nHeads", nHeads);
  f.option("dropout", dropout);
  f.option("causal", causal);
  f.parameter("in_proj_weight", in_proj_weight, gradInProjWeight);
  f.parameter("in_proj_bias", in_proj_bias, gradInProjBias);
  f.child("out_proj", out_proj);
  f.scratch("projections", projections_);
  f.scratch("probabilities", probabilities_);
  f.scratch("factor", factor_);
}

void MultiheadAttention::reset() {
  const double bound = std::sqrt(1.5 / static_cast<double>(size));
  fillUniform(in_proj_weight, -bound, bound);
  in_proj_bias.zero();
  out_proj.reset();
  out_proj.bias.zero();
}

Value MultiheadAttention::updateOutput(const Value& input) {
  const AttentionInput in(input);
  projections_ = Value();
  probabilities_ = factor_ = Tensor();
  Table projections;
  for (const Tensor& x : in.sequences) {
    if (x.dim() != 3 || x.size(2) != size || x.size(0) != in.sequences[0].size(0) ||
        (projections.size() == 2 && x.sizes() != in.sequences[1].sizes())) {
      fail("each sequence must be (batch, time, ", size, "), with as many values as keys, but the input is ",
           shapeOf(input));
    }
    requireLike(x, in_proj_weight);
    projections.push_back(
        linear(x, in.shareOf(in_proj_weight, projections.size()), in.shareOf(in_proj_bias, projections.size())));
  }
  projections_ = std::move(projections);
  const kernels::AttentionOperands operands = operandsOf(projections_, size, nHeads);

  const Tensor& x = in.sequences[0];
  if (dropout > 0 && isTraining()) {
    factor_ = empty({x.size(0), nHeads, x.size(1), operands.key.size(2)}, x.dtype(), x.device());
    fillBernoulli(factor_, 1 - dropout, 1 / (1 - dropout), generator());
  }
  Tensor hidden = hiddenKeys(in, causal);
  if (in.mask.defined() && hidden.nElement() > 0) {
    // A softmax over no keys is NaN, so such a query sees them all, and its weights are then dropped.
    const Tensor seesAny = 1 - min(hidden, -1, true);
    hidden = hidden * seesAny;
    factor_ = factor_.defined() ? factor_ *= seesAny : seesAny;
  }
  const kernels::Attended attended = kernels::attention(operands, hidden.defined() ? log(1 - hidden) : hidden, factor_);
  probabilities_ = attended.probabilities;
  return out_proj.forward(attended.output.transpose(1, 2).reshape(x.sizes()));
}

Value MultiheadAttention::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(probabilities_.defined());
  const AttentionInput in(input);
  const Tensor gradAttended = out_proj.backwardThrough(gradOutput, pass.withGradInput());
  const Value gradProjections = mapTensors(projections_, emptyLike);
  kernels::attentionBackward(operandsOf(gradProjections, size, nHeads), byHeads(gradAttended, nHeads),
                             operandsOf(projections_, size, nHeads), probabilities_, factor_);

  Table gradInput;
  for (size_t i = 0; i < in.sequences.size(); ++i) {
    if (pass.gradParameters && isTrainable())
      addLinearGradients(in.shareOf(gradInProjWeight, i), in.shareOf(gradInProjBias, i), in.sequences[i],
                         gradProjections[i], pass.scale);
    gradInput.push_back(pass.gradInput ? matmul(gradProjections[i], in.shareOf(in_proj_weight, i)) : Tensor());
  }
  if (in.mask.defined()) gradInput.push_back(zerosLike(in.mask));
  return input.isTable() ? Value(gradInput) : gradInput[0];
}

}  // namespace wick::nn
