#include "module/step_parts.h"

#include <wick/detail/together.h>
#include <wick/optim/optimizers.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <cmath>

namespace wick::optim {
namespace {

nn::DistinctParameters trainable(const nn::Module& module) {
  nn::noteInCapturedStep(module);
  nn::DistinctParameters parameters = nn::distinctParameters(module);
  std::erase_if(parameters, [](const nn::DistinctParameter& parameter) { return !parameter.trainable; });
  return parameters;
}

/// The total stays on the device until it is whole, so that a GPU is waited for once.
double jointNorm(const nn::DistinctParameters& parameters, bool inFloat64) {
  Tensor total;
  for (const nn::DistinctParameter& parameter : parameters) {
    const Tensor gradient = inFloat64 ? parameter.gradient->tensor.to(DType::Float64) : parameter.gradient->tensor;
    const Tensor squares = sumProductTo(gradient, gradient, {});
    total = total.defined() ? total + squares.to(total.device()).to(total.dtype()) : squares;
  }
  return total.defined() ? std::sqrt(total.item()) : 0;
}

double clipOnHost(const nn::DistinctParameters& parameters, double maxNorm) {
  double norm = jointNorm(parameters, false);
  // The squares of gradients that have exploded, the very ones to clip, overflow Float32.
  if (std::isinf(norm)) norm = jointNorm(parameters, true);
  if (norm > maxNorm && std::isfinite(norm)) {
    for (const nn::DistinctParameter& parameter : parameters) parameter.gradient->tensor *= maxNorm / norm;
  }
  return norm;
}

}  // namespace

double clipGradNorm(nn::Module& module, double maxNorm) {
  require(maxNorm >= 0, "clipGradNorm: maxNorm must not be negative, but it is ", maxNorm);
  return clipOnHost(trainable(module), maxNorm);
}

Tensor clipGradNormOnDevice(nn::Module& module, double maxNorm) {
  require(maxNorm >= 0, "clipGradNormOnDevice: maxNorm must not be negative, but it is ", maxNorm);
  const nn::DistinctParameters parameters = trainable(module);
  nn::CachedVector<const Tensor*> gradients;
  for (const nn::DistinctParameter& parameter : parameters) gradients.push_back(&parameter.gradient->tensor);
  if (Tensor norm = wick::detail::clipTogether(gradients, maxNorm); norm.defined()) return norm;

  const nn::DistinctParameters all = parameters.empty() ? nn::distinctParameters(module) : parameters;
  if (all.empty()) return zeros({});
  const Tensor& like = all[0].value->tensor;
  return full({}, clipOnHost(parameters, maxNorm), like.dtype(), like.device());
}

void clipGradValue(nn::Module& module, double limit) {
  require(limit >= 0, "clipGradValue: the limit must not be negative, but it is ", limit);
  for (const nn::DistinctParameter& parameter : trainable(module)) {
    parameter.gradient->tensor.copy(clamp(parameter.gradient->tensor, -limit, limit));
  }
}

}  // namespace wick::optim
