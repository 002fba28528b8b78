#include "layers/cosine.h"
#include "layers/spatial.h"

#include <wick/detail/normalization.h>
#include <wick/nn/normalization.h>
#include <wick/tensor.h>

#include <algorithm>
#include <cmath>

namespace wick::nn {
namespace {

Tensor asRuns(const Tensor& x, int64_t length) { return x.reshape({length > 0 ? x.nElement() / length : 0, length}); }

Tensor flatOrNone(const Tensor& x) { return x.defined() ? x.view({-1}) : x; }

int64_t trailingLength(const Tensor& x, const Shape& size) {
  require(x.dim() >= size.rank() && std::equal(size.begin(), size.end(), x.sizes().end() - size.rank()),
          "the input's last dimensions must be ", size, ", but its shape is ", x.sizes());
  return size.nElement();
}

/// For each plane, the sum of those from `before` before it to `after` after it.
Tensor sumNeighbours(const Tensor& x, int64_t before, int64_t after) {
  const int64_t planes = x.size(-3);
  Tensor total = x * 1;
  for (int64_t shift = 1; shift <= std::max(before, after) && shift < planes; ++shift) {
    if (shift <= before) total.narrow(-3, shift, planes - shift) += x.narrow(-3, 0, planes - shift);
    if (shift <= after) total.narrow(-3, 0, planes - shift) += x.narrow(-3, shift, planes - shift);
  }
  return total;
}

}  // namespace

SampleNormalization::SampleNormalization(const Shape& parameterSizes, double eps, bool affine, bool centred)
    : eps(eps), affine(affine), centred_(centred) {
  require(eps >= 0, "eps must not be negative, but it is ", eps);
  for (Tensor* x : {&weight, &gradWeight}) *x = affine ? zeros(parameterSizes) : Tensor();
  for (Tensor* x : {&bias, &gradBias}) *x = affine && centred ? zeros(parameterSizes) : Tensor();
  SampleNormalization::reset();
}

void SampleNormalization::reset() {
  if (weight.defined()) weight.fill(1);
  if (bias.defined()) bias.zero();
}

void SampleNormalization::declareShared(Fields& f) {
  f.option("eps", eps);
  f.option("affine", affine);
  f.parameter("weight", weight, gradWeight);
  f.parameter("bias", bias, gradBias);
  f.scratch("mean", mean_);
  f.scratch("variance", variance_);
  f.scratch("normalized", normalized_);
}

Value SampleNormalization::updateOutput(const Value& input) {
  const Runs runs = runsOf(input);
  affine ? requireLike(input, weight) : requireFloating(input);
  // The kernel applies parameters that have an entry for each element of a run.
  const bool fused = !affine || runs.parameterSizes.empty();
  const kernels::NormalizedRows rows =
      kernels::rowNorm(asRuns(input, runs.length), fused ? flatOrNone(weight) : Tensor(),
                       fused ? flatOrNone(bias) : Tensor(), eps, centred_);
  mean_ = rows.moments.mean;
  variance_ = rows.moments.variance;
  if (fused) return rows.output.view(input.sizes());
  normalized_ = rows.output.view(input.sizes());
  return (normalized_ * weight.view(runs.parameterSizes)) += bias.view(runs.parameterSizes);
}

Value SampleNormalization::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(variance_.defined());
  const Runs runs = runsOf(input);
  const Shape& shape = runs.parameterSizes;
  const bool fused = !affine || shape.empty();
  const Tensor dy = fused ? gradOutput.tensor() : gradOutput.tensor() * weight.view(shape);
  const bool learns = affine && pass.gradParameters;
  const Tensor dx = kernels::rowNormBackwardInto(
      learns && fused ? kernels::AffineGradients{flatOrNone(gradWeight), flatOrNone(gradBias), pass.scale}
                      : kernels::AffineGradients(),
      asRuns(dy, runs.length), asRuns(input, runs.length), {mean_, variance_}, fused ? flatOrNone(weight) : Tensor(),
      eps);
  if (learns && !fused) {
    gradWeight.add(sumProductTo(normalized_, gradOutput, shape).view(weight.sizes()), pass.scale);
    if (gradBias.defined()) gradBias.add(sumTo(gradOutput, shape).view(bias.sizes()), pass.scale);
  }
  return dx.view(input.sizes());
}

