#include "module/checks.h"
#include "module/core.h"

#include <wick/kernels/activation.h>
#include <wick/nn/activations.h>
#include <wick/tensor/arithmetic.h>

namespace wick::nn {

Value Activation::updateOutput(const Value& input) {
  requireFloating(input.tensor());
  result_ = {};
  return result_ = function_(input.tensor());
}

Value Activation::updateGradInput(const Value& /*input*/, const Value& gradOutput) {
  requireSaved(result_.defined());
  return gradient_(gradOutput.tensor(), result_);
}

ReLU::ReLU(bool /*inplace*/) : Layer(relu, kernels::reluBackward) {}
Tanh::Tanh() : Layer(tanh, kernels::tanhBackward) {}
Sigmoid::Sigmoid() : Layer(sigmoid, kernels::sigmoidBackward) {}

Value CurveActivation::updateOutput(const Value& input) {
  requireFloating(input);
  return kernels::activate(input, curve());
}

Value CurveActivation::updateGradInput(const Value& input, const Value& gradOutput) {
  return kernels::activateBackward(gradOutput, input, curve());
}

void Threshold::declare(Fields& f) {
  f.option("threshold", threshold);
  f.option("val", val);
}

HardTanh::HardTanh(double min_value, double max_value, bool /*inplace*/) : min_value(min_value), max_value(max_value) {
  require(min_value < max_value, "HardTanh: min_value must be below max_value, but they are ", min_value, " and ",
          max_value);
}

void HardTanh::declare(Fields& f) {
  f.option("min_value", min_value);
  f.option("max_value", max_value);
}

HardShrink::HardShrink(double lambda) : lambda(lambda) { requireNotNegative("HardShrink", "lambda", lambda); }
SoftShrink::SoftShrink(double lambda) : lambda(lambda) { requireNotNegative("SoftShrink", "lambda", lambda); }
SoftPlus::SoftPlus(double beta) : beta(beta) { require(beta > 0, "SoftPlus: beta must be positive, but it is ", beta); }

GELU::GELU(std::string approximate) : approximate(std::move(approximate)) {
  require(this->approximate == "none" || this->approximate == "tanh",
          R"(GELU: approximate must be "none" or "tanh", not ")", this->approximate, "\"");
}

bool ReLU::isPlainReLU() const { return typeid(*this) == typeid(ReLU); }

std::optional<ClampedRange> HardTanh::plainClamp() const {
  return isStock(*this) ? std::optional(ClampedRange{min_value, max_value}) : std::nullopt;
}

std::optional<ClampedRange> ReLU6::plainClamp() const {
  return isStock(*this) ? std::optional(ClampedRange{0, 6}) : std::nullopt;
}

}  // namespace wick::nn
