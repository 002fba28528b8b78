#include "module/registry.h"
#include "module/values.h"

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

}  // namespace

double Criterion::forward(const Value& input, const Value& target) {
  return named(*this, [&] { return updateOutput(input, target); });
}

Tensor Criterion::loss(const Value& input, const Value& target) {
  return named(*this, [&] {
    const Tensor* like = nullptr;
    forEachTensor(input, [&](const Tensor& x) {
      if (like == nullptr && x.defined() && isFloating(x.dtype())) like = &x;
    });
    const DType dtype = like != nullptr && like->dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    if (const Tensor own = updateLoss(input, target); own.defined()) {
      require(own.nElement() == 1, "updateLoss must give one number, but it gave the shape ", own.sizes());
      return own.reshape({}).to(dtype);
    }
    wick::detail::refuseToRecord("uses this criterion, which has no Tensor loss", "Override updateLoss.");
    return full({}, updateOutput(input, target), dtype, like != nullptr ? like->device() : Device());
  });
}

Tensor Criterion::updateLoss(const Value& /*input*/, const Value& /*target*/) { return {}; }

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
