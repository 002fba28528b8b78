#pragma once

#include <wick/nn/module.h>

#include <concepts>

namespace wick::nn {

/// A bare learnable tensor, such as a temperature or a class token. Its output is `weight`, whatever its input is.
class WICK_EXPORT Parameter : public Layer<Parameter> {
 public:
  /// Every element starts as `value`. The default size is that of one number, of rank 0.
  explicit Parameter(const Shape& size = {}, double value = 0);
  /// Starts as a copy of a floating tensor.
  template <std::same_as<Tensor> T>
  explicit Parameter(const T& start) : Parameter(start.sizes()) {
    startFrom(start);
  }

  void declare(Fields& f);
  /// Fills the weight with `value`.
  void reset() override { weight.fill(value); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  Shape size;
  double value;
  Tensor weight, gradWeight;

 private:
  void expressOnTape(detail::Expression& e) const override;
  void startFrom(const Tensor& start);
};

}  // namespace wick::nn
