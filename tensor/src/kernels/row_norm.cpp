// Without a fused kernel, each row is a plane of one sample to the kernels of batch normalisation.
#include "ops/operands.h"

#include <wick/detail/normalization.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

/// Checks it, if it is defined, and makes it row-major.
Tensor vectorFor(const char* operation, const char* name, const Tensor& vector, const Tensor& x, int64_t dim) {
  requireActivations(operation, {&x}, {&vector});
  require(x.dim() == 2, operation, ": the input must be (count, length), but its shape is ", x.sizes());
  if (!vector.defined()) return vector;
  requireShape(operation, name, vector, {x.size(dim)});
  return vector.contiguous();
}

Moments withMean(const RowNormalization& rows) {
  return {rows.mean.defined() ? rows.mean : zerosLike(rows.variance), rows.variance};
}

Tensor normalized(const RowNormalization& rows) {
  return batchNorm(rows.x.unsqueeze(0), withMean(rows), {}, {}, rows.eps)[0];
}

RowNormalization checkedRows(const Tensor& gradOutput, const Tensor& x, const Moments& moments, const Tensor& weight,
                             double eps) {
  const char* const operation = "rowNormBackward";
  RowNormalization rows{x.contiguous(), vectorFor(operation, "the mean", moments.mean, x, 0),
                        vectorFor(operation, "the variance", moments.variance, x, 0),
                        vectorFor(operation, "the weight", weight, x, 1), eps};
  requireShape(operation, "the variance", moments.variance, {x.size(0)});
  requireShape(operation, "gradOutput", gradOutput, x.sizes());
  requireActivations(operation, {&x, &gradOutput});
  return rows;
}

BatchNormGradients goBackThroughRows(const Tensor& dy, const RowNormalization& rows) {
  const Tensor& x = rows.x;
  const Tensor& weight = rows.weight;
  const Tensor sums = empty({2, x.size(1)}, x.dtype(), x.device());
  if (x.nElement() == 0) return {emptyLike(x), sums.zero()[0], sums[1]};
  if (const Tensor dx = emptyLike(x); backendOf(x).normalizeRowsBackward(dx, sums, dy, rows))
    return {dx, sums[0], sums[1]};

  const BatchNormGradients planes = batchNormBackward((weight.defined() ? dy * weight : dy).unsqueeze(0),
                                                      x.unsqueeze(0), withMean(rows), {}, {}, rows.eps, false, true);
  // That has taken out the gradient's mean, which a fixed mean of 0 leaves in.
  if (!rows.mean.defined())
    planes.gradInput.add((planes.gradBias / sqrt(rows.variance + rows.eps)).unsqueeze(1),
                         1 / static_cast<double>(x.size(1)));
  if (!weight.defined()) return {planes.gradInput[0], {}, {}};
  return {planes.gradInput[0], sumProductTo(normalized(rows), dy, weight.sizes()), sum(dy, 0)};
}

}  // namespace

NormalizedRows rowNorm(const Tensor& x, const Tensor& weight, const Tensor& bias, double eps, bool centred) {
  const Tensor shift = vectorFor("rowNorm", "the bias", bias, x, 1);
  if (needsWidening(x, Kernel::RowNormalization)) {
    const NormalizedRows wide = rowNorm(widened(x), weight, bias, eps, centred);
    return {narrowed(wide.output), wide.moments};
  }
  const auto column = [&] { return empty({x.size(0)}, parameterType(x.dtype()), x.device()); };
  RowNormalization rows{x.contiguous(), centred ? column() : Tensor(), column(),
                        vectorFor("rowNorm", "the weight", weight, x, 1), eps};
  if (const Tensor y = emptyLike(x); x.nElement() == 0 || backendOf(x).normalizeRows(y, rows, shift))
    return {y, {rows.mean, rows.variance}};

  const Moments moments =
      centred
          ? planeMoments(rows.x.unsqueeze(0))
          : Moments{{}, sumOver({.x = rows.x, .square = true}, 2U).view({-1}) *= 1 / static_cast<double>(x.size(1))};
  rows.mean = moments.mean;
  rows.variance = moments.variance;
  const Tensor y = normalized(rows);
  if (weight.defined() && bias.defined()) {
    mapInto(Formula::MultiplyAdd, {&y, &y, &weight, &bias});
  } else if (weight.defined() || bias.defined()) {
    weight.defined() ? y *= weight : y += bias;
  }
  return {y, moments};
}

BatchNormGradients rowNormBackward(const Tensor& gradOutput, const Tensor& x, const Moments& moments,
                                   const Tensor& weight, double eps) {
  const RowNormalization rows = checkedRows(gradOutput, x, moments, weight, eps);
  if (x.device().isCpu() && !isBFloat16(x)) return goBackThroughRows(gradOutput.contiguous(), rows);
  if (!weight.defined()) return {rowNormBackwardInto({}, gradOutput, x, moments, weight, eps), {}, {}};
  const Tensor sums = zeros({2, x.size(1)}, weight.dtype(), weight.device());
  return {rowNormBackwardInto({sums[0], sums[1]}, gradOutput, x, moments, weight, eps), sums[0], sums[1]};
}

Tensor rowNormBackwardInto(const AffineGradients& parameters, const Tensor& gradOutput, const Tensor& x,
                           const Moments& moments, const Tensor& weight, double eps) {
  const RowNormalization rows = checkedRows(gradOutput, x, moments, weight, eps);
  const Tensor dy = gradOutput.contiguous();
  if (!x.device().isCpu() && x.nElement() > 0) {
    bool dense = true;
    for (const Tensor* gradient : {&parameters.weight, &parameters.bias}) {
      if (gradient->defined())
        dense = vectorFor("rowNormBackward", "a gradient", *gradient, x, 1).isSetTo(*gradient) && dense;
    }
    if (Tensor dx = emptyLike(x); dense && backendOf(x).normalizeRowsBackwardInto(dx, parameters, dy, rows)) return dx;
  }
  if (isBFloat16(x)) return narrowed(rowNormBackwardInto(parameters, widened(dy), widened(x), moments, weight, eps));
  const BatchNormGradients gradients = goBackThroughRows(dy, rows);
  if (parameters.weight.defined()) parameters.weight.add(gradients.gradWeight, parameters.scale);
  if (parameters.bias.defined()) parameters.bias.add(gradients.gradBias, parameters.scale);
  return gradients.gradInput;
}

}  // namespace wick::kernels
