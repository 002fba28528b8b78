#pragma once

#include <wick/nn.h>

namespace test {

/// A user's container, written with public headers alone: y = f(f(x)).
struct Twice : wick::nn::Layer<Twice, wick::nn::JointBackward> {
  explicit Twice(wick::nn::ModulePtr f) : f(std::move(f)) {}

  void declare(wick::nn::Fields& fields) {
    fields.child("f", f);
    fields.scratch("first", first);
  }
  wick::nn::Value updateOutput(const wick::nn::Value& x) override {
    const wick::nn::Value once = f->forward(x);
    first = f->takePass();
    return f->forward(once);
  }
  wick::nn::Value backpropagate(const wick::nn::Value& /*x*/, const wick::nn::Value& dy,
                                const wick::nn::Pass& pass) override {
    return first.backward(f->backwardThrough(dy, pass.withGradInput()), pass);
  }
  int64_t backwardPassesThrough(const Module& /*child*/) const override { return 2; }

  wick::nn::ModulePtr f;
  wick::nn::SavedPass first;
};

}  // namespace test
