#include "module/precision.h"
#include "module/registry.h"
#include "module/values.h"

#include <wick/detail/bfloat16.h>
#include <wick/detail/message.h>
#include <wick/detail/recording.h>
#include <wick/tensor/factories.h>

namespace wick::nn {
namespace {

template <class Body>
auto named(const Criterion& criterion, const Body& body) try {
  return body();
} catch (const Error& error) {
  fail(registry<Criterion>().displayName(typeid(criterion)), ": ", error.what());
}

bool holdsBFloat16(const Value& value) {
  bool any = false;
  forEachTensor(value, [&](const Tensor& x) { any = any || isBFloat16(x); });
  return any;
}

/// Calls `body(input, target)` with dtypes that the criterion takes.
template <class Body>
auto withTakenDTypes(const Criterion& criterion, const Value& input, const Value& target, const Body& body) {
  return named(criterion, [&] {
    if (!holdsBFloat16(input) && !holdsBFloat16(target)) return body(input, target);
    return body(criterion.takesBFloat16() ? input : mapTensors(input, widened), mapTensors(target, widened));
  });
}

Value asGradientOf(const Value& input, Value gradient) {
  if (holdsBFloat16(input)) return withDTypesOf(input, gradient);
  return gradient;
}

}  // namespace

double Criterion::forward(const Value& input, const Value& target) {
  return withTakenDTypes(*this, input, target, [&](const Value& x, const Value& y) { return updateOutput(x, y); });
}

Tensor Criterion::loss(const Value& input, const Value& target) {
  return withTakenDTypes(*this, input, target, [&](const Value& scores, const Value& y) {
    const Tensor* like = nullptr;
    forEachTensor(input, [&](const Tensor& x) {
      if (like == nullptr && x.defined() && isFloating(x.dtype())) like = &x;
    });
    const DType dtype = like != nullptr && like->dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    if (const Tensor own = updateLoss(scores, y); own.defined()) {
      require(own.nElement() == 1, "updateLoss must give one number, but it gave the shape ", own.sizes());
      return own.reshape({}).to(dtype);
    }
    wick::detail::refuseToRecord("uses this criterion, which has no Tensor loss", "Override updateLoss.");
    return full({}, updateOutput(scores, y), dtype, like != nullptr ? like->device() : Device());
  });
}

Tensor Criterion::updateLoss(const Value& /*input*/, const Value& /*target*/) { return {}; }

Value Criterion::backward(const Value& input, const Value& target) {
  return asGradientOf(input, withTakenDTypes(*this, input, target,
                                             [&](const Value& x, const Value& y) { return updateGradInput(x, y); }));
}

Tensor Criterion::forwardEach(const Value& input, const Value& target) {
  return withTakenDTypes(*this, input, target, [&](const Value& x, const Value& y) { return updateEachOutput(x, y); });
}

Value Criterion::backwardEach(const Value& input, const Value& target, const Tensor& gradLosses) {
  return asGradientOf(input, withTakenDTypes(*this, input, target, [&](const Value& x, const Value& y) {
                        return updateEachGradInput(x, y, gradLosses);
                      }));
}

Tensor Criterion::updateEachOutput(const Value& /*input*/, const Value& /*target*/) {
  fail("it gives no loss for each term. Override updateEachOutput.");
}

Value Criterion::updateEachGradInput(const Value& /*input*/, const Value& /*target*/, const Tensor& /*gradLosses*/) {
  fail("it takes no gradient for each term. Override updateEachGradInput.");
}

}  // namespace wick::nn
