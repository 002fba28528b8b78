// Without a fused kernel, each row is a plane of one sample to the kernels of batch normalisation.
#include "ops/operands.h"

#include <wick/kernels/row_norm.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

/// Checks it, if it is defined, and makes it row-major.
Tensor vectorFor(const char* operation, const char* name, const Tensor& vector, const Tensor& x, int64_t dim) {
  requireFloats(operation, {&x, &vector});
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

}  // namespace

NormalizedRows rowNorm(const Tensor& x, const Tensor& weight, const Tensor& bias, double eps, bool centred) {
  const Tensor shift = vectorFor("rowNorm", "the bias", bias, x, 1);
  const auto column = [&] { return empty({x.size(0)}, x.dtype(), x.device()); };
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
  const char* const operation = "rowNormBackward";
  const RowNormalization rows{x.contiguous(), vectorFor(operation, "the mean", moments.mean, x, 0),
                              vectorFor(operation, "the variance", moments.variance, x, 0),
                              vectorFor(operation, "the weight", weight, x, 1), eps};
  requireShape(operation, "the variance", moments.variance, {x.size(0)});
  requireShape(operation, "gradOutput", gradOutput, x.sizes());
  requireFloats(operation, {&x, &gradOutput});
  const Tensor dy = gradOutput.contiguous();
  const Tensor sums = empty({2, x.size(1)}, x.dtype(), x.device());
  if (x.nElement() == 0) return {emptyLike(x), sums.zero()[0], sums[1]};
  if (const Tensor dx = emptyLike(x); backendOf(x).normalizeRowsBackward(dx, sums, dy, rows))
    return {dx, sums[0], sums[1]};

  const BatchNormGradients planes = batchNormBackward((weight.defined() ? dy * weight : dy).unsqueeze(0),
                                                      rows.x.unsqueeze(0), withMean(rows), {}, {}, eps, false, true);
  // That has taken out the gradient's mean, which a fixed mean of 0 leaves in.
  if (!rows.mean.defined())
    planes.gradInput.add((planes.gradBias / sqrt(rows.variance + eps)).unsqueeze(1),
                         1 / static_cast<double>(x.size(1)));
  if (!weight.defined()) return {planes.gradInput[0], {}, {}};
  return {planes.gradInput[0], sumProductTo(normalized(rows), dy, weight.sizes()), sum(dy, 0)};
}

}  // namespace wick::kernels
