#include "module/checks.h"
#include "module/core.h"

#include <wick/detail/normalization.h>
#include <wick/nn/batch_normalization.h>
#include <wick/tensor/factories.h>

#include <utility>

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
  f.scratch("passAffine", affine_);
  f.scratch("clampedSum", clampedSum_);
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

bool BatchNormalization::fusesNext(FusedEpilogue::Kind kind) const { return kind != FusedEpilogue::Kind::SumAndClamp; }

Value BatchNormalization::updateOutput(const Value& input) { return normalize(input.tensor(), nullptr); }

Value BatchNormalization::forwardWithReLU(const Value& input, FusedEpilogue& epilogue) {
  const Tensor& x = input.tensor();
  const Tensor& addend = epilogue.addend;
  epilogue.declined = addend.defined() && (x.dim() != 2 + imageRank() || addend.sizes() != x.sizes() ||
                                           addend.dtype() != x.dtype() || addend.device() != x.device());
  return normalize(x, epilogue.declined ? nullptr : &epilogue);
}

Value BatchNormalization::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return normalizeBackward(input.tensor(), gradOutput.tensor(), pass, nullptr);
}

Value BatchNormalization::backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                                           const ClampedRange& range) {
  return normalizeBackward(input.tensor(), gradOutput.tensor(), pass, &range);
}

Tensor BatchNormalization::takeGradAddend() { return std::exchange(gradAddend_, {}); }

Value BatchNormalization::unfusedOutput(const Value& input) const {
  if (!affine_.defined()) return {};
  const Tensor& x = input.tensor();
  const bool own = batchMean_.defined();
  const kernels::Moments moments{own ? batchMean_ : fixedMean_, own ? batchVariance_ : fixedVariance_};
  const bool single = x.dim() == 1 + imageRank();
  const Tensor y = kernels::batchNorm(single ? x.unsqueeze(0) : x, moments, affine_[0], affine_[1], eps);
  return single ? y[0] : y;
}

Tensor BatchNormalization::normalize(const Tensor& x, FusedEpilogue* epilogue) {
  if (!isTraining() && x.dim() == 1 + imageRank() && x.size(0) == nOutput)
    return normalize(x.unsqueeze(0), epilogue)[0];
  const char* image = imageRank() == 0 ? "" : imageRank() == 2 ? ", height, width" : ", time, height, width";
  require(x.dim() == 2 + imageRank() && x.size(1) == nOutput, "the input must be (batch, ", nOutput, image,
          "), but its shape is ", x.sizes());
  requireLike(x, running_mean);
  batchMean_ = batchVariance_ = fixedMean_ = fixedVariance_ = affine_ = clampedSum_ = Tensor();
  const int64_t count = x.nElement() / nOutput;
  kernels::PlaneNormalization planes{x, weight, bias, eps, isTraining() && count > 0};
  if (epilogue != nullptr) {
    planes.bounds = {epilogue->range.low, epilogue->range.high};
    planes.addend = epilogue->addend;
    if (!isPredicting()) planes.affine = affine_ = empty({2, nOutput}, running_mean.dtype(), x.device());
  }
  if (planes.ownMoments) {
    require(
        count > 1, "training needs more than one value in each plane, but the input's shape is ", x.sizes(),
        ". Use a larger batch, or evaluate(). If this is a loader's short last batch, or one rank's share of it, set "
        "the loader's dropLast.");
    planes.running = {running_mean, running_var};
    planes.momentum = momentum;
  } else {
    if (!isPredicting()) std::tie(fixedMean_, fixedVariance_) = std::pair(running_mean.clone(), running_var.clone());
    planes.moments = {running_mean, running_var};
  }
  Tensor y = kernels::normalizePlanes(planes);
  if (planes.ownMoments) std::tie(batchMean_, batchVariance_) = std::pair(planes.moments.mean, planes.moments.variance);
  if (planes.addend.defined()) clampedSum_ = y;
  return y;
}

Tensor BatchNormalization::normalizeBackward(const Tensor& x, const Tensor& dy, const Pass& pass,
                                             const ClampedRange* range) {
  if (x.dim() == 1 + imageRank()) return normalizeBackward(x.unsqueeze(0), dy.unsqueeze(0), pass, range)[0];
  const bool own = batchMean_.defined();
  requireSaved(own || fixedMean_.defined());
  kernels::PlaneNormalization planes{
      x, weight, bias, eps, own, {own ? batchMean_ : fixedMean_, own ? batchVariance_ : fixedVariance_}};
  if (range != nullptr) planes.bounds = {range->low, range->high};
  const kernels::PlaneGradients gradients = kernels::normalizePlanesBackward(
      dy, planes, clampedSum_,
      affine && pass.gradParameters ? kernels::AffineGradients{gradWeight, gradBias, pass.scale}
                                    : kernels::AffineGradients());
  gradAddend_ = gradients.addend;
  return gradients.input;
}

}  // namespace wick::nn
