#include "core/layout.h"
#include "cpu/tuning.h"
#include "ops/operands.h"

#include <wick/detail/normalization.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <limits>

namespace wick::kernels {
namespace {

constexpr unsigned kAllButPlanes = ~2U;
constexpr Bounds kBoundsOfReLU{0, std::numeric_limits<double>::infinity()};

/// Checks vectors with an entry for each plane, and shapes them to broadcast over the input.
class PerPlane {
 public:
  PerPlane(const char* operation, const Tensor& input) : operation_(operation), input_(input) {
    requireActivations(operation, {&input});
    require(input.dim() >= 2, operation, ": the input must be (batch, planes, ...), but its shape is ", input.sizes());
    for (int64_t d = 0; d < input.dim(); ++d) sizes_.push_back(d == 1 ? input.size(1) : 1);
  }

  Tensor operator()(const char* name, const Tensor& vector) const {
    requireShape(operation_, name, vector, {input_.size(1)});
    requireActivations(operation_, {&input_}, {&vector});
    return vector.view(sizes_);
  }

  Tensor operator()(const char* name, const Tensor& vector, double otherwise) const {
    return vector.defined() ? (*this)(name, vector)
                            : full(sizes_, otherwise, parameterType(input_.dtype()), input_.device());
  }

  /// Checks those that are defined, and returns whether none of them has gaps.
  bool areDense(std::initializer_list<std::pair<const char*, const Tensor*>> vectors) const {
    bool dense = true;
    for (const auto& [name, vector] : vectors) {
      if (vector->defined()) dense = (*this)(name, *vector).isContiguous() && dense;
    }
    return dense;
  }

  Tensor emptyVector() const { return empty({input_.size(1)}, parameterType(input_.dtype()), input_.device()); }
  Tensor emptyChannelsLast() const {
    return emptyInOrder(input_.sizes(), channelsLastOrder(input_.dim()), input_.dtype(), input_.device());
  }

  /// The values in each plane.
  double count() const { return static_cast<double>(input_.nElement()) / static_cast<double>(input_.size(1)); }

  bool isChannelsLast() const { return input_.nElement() > 0 && isInOrder(input_, channelsLastOrder(input_.dim())); }
  /// Whether to ask the back end for a whole pass in one call. The CPU's kernels are the smaller steps.
  bool suitsWholePasses() const { return !input_.device().isCpu() && isChannelsLast(); }