LayerNorm::LayerNorm(const Shape& size, double eps, bool affine)
    : Layer(checkedSize("LayerNorm", size), eps, affine, true), size(size) {}

void LayerNorm::declare(Fields& f) {
  f.option("size", size);
  declareShared(f);
}

auto LayerNorm::runsOf(const Tensor& x) const -> Runs { return {trailingLength(x, size), {}}; }

RMSNorm::RMSNorm(const Shape& size, double eps, bool affine)
    : Layer(checkedSize("RMSNorm", size), eps, affine, false), size(size) {}

void RMSNorm::declare(Fields& f) {
  f.option("size", size);
  declareShared(f);
}

auto RMSNorm::runsOf(const Tensor& x) const -> Runs { return {trailingLength(x, size), {}}; }

GroupNorm::GroupNorm(int64_t nGroups, int64_t nOutput, double eps, bool affine)
    : Layer(checkedSize("GroupNorm", {nOutput}), eps, affine, true), nGroups(nGroups), nOutput(nOutput) {
  require(nGroups > 0 && nOutput % nGroups == 0, "GroupNorm: nGroups must divide nOutput, but they are ", nGroups,
          " and ", nOutput);
}

void GroupNorm::declare(Fields& f) {
  f.option("nGroups", nGroups);
  f.option("nOutput", nOutput);
  declareShared(f);
}

auto GroupNorm::runsOf(const Tensor& x) const -> Runs {
  require(x.dim() >= 2 && x.size(1) == nOutput, "the input must be (batch, ", nOutput, ", ...), but its shape is ",
          x.sizes());
  return {x.nElement() / std::max<int64_t>(x.size(0), 1) / nGroups, perPlane(x, nOutput)};
}

SpatialCrossMapLRN::SpatialCrossMapLRN(int64_t size, double alpha, double beta, double k)
    : size(size), alpha(alpha), beta(beta), k(k) {
  requirePositive("SpatialCrossMapLRN", "size", size);
  requireNotNegative("SpatialCrossMapLRN", "alpha", alpha);
  requireNotNegative("SpatialCrossMapLRN", "k", k);
}

void SpatialCrossMapLRN::declare(Fields& f) {
  f.option("size", size);
  f.option("alpha", alpha);
  f.option("beta", beta);
  f.option("k", k);
  f.scratch("base", base_);
  f.scratch("factor", factor_);
}

Value SpatialCrossMapLRN::updateOutput(const Value& input) {
  requireFloating(batched(input));
  const Tensor& x = input.tensor();
  base_ = sumNeighbours(x * x, size / 2, (size - 1) / 2) * (alpha / static_cast<double>(size)) + k;
  factor_ = exp(log(base_) * -beta);
  return x * factor_;
}

Value SpatialCrossMapLRN::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(base_.defined());
  const Tensor& x = input.tensor();
  const Tensor direct = gradOutput.tensor() * factor_;
  return direct.add(x * sumNeighbours(direct * x / base_, (size - 1) / 2, size / 2),
                    -2 * alpha * beta / static_cast<double>(size));
}

Normalize::Normalize(double p, double eps) : p(p), eps(eps) {
  require(p > 0 && eps >= 0, "Normalize: p must be positive and eps not negative, but they are ", p, " and ", eps);
}

void Normalize::declare(Fields& f) {
  f.option("p", p);
  f.option("eps", eps);
  f.scratch("norms", norms_);
}

Value Normalize::updateOutput(const Value& input) {
  const Tensor& x = floats(input);
  if (std::isinf(p)) {
    norms_ = max(abs(x), -1, true) + eps;
  } else {
    norms_ = p == 2 ? sqrt(dotRows(x, x) + eps) : pow(sum(pow(abs(x), p), -1, true) + eps, 1 / p);
  }
  return x / norms_;
}

Value Normalize::updateGradInput(const Value& input, const Value& gradOutput) {
  requireSaved(norms_.defined());
  const Tensor y = input.tensor() / norms_;
  Tensor slope = y;  // of the norm
  if (std::isinf(p)) {
    slope = sign(y) * (arange(static_cast<double>(y.size(-1)), DType::Int64, y.device()) == argmax(abs(y), -1, true));
  } else if (p != 2) {
    slope = where(y, sign(y) * pow(abs(y), p - 1), y);
  }
  return (gradOutput.tensor() - slope * dotRows(gradOutput, y)) / norms_;
}

}  // namespace wick::nn
