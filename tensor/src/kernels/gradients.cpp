#include "core/layout.h"
#include "ops/operands.h"

#include <wick/detail/gradients.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

#include <optional>

namespace wick::kernels {
namespace {

/// `x` as a block whose sums along its length are the elements of `sums`, if the two lie in memory that way.
std::optional<Extent> extentOfSums(const Tensor& x, const Tensor& sums) {
  const Shape order = memoryOrder(x);
  if (x.nElement() == 0 || !broadcastsTo(sums.sizes(), x.sizes()) || !isInOrder(x, order) || mayOverlap(x, sums))
    return {};
  Extent extent{1, 1, 1};
  for (int64_t place = x.dim() - 1; place >= 0; --place) {
    const int64_t size = x.sizes()[order[place]];
    const int64_t d = order[place] - (x.dim() - sums.dim());
    if (size == 1) continue;
    if (d < 0 || sums.sizes()[d] == 1) {
      if (extent.outer > 1) return {};
      extent.length *= size;
    } else {
      if (sums.strides()[d] != extent.outer * extent.inner) return {};
      (extent.length == 1 ? extent.inner : extent.outer) *= size;
    }
  }
  return extent;
}

}  // namespace

void addSumTo(const Tensor& gradient, const Tensor& x, double scale) {
  requireActivations("addSumTo", {&x}, {&gradient});
  if (!x.device().isCpu()) {
    const std::optional<Extent> extent = extentOfSums(x, gradient);
    if (extent && backendOf(x).addSum(gradient, {x}, *extent, scale)) return;
  }
  gradient.add(
      isBFloat16(x) && !computesInBFloat16(x) ? sumTo(widened(x), gradient.sizes()) : sumTo(x, gradient.sizes()),
      scale);
}

Tensor multiplyBackward(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput, const Tensor& weight,
                        double scale, bool wantsGradInput) {
  const char* const operation = "multiplyBackward";
  requireActivations(operation, {&input, &gradOutput}, {&weight, &gradWeight});
  requireShape(operation, "gradOutput", gradOutput, input.sizes());
  requireShape(operation, "gradWeight", gradWeight, weight.sizes());
  const Shape order = memoryOrder(input);
  const std::optional<Extent> extent = extentOfSums(input, gradWeight);
  if (extent && extent->outer == 1 && weight.strides() == gradWeight.strides() && isInOrder(gradOutput, order) &&
      !mayOverlap(gradOutput, gradWeight) && !needsWidening(input, Kernel::Sum)) {
    Tensor dx = wantsGradInput ? emptyInOrder(input.sizes(), order, input.dtype(), input.device()) : Tensor();
    if (backendOf(input).multiplyBackward(dx, gradWeight, input, gradOutput, weight, scale)) return dx;
  }
  gradWeight.add(sumProductTo(widened(input), widened(gradOutput), weight.sizes()), scale);
  return wantsGradInput ? map(Formula::Multiply, {&gradOutput, &weight}) : Tensor();
}

}  // namespace wick::kernels
