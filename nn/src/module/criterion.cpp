#include "criteria/terms.h"
#include "module/registry.h"
#include "module/values.h"

#include <wick/tensor/reductions.h>

namespace wick::nn {
namespace {

template <class Body>
auto named(const Criterion& criterion, const Body& body) try {
  return body();
} catch (const Error& error) {
  fail(registry<Criterion>().displayName(typeid(criterion)), ": ", error.what());
}

}  // namespace

double Criterion::forward(const Value& input, const Value& target) {
  return named(*this, [&] { return updateOutput(input, target); });
}

Value Criterion::backward(const Value& input, const Value& target) {
  return named(*this, [&] { return updateGradInput(input, target); });
}

int64_t TermCriterion::countTerms(const Value& input, const Value& target) const {
  requireTargetFor(input, input.sizes(), target);
  return input.tensor().nElement();
}

double TermCriterion::updateOutput(const Value& input, const Value& target) {
  const int64_t count = countTerms(input, target);
  return sum(terms(input, target)).item() / (sizeAverage && count > 0 ? static_cast<double>(count) : 1);
}

Value TermCriterion::updateGradInput(const Value& input, const Value& target) {
  const int64_t count = countTerms(input, target);
  Value gradient = slopes(input, target);
  if (sizeAverage && count > 0) forEachTensor(gradient, [&](const Tensor& x) { x *= 1 / static_cast<double>(count); });
  return gradient;
}

}  // namespace wick::nn