  /// The two sums of `terms`, (2, planes), if the back end can take them in one pass.
  Tensor sumsOf(PlaneTerms terms) const {
    if (!isChannelsLast()) return {};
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

// The passes as several smaller kernels, which take no BFloat16.

Moments momentsInSteps(const Tensor& input) {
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

Tensor normalizeInSteps(PlaneNormalization& p) {
  const PerPlane perPlane("batchNorm", p.x);
  if (p.ownMoments) {
    Moments own = momentsInSteps(p.x);
    p.moments = {std::move(own.mean), std::move(own.variance)};
  }
  if (p.running.mean.defined()) {
    const double unbias = perPlane.count() / (perPlane.count() - 1);
    (p.running.mean *= 1 - p.momentum).add(p.moments.mean, p.momentum);
    (p.running.variance *= 1 - p.momentum).add(p.moments.variance, p.momentum * unbias);
  }
  const Tensor mean = perPlane("the mean", p.moments.mean);
  const Tensor variance = perPlane("the variance", p.moments.variance);
  const Tensor gain = perPlane("the weight", p.weight, 1);
  const Tensor shift = perPlane("the bias", p.bias, 0);
  const Tensor scale = map(Formula::NormalizationScale, {&variance, &gain}, {p.eps});
  if (p.affine.defined()) {
    p.affine[0].copy(gain.view({-1}));
    p.affine[1].copy(shift.view({-1}));
  }
  if (!p.bounds) return map(Formula::Normalize, {&p.x, &mean, &scale, &shift});
  const Constants bounds{p.bounds->low, p.bounds->high};
  return p.addend.defined() ? map(Formula::NormalizeSumClamped, {&p.x, &mean, &scale, &shift, &p.addend}, bounds)
                            : map(Formula::NormalizeClamped, {&p.x, &mean, &scale, &shift}, bounds);
}

/// With `clampedSum` it sets `gradAddend` too.
BatchNormGradients goBackInSteps(const Tensor& gradOutput, const PlaneNormalization& p, const Tensor& clampedSum,
                                 Tensor& gradAddend) {
  const Tensor& input = p.x;
  const PerPlane perPlane("batchNormBackward", input);
  const Tensor mean = perPlane("the mean", p.moments.mean);
  const Tensor variance = perPlane("the variance", p.moments.variance);
  const Tensor gain = perPlane("the weight", p.weight, 1);
  const Shape order = memoryOrder(input);
  const auto [low, high] = p.bounds.value_or(Bounds{});

  PlaneTerms terms{.x = input, .center = mean, .y = inOrder(gradOutput, order), .low = low, .high = high};
  if (clampedSum.defined()) {
    terms.clamped = inOrder(clampedSum, order);
    terms.passed = emptyInOrder(input.sizes(), order, input.dtype(), input.device());
  } else if (p.bounds) {
    terms.shift = perPlane("the bias", p.bias, 0);
    terms.scale = map(Formula::NormalizationScale, {&variance, &gain}, {p.eps});
  }
  const Tensor sums = perPlane.sumsOf(terms);
  if (p.bounds && !sums.defined()) {
    const Tensor result =
        clampedSum.defined() ? terms.clamped : map(Formula::Normalize, {&input, &mean, &terms.scale, &terms.shift});
    if (!clampedSum.defined()) terms.passed = result;
    mapInto(Formula::ClampBackward, {&terms.passed, &result, &terms.y}, {low, high});
  }
  if (clampedSum.defined()) gradAddend = terms.passed;

  const Tensor& dy = terms.passed.defined() ? terms.passed : terms.y;
  const Tensor gradBias = sums.defined() ? sums[0].view(mean.sizes()) : sumOver({dy}, kAllButPlanes);
  const Tensor covariance = sums.defined() ? sums[1].view(mean.sizes()) : sumOver({input, dy, mean}, kAllButPlanes);
  const Tensor ofGradient = emptyLike(mean);
  const Tensor ofDeviation = emptyLike(mean);
  const Tensor constant = emptyLike(mean);
  const Tensor gradWeight = emptyLike(mean);
  mapInto(Formula::NormalizationSlopes,
          {&ofGradient, &ofDeviation, &constant, &gradWeight, &variance, &gain, &gradBias, &covariance},
          {p.eps, p.ownMoments ? 1 / perPlane.count() : 0});
  return {p.bounds && !terms.passed.defined()
              ? map(Formula::NormalizeClampedBackward,
                    {&input, &mean, &dy, &ofGradient, &ofDeviation, &constant, &terms.shift}, {low, high})
              : map(Formula::NormalizeBackward, {&input, &mean, &dy, &ofGradient, &ofDeviation, &constant}),
          gradWeight.view({input.size(1)}), gradBias.view({input.size(1)})};
}

}  // namespace

Moments planeMoments(const Tensor& input) {
  if (const PerPlane perPlane("planeMoments", input); perPlane.suitsWholePasses()) {
    const PlaneNormalization planes{input, {}, {}, 0, true, {perPlane.emptyVector(), perPlane.emptyVector()}};
    if (backendOf(input).normalizePlanes({}, planes)) return {planes.moments.mean, planes.moments.variance};
  }
  return momentsInSteps(widened(input));
}

Tensor normalizePlanes(PlaneNormalization& planes) {
  const PerPlane perPlane("batchNorm", planes.x);
  if (planes.addend.defined()) {
    requireShape("batchNorm", "the addend", planes.addend, planes.x.sizes());
    requireActivations("batchNorm", {&planes.x, &planes.addend});
  }
  if (perPlane.suitsWholePasses()) {
    if (planes.ownMoments) planes.moments = {perPlane.emptyVector(), perPlane.emptyVector()};
    if (planes.addend.defined()) planes.addend = inOrder(planes.addend, channelsLastOrder(planes.x.dim()));
    const bool dense = perPlane("the mean", planes.moments.mean).isContiguous() &&
                       perPlane("the variance", planes.moments.variance).isContiguous() &&
                       perPlane.areDense({{"the weight", &planes.weight},
                                          {"the bias", &planes.bias},
                                          {"the running mean", &planes.running.mean},
                                          {"the running variance", &planes.running.variance}});
    if (Tensor y = perPlane.emptyChannelsLast(); dense && backendOf(y).normalizePlanes(y, planes)) return y;
  }
  if (!isBFloat16(planes.x)) return normalizeInSteps(planes);
  PlaneNormalization wide = planes;
  wide.x = widened(planes.x);
  wide.addend = widened(planes.addend);
  const Tensor y = normalizeInSteps(wide);
  planes.moments = wide.moments;
  return narrowed(y);
}

PlaneGradients normalizePlanesBackward(const Tensor& gradOutput, const PlaneNormalization& planes,
                                       const Tensor& clampedSum, const AffineGradients& parameters) {
  const char* const operation = "batchNormBackward";
  const PerPlane perPlane(operation, planes.x);
  requireShape(operation, "gradOutput", gradOutput, planes.x.sizes());
  if (clampedSum.defined()) requireShape(operation, "the output", clampedSum, planes.x.sizes());
  requireActivations(operation, {&planes.x, &gradOutput, &clampedSum});
  if (perPlane.suitsWholePasses() && perPlane("the mean", planes.moments.mean).isContiguous() &&
      perPlane("the variance", planes.moments.variance).isContiguous() &&
      perPlane.areDense({{"the weight", &planes.weight},
                         {"the bias", &planes.bias},
                         {"gradWeight", &parameters.weight},
                         {"gradBias", &parameters.bias}})) {
    const Shape order = channelsLastOrder(planes.x.dim());
    PlaneGradients gradients{perPlane.emptyChannelsLast(),
                             clampedSum.defined() ? perPlane.emptyChannelsLast() : Tensor()};
    if (backendOf(planes.x).normalizePlanesBackward(gradients, parameters, inOrder(gradOutput, order), planes,
                                                    clampedSum.defined() ? inOrder(clampedSum, order) : clampedSum)) {
      return gradients;
    }
  }
  if (isBFloat16(planes.x)) {
    PlaneNormalization wide = planes;
    wide.x = widened(planes.x);
    const PlaneGradients gradients =
        normalizePlanesBackward(widened(gradOutput), wide, widened(clampedSum), parameters);
    return {narrowed(gradients.input), clampedSum.defined() ? narrowed(gradients.addend) : Tensor()};
  }
  Tensor gradAddend;
  const BatchNormGradients gradients = goBackInSteps(gradOutput, planes, clampedSum, gradAddend);
  if (parameters.weight.defined()) parameters.weight.add(gradients.gradWeight, parameters.scale);
  if (parameters.bias.defined()) parameters.bias.add(gradients.gradBias, parameters.scale);
  return {gradients.gradInput, gradAddend};
}

Tensor batchNorm(const Tensor& input, const Moments& moments, const Tensor& weight, const Tensor& bias, double eps,
                 bool rectify) {
  PlaneNormalization planes{input, weight, bias, eps, false, {moments.mean, moments.variance}};
  if (rectify) planes.bounds = kBoundsOfReLU;
  return normalizePlanes(planes);
}

BatchNormGradients batchNormBackward(const Tensor& gradOutput, const Tensor& input, const Moments& moments,
                                     const Tensor& weight, const Tensor& bias, double eps, bool rectify,
                                     bool ownMoments) {
  const PerPlane perPlane("batchNormBackward", input);
  PlaneNormalization planes{input, weight,     rectify ? bias : Tensor(),
                            eps,   ownMoments, {moments.mean, moments.variance}};
  if (rectify) planes.bounds = kBoundsOfReLU;
  const AffineGradients parameters{perPlane.emptyVector().zero(), perPlane.emptyVector().zero()};
  return {normalizePlanesBackward(gradOutput, planes, {}, parameters).input, parameters.weight, parameters.bias};
}

}  // namespace wick::kernels
