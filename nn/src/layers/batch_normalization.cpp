#include "module/checks.h"
#include "module/core.h"

#include <wick/kernels/batch_norm.h>
#include <wick/nn/batch_normalization.h>
#include <wick/tensor/factories.h>

namespace wick::nn {

BatchNormalization::BatchNormalization(int64_t nOutput, double eps, double momentum, bool affine)
    : nOutput(nOutput), eps(eps), momentum(momentum), affine(affine) {
  requirePositive("BatchNormalization", "nOutput", nOutput);
  require(eps >= 0 && momentum >= 0 && momentum <= 1,
          "BatchNormalization: eps must not be negative and momentum must be from 0 to 1, but they are ", eps, " and ",
          momentum);
  for (Tensor* vector : {&running_mean, &running_var}) *vector = zeros({nOutput});
  for (Tensor* vector : {&weight, &gradWeight, &bias, &gradBias}) *vector = affine ? zeros({nOutput}) : Tensor();
  BatchNormalization::reset();
}

void BatchNormalization::declare(Fields& f) {
  f.option("nOutput", nOutput);
  f.option("eps", eps);
  f.option("momentum", momentum);
  f.option("affine", affine);
  f.parameter("weight", weight, gradWeight);
  f.parameter("bias", bias, gradBias);
  f.buffer("running_mean", running_mean);
  f.buffer("running_var", running_var);
  f.scratch("batchMean", batchMean_);
  f.scratch("batchVariance", batchVariance_);
  f.scratch("fixedMean", fixedMean_);
  f.scratch("fixedVariance", fixedVariance_);
}

void BatchNormalization::reset() {
  running_mean.zero();
  running_var.fill(1);
  if (!affine) return;
  fillUniform(weight, 0, 1);
  bias.zero();
}

std::string BatchNormalization::label() const { return message(typeName(), "(", nOutput, ")"); }

InputForm BatchNormalization::inputForm() const {
  return {.sizes = imageRank() == 0 ? Shape{InputForm::kBatch, nOutput} : Shape()};
}

FusesReLU* BatchNormalization::reluFusion() { return isStock(*this) ? this : nullptr; }

Value BatchNormalization::updateOutput(const Value& input) { return normalize(input.tensor(), false); }
Value BatchNormalization::forwardWithReLU(const Value& input) { return normalize(input.tensor(), true); }

Value BatchNormalization::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return normalizeBackward(input.tensor(), gradOutput.tensor(), pass, false);
}

Value BatchNormalization::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass) {
  return normalizeBackward(input.tensor(), gradOutput.tensor(), pass, true);
}

Tensor BatchNormalization::normalize(const Tensor& x, bool rectify) {
  if (!isTraining() && x.dim() == 1 + imageRank() && x.size(0) == nOutput) return normalize(x.unsqueeze(0), rectify)[0];
  const char* image = imageRank() == 0 ? "" : imageRank() == 2 ? ", height, width" : ", time, height, width";
  require(x.dim() == 2 + imageRank() && x.size(1) == nOutput, "the input must be (batch, ", nOutput, image,
          "), but its shape is ", x.sizes());
  requireLike(x, running_mean);
  batchMean_ = batchVariance_ = fixedMean_ = fixedVariance_ = Tensor();
  const int64_t count = x.nElement() / nOutput;
  if (!isTraining() || count == 0) {
    if (!isPredicting()) std::tie(fixedMean_, fixedVariance_) = std::pair(running_mean.clone(), running_var.clone());
    return kernels::batchNorm(x, {running_mean, running_var}, weight, bias, eps, rectify);
  }

  require(count > 1, "training needs more than one value in each plane, but the input's shape is ", x.sizes(),
          ". Use a larger batch, or evaluate(). If this is a loader's short last batch, or one rank's share of it, set "
          "the loader's dropLast.");
  const kernels::Moments moments = kernels::planeMoments(x);
  batchMean_ = moments.mean;
  batchVariance_ = moments.variance;
  const double unbias = static_cast<double>(count) / static_cast<double>(count - 1);
  (running_mean *= 1 - momentum).add(moments.mean, momentum);
  (running_var *= 1 - momentum).add(moments.variance, momentum * unbias);
  return kernels::batchNorm(x, moments, weight, bias, eps, rectify);
}

Tensor BatchNormalization::normalizeBackward(const Tensor& x, const Tensor& dy, const Pass& pass, bool rectify) {
  if (x.dim() == 1 + imageRank()) return normalizeBackward(x.unsqueeze(0), dy.unsqueeze(0), pass, rectify)[0];
  const bool own = batchMean_.defined();
  requireSaved(own || fixedMean_.defined());
  const kernels::Moments moments{own ? batchMean_ : fixedMean_, own ? batchVariance_ : fixedVariance_};
  const kernels::BatchNormGradients gradients =
      kernels::batchNormBackward(dy, x, moments, weight, bias, eps, rectify, own);
  if (affine && pass.gradParameters) {
    gradWeight.add(gradients.gradWeight, pass.scale);
    gradBias.add(gradients.gradBias, pass.scale);
  }
  return gradients.gradInput;
}

}  // namespace wick::nn
