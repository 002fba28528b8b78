#include "module/checks.h"

#include <wick/kernels/row_norm.h>
#include <wick/nn/instance_norm.h>

namespace wick::nn {
namespace {

/// A row for each plane of each sample.
Tensor planesAsRows(const Tensor& x) {
  return x.reshape({x.size(0) * x.size(1), Shape(std::span(x.sizes().begin() + 2, x.sizes().end())).nElement()});
}

}  // namespace

InstanceNorm::InstanceNorm(int64_t nOutput, double eps, double momentum, bool affine, bool trackRunningStats)
    : nOutput(nOutput), eps(eps), momentum(momentum), affine(affine), trackRunningStats(trackRunningStats) {
  requirePositive("InstanceNorm", "nOutput", nOutput);
  requireNotNegative("InstanceNorm", "eps", eps);
  require(momentum >= 0 && momentum <= 1, "InstanceNorm: momentum must be from 0 to 1, but it is ", momentum);
  for (Tensor* x : {&weight, &gradWeight, &bias, &gradBias}) *x = affine ? zeros({nOutput}) : Tensor();
  for (Tensor* x : {&running_mean, &running_var}) *x = trackRunningStats ? zeros({nOutput}) : Tensor();
  InstanceNorm::reset();
}

void InstanceNorm::declare(Fields& f) {
  f.option("nOutput", nOutput);
  f.option("eps", eps);
  f.option("momentum", momentum);
  f.option("affine", affine);
  f.option("trackRunningStats", trackRunningStats);
  f.parameter("weight", weight, gradWeight);
  f.parameter("bias", bias, gradBias);
  f.buffer("running_mean", running_mean);
  f.buffer("running_var", running_var);
  f.scratch("mean", mean_);
  f.scratch("variance", variance_);
  f.scratch("normalized", normalized_);
}

void InstanceNorm::reset() {
  if (affine) {
    weight.fill(1);
    bias.zero();
  }
  if (trackRunningStats) {
    running_mean.zero();
    running_var.fill(1);
  }
}

Tensor InstanceNorm::normalizeEachSample(const Tensor& x) {
  const Tensor rows = planesAsRows(x);
  const auto count = static_cast<double>(rows.size(1));
  require(count > 1, "each plane needs more than one value, but the input's shape is ", x.sizes());
  const kernels::NormalizedRows result = kernels::rowNorm(rows, {}, {}, eps, true);
  mean_ = result.moments.mean;
  variance_ = result.moments.variance;
  if (trackRunningStats && x.size(0) > 0) {
    (running_mean *= 1 - momentum).add(mean(mean_.view({-1, nOutput}), 0), momentum);
    (running_var *= 1 - momentum).add(mean(variance_.view({-1, nOutput}), 0), momentum * count / (count - 1));
  }
  return result.output.view(x.sizes());
}

Value InstanceNorm::updateOutput(const Value& input) {
  const Tensor& x = floats(input);
  require(x.dim() >= 3 && x.size(1) == nOutput, "the input must be (batch, ", nOutput, ", ...), but its shape is ",
          x.sizes());
  if (affine || trackRunningStats) requireLike(x, affine ? weight : running_mean);
  const Shape planes = perPlane(x, nOutput);
  if (trackRunningStats && !isTraining()) {
    mean_ = {};
    variance_ = running_var.clone();
    normalized_ = kernels::batchNorm(x, {running_mean, variance_}, {}, {}, eps);
  } else {
    normalized_ = normalizeEachSample(x);
  }
  return affine ? (normalized_ * weight.view(planes)) += bias.view(planes) : normalized_;
}

Value InstanceNorm::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  requireSaved(normalized_.defined());
  const Shape planes = perPlane(input, nOutput);
  if (affine && pass.gradParameters) {
    gradWeight.view(planes).add(sumProductTo(normalized_, gradOutput, planes), pass.scale);
    gradBias.view(planes).add(sumTo(gradOutput, planes), pass.scale);
  }
  const Tensor dy = affine ? gradOutput.tensor() * weight.view(planes) : gradOutput.tensor();
  if (!mean_.defined()) return dy / sqrt(variance_ + eps).view(planes);
  return kernels::rowNormBackward(planesAsRows(dy), planesAsRows(input), {mean_, variance_}, {}, eps)
      .gradInput.view(input.sizes());
}

}  // namespace wick::nn
