#include "criteria/terms.h"
#include "module/registry.h"
#include "module/values.h"

namespace wick::nn {

int64_t TermCriterion::countTerms(const Value& input, const Value& target) const {
  requireTargetFor(input, input.sizes(), target);
  return input.tensor().nElement();
}

double TermCriterion::updateOutput(const Value& input, const Value& target) {
  const int64_t count = countTerms(input, target);
  return sum(terms(input, target)).item() / (sizeAverage && count > 0 ? static_cast<double>(count) : 1);
}

Tensor TermCriterion::updateLoss(const Value& input, const Value& target) {
  if (!givesStockLoss(*this, input)) return {};
  const int64_t count = countTerms(input, target);
  const Tensor total = sum(terms(input, target));
  return sizeAverage && count > 0 ? total / static_cast<double>(count) : total;
}

Value TermCriterion::updateGradInput(const Value& input, const Value& target) {
  const int64_t count = countTerms(input, target);
  Value gradient = slopes(input, target);
  if (sizeAverage && count > 0) forEachTensor(gradient, [&](const Tensor& x) { x *= 1 / static_cast<double>(count); });
  return gradient;
}

Tensor TermCriterion::updateEachOutput(const Value& input, const Value& target) {
  countTerms(input, target);
  return terms(input, target);
}

Value TermCriterion::updateEachGradInput(const Value& input, const Value& target, const Tensor& gradLosses) {
  require(termsAreIndependent(),
          "backwardEach needs to know that each term depends on its own slice of the input alone. If so, override "
          "termsAreIndependent, and otherwise updateEachGradInput.");
  const Tensor losses = updateEachOutput(input, target);
  requireGradLosses(gradLosses, losses.sizes(), losses);
  return mapTensors(slopes(input, target), [&](const Tensor& slope) {
    Tensor factor = gradLosses;
    while (factor.dim() < slope.dim()) factor = factor.unsqueeze(-1);
    return slope *= factor;
  });
}

bool TermCriterion::termsAreIndependent() const { return registry<Criterion>().isBuiltIn(typeid(*this)); }

}  // namespace wick::nn
