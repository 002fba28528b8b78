#pragma once

#include "support/support.h"

#include <wick/nn.h>

namespace test {

/// In Float64, on the test device.
template <class T>
T ready(T module) {
  module.to(DType::Float64);
  module.to(device());
  return module;
}

inline nn::Sequential smallNet() { return ready(nn::Sequential{nn::Linear(3, 4), nn::Tanh(), nn::Linear(4, 2)}); }

/// Modules 0 and 2 have one weight and one bias.
inline nn::Sequential tiedNet() {
  nn::Sequential net{nn::Linear(3, 3), nn::Tanh(), nn::Linear(3, 3)};
  net.get(2)->share(*net.get(0), "weight", "bias");
  return ready(std::move(net));
}

/// Forward, and backward from a gradient of ones.
inline Tensor bothPasses(nn::Module& module, const nn::Value& x) {
  return module.backward(x, onesLike(module.forward(x)));
}

/// A user's layer, as the design gives it.
struct Scale : nn::Layer<Scale> {
  explicit Scale(int64_t size = 1) : size(size), beta(ones({size})), gradBeta(zeros({size})) {}

  void declare(nn::Fields& f) {
    f.option("size", size);
    f.parameter("beta", beta, gradBeta);
  }
  nn::Value updateOutput(const nn::Value& x) override { return x.tensor() * beta; }
  nn::Value updateGradInput(const nn::Value& /*x*/, const nn::Value& dy) override { return dy.tensor() * beta; }
  void accGradParameters(const nn::Value& x, const nn::Value& dy, double scale) override {
    gradBeta += scale * sum(x.tensor() * dy.tensor(), 0);
  }

  int64_t size;
  Tensor beta, gradBeta;
};

}  // namespace test
