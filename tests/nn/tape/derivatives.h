// What the tape's tests share.
#pragma once

#include "support/support.h"

#include <wick/tape.h>

#include <sstream>

namespace test {

using VarFunction = std::function<Var(const Var&)>;

inline std::string failuresOf(const nn::JacobianReport& report) {
  std::ostringstream text;
  if (!report.passed()) text << report;
  return text.str();
}

/// One number that depends on every floating element of `y`, and not linearly, so that the gradient which reaches `y`
/// has a derivative too.
inline Var curvedTotal(const Var& y) {
  if (!y.isTable()) {
    if (!y.defined() || !isFloating(y.dtype())) return {};
    return sum(sin(y + arange(static_cast<double>(y.nElement()), y.dtype(), y.device()).view(y.sizes())));
  }
  Var total;
  for (const Var& entry : y.entries()) {
    if (const Var part = curvedTotal(entry); part.defined()) total = total.defined() ? total + part : part;
  }
  return total;
}

/// Empty if the derivative of this order agrees with central differences of the one below it.
inline std::string derivativeMismatch(const VarFunction& function, const nn::Value& input, int order) {
  const auto below = [&](nn::Tape& tape, const Var& x) {
    Var y = function(x);
    for (int i = 1; i < order; ++i) y = tape.gradient(curvedTotal(y), x);
    return y;
  };
  return failuresOf(nn::checkJacobian(below, input));
}

/// The gradient of the sum of `function`.
inline Tensor slopeOf(const VarFunction& function, const Tensor& at) {
  nn::Tape tape;
  const Var x = tape.watch(at);
  return tape.gradient(function(x), x).value();
}

/// What PyTorch computes, from tests/data/make_tape.py.
inline Tensor tapeFixture(const std::string& name) {
  static const TensorMap all = loadTensors(WICK_TESTS_DIR "/data/tape.safetensors");
  return all.at(name).to(device());
}

inline TensorMap takeGradients(nn::Module& module) {
  TensorMap gradients = module.gradDict();
  for (auto& [path, gradient] : gradients) gradient = gradient.clone();
  module.zeroGradParameters();
  return gradients;
}

/// Empty if the module's gradients are these.
inline std::string gradientMismatch(nn::Module& module, const TensorMap& expected) {
  std::string found;
  for (const auto& [path, gradient] : module.gradDict()) {
    if (const std::string one = mismatch(gradient, expected.at(path)); !one.empty())
      found.append(path).append(": " + one + "\n");
  }
  return found;
}

template <class Module>
Module onTestDevice(Module module, DType dtype = DType::Float64) {
  module.to(dtype);
  module.to(device());
  return module;
}

}  // namespace test

#define CHECK_DERIVATIVE(...) CHECK_EQ(test::derivativeMismatch(__VA_ARGS__), std::string())
#define CHECK_GRADIENTS(...) CHECK_EQ(test::gradientMismatch(__VA_ARGS__), std::string())
