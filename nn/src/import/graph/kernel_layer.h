#pragma once

#include <wick/nn/module.h>
#include <wick/tensor/factories.h>

namespace wick::nn::imported {

/// A pair of tuned kernels, for an operator whose weights are inputs like any other.
struct Kernel {
  Value (*forward)(const Value& input, const Tensor& settings, Value& saved);
  Value (*backward)(const Value& input, const Tensor& settings, const Value& saved, const Value& gradOutput);
};

/// Puts a Kernel on the tape, which takes modules. It has no parameters.
class KernelLayer : public Layer<KernelLayer, JointBackward> {
 public:
  KernelLayer(std::string op, const Kernel& kernel) : op_(std::move(op)), kernel_(kernel) {}

  void declare(Fields& f) {
    f.scratch("settings", settings_);
    f.scratch("saved", saved_);
  }
  std::string label() const override { return op_; }
  Value updateOutput(const Value& input) override {
    settings_ = std::exchange(nextSettings, {});
    return kernel_.forward(input, settings_, saved_);
  }

  Tensor nextSettings;

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& /*pass*/) override {
    return kernel_.backward(input, settings_, saved_, gradOutput);
  }

  std::string op_;
  Kernel kernel_;
  Tensor settings_;
  Value saved_;
};

/// Settings can follow the input's sizes, so each pass keeps its own, and what a pass keeps is tensors.
template <class T>
Tensor packSettings(std::span<const T> items) {
  static_assert(std::is_trivially_copyable_v<T>);
  return fromData(items.data(), items.size_bytes(), DType::UInt8, {static_cast<int64_t>(items.size_bytes())});
}

template <class T>
std::span<const T> unpackSettings(const Tensor& bytes) {
  return {reinterpret_cast<const T*>(bytes.data<uint8_t>()), bytes.nElement() / sizeof(T)};
}

}  // namespace wick::nn::imported
