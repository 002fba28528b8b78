#include "core/layout.h"
#include "cpu/tuning.h"
#include "ops/operands.h"

#include <wick/kernels/batch_norm.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

namespace wick::kernels {
namespace {

constexpr unsigned kAllButPlanes = ~2U;

/// Checks vectors with an entry for each plane, and shapes them to broadcast over the input.
class PerPlane {
 public:
  PerPlane(const char* operation, const Tensor& input) : operation_(operation), input_(input) {
    requireFloats(operation, {&input});
    require(input.dim() >= 2, operation, ": the input must be (batch, planes, ...), but its shape is ", input.sizes());
    for (int64_t d = 0; d < input.dim(); ++d) sizes_.push_back(d == 1 ? input.size(1) : 1);
  }

  Tensor operator()(const char* name, const Tensor& vector) const {
    requireShape(operation_, name, vector, {input_.size(1)});
    requireFloats(operation_, {&input_, &vector});
    return vector.view(sizes_);
  }

  Tensor operator()(const char* name, const Tensor& vector, double otherwise) const {
    return vector.defined() ? (*this)(name, vector) : full(sizes_, otherwise, input_.dtype(), input_.device());
  }

  /// The values in each plane.
  double count() const { return static_cast<double>(input_.nElement()) / static_cast<double>(input_.size(1)); }

  /// The two sums of `terms`, (2, planes), if the back end can take them in one pass.
  Tensor sumsOf(PlaneTerms terms) const {
    if (input_.nElement() == 0 || !isInOrder(input_, channelsLastOrder(input_.dim()))) return {};
    for (Tensor* vector : {&terms.center, &terms.scale, &terms.shift}) {
      if (vector->defined()) *vector = vector->contiguous();
    }
    const Tensor sums = empty({2, input_.size(1)}, input_.dtype(), input_.device());
    return backendOf(sums).sumPlanes(sums, terms) ? sums : Tensor();
  }

 private:
  const char* operation_;
  const Tensor& input_;
  Shape sizes_;
};

}  // namespace

Moments planeMoments(const Tensor& input) {
  const PerPlane perPlane("planeMoments", input);
  // One pass about the mean of a sample of the data. A plane whose mean turns out far from that needs two.
  if (input.device().isCpu() && perPlane.count() >= kFewestRowsToSample &&
      isInOrder(input, channelsLastOrder(input.dim()))) {
    const int64_t planes = input.size(1);
    const int64_t apart = (input.nElement() / planes / kSampledRows - 1) | 1;
    const Tensor guess =
        wick::mean(input.asStrided({kSampledRows, planes}, {apart * planes, 1}, input.storageOffset()), 0);
    const Tensor sums = perPlane.sumsOf({input, guess}) *= 1 / perPlane.count();
    const Tensor square = sums[0] * sums[0];
    const Tensor variance = sums[1] - square;
    if (min(4 * variance - square).item() >= 0) return {guess + sums[0], variance};
  }
  // Two passes: the mean of squares would lose the variance of data that is far from 0.
  const Tensor mean = sumOver({input}, kAllButPlanes) *= 1 / perPlane.count();
  const Tensor variance = sumOver({.x = input, .center = mean, .square = true}, kAllButPlanes) *= 1 / perPlane.count();
  return {mean.view({input.size(1)}), variance.view({input.size(1)})};
}

Tensor batchNorm(const Tensor& input, const Moments& moments, const Tensor& weight, const Tensor& bias, double eps,
                 bool rectify) {
  const PerPlane perPlane("batchNorm", input);
  const Tensor mean = perPlane("the mean", moments.mean);
  const Tensor variance = perPlane("the variance", moments.variance);
  const Tensor gain = perPlane("the weight", weight, 1);
  const Tensor shift = perPlane("the bias", bias, 0);
  const Tensor scale = map(Formula::NormalizationScale, {&variance, &gain}, {eps});
  return map(rectify ? Formula::NormalizeRectified : Formula::Normalize, {&input, &mean, &scale, &shift});
}

BatchNormGradients batchNormBackward(const Tensor& gradOutput, const Tensor& input, const Moments& moments,
                                     const Tensor& weight, const Tensor& bias, double eps, bool rectify,
                                     bool ownMoments) {
  const PerPlane perPlane("batchNormBackward", input);
  requireShape("batchNormBackward", "gradOutput", gradOutput, input.sizes());
  requireFloats("batchNormBackward", {&input, &gradOutput});
  const Tensor mean = perPlane("the mean", moments.mean);
  const Tensor variance = perPlane("the variance", moments.variance);
  const Tensor gain = perPlane("the weight", weight, 1);
  const Tensor dy = inOrder(gradOutput, memoryOrder(input));

  const Tensor shift = rectify ? perPlane("the bias", bias, 0) : Tensor();
  const Tensor scale = rectify ? map(Formula::NormalizationScale, {&variance, &gain}, {eps}) : Tensor();
  const Tensor sums = perPlane.sumsOf({input, mean, dy, scale, shift});
  if (!sums.defined() && rectify) {
    const Tensor output = map(Formula::NormalizeRectified, {&input, &mean, &scale, &shift});
    return batchNormBackward(map(Formula::ReLUBackward, {&output, &dy}), input, moments, weight, bias, eps, false,
                             ownMoments);
  }
  const Tensor gradBias = sums.defined() ? sums[0].view(mean.sizes()) : sumOver({dy}, kAllButPlanes);
  const Tensor covariance = sums.defined() ? sums[1].view(mean.sizes()) : sumOver({input, dy, mean}, kAllButPlanes);
  const Tensor ofGradient = emptyLike(mean);
  const Tensor ofDeviation = emptyLike(mean);
  const Tensor constant = emptyLike(mean);
  const Tensor gradWeight = emptyLike(mean);
  mapInto(Formula::NormalizationSlopes,
          {&ofGradient, &ofDeviation, &constant, &gradWeight, &variance, &gain, &gradBias, &covariance},
          {eps, ownMoments ? 1 / perPlane.count() : 0});
  return {rectify ? map(Formula::NormalizeRectifiedBackward,
                        {&input, &mean, &dy, &ofGradient, &ofDeviation, &constant, &shift})
                  : map(Formula::NormalizeBackward, {&input, &mean, &dy, &ofGradient, &ofDeviation, &constant}),
          gradWeight.view({input.size(1)}), gradBias.view({input.size(1)})};
}

}  // namespace wick::kernels
