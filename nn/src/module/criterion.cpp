#include "module/registry.h"

#include <wick/detail/message.h>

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

Tensor Criterion::forwardEach(const Value& input, const Value& target) {
  return named(*this, [&] { return updateEachOutput(input, target); });
}

Value Criterion::backwardEach(const Value& input, const Value& target, const Tensor& gradLosses) {
  return named(*this, [&] { return updateEachGradInput(input, target, gradLosses); });
}

Tensor Criterion::updateEachOutput(const Value& /*input*/, const Value& /*target*/) {
  fail("it gives no loss for each term. Override updateEachOutput.");
}

Value Criterion::updateEachGradInput(const Value& /*input*/, const Value& /*target*/, const Tensor& /*gradLosses*/) {
  fail("it takes no gradient for each term. Override updateEachGradInput.");
}

}  // namespace wick::nn
