// Layers that add each step's position to (batch, time, size). Rotary positions are an option of attention.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

namespace detail {

/// Counts steps from 0 or, with the option "remember", from where the last call ended.
class WICK_EXPORT Positions : public Module {
 public:
  /// Starts the next call at position 0.
  void forget() { seen_ = {}; }
  InputForm inputForm() const override { return {.onlyTensor = true, .anyShape = true}; }
  Value updateGradInput(const Value& /*input*/, const Value& gradOutput) override { return gradOutput; }

 protected:
  void declareCount(Fields& f);
  void setRemember(bool on);
  /// The position at which `x` starts. Throws unless it is (batch, time, size).
  int64_t firstPosition(const Tensor& x) const;
  /// Moves on past `x`.
  void count(const Tensor& x);
  /// That at which the latest forward pass started.
  int64_t savedPosition() const;

 private:
  bool remember_ = false;
  // A count is the first size of a tensor (count, 0), which is read without waiting for a device.
  Tensor seen_, start_;
};

}  // namespace detail

/// Adds sin(t / base^(2i / size)) to feature 2i of step t, and the cosine to feature 2i + 1.
class WICK_EXPORT SinusoidalPositions : public Layer<SinusoidalPositions, detail::Positions> {
 public:
  explicit SinusoidalPositions(double base = 10000);
  /// Starts each call at the position where the last one ended.
  SinusoidalPositions& remember(bool on = true) &;
  SinusoidalPositions&& remember(bool on = true) && { return std::move(remember(on)); }

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;

  double base;
};

/// Adds row t of `weight` to step t. `weight` is (maxLength, size), drawn from the standard normal distribution.
class WICK_EXPORT LearnedPositions : public Layer<LearnedPositions, detail::Positions> {
 public:
  LearnedPositions(int64_t maxLength, int64_t size);
  /// Starts each call at the position where the last one ended.
  LearnedPositions& remember(bool on = true) &;
  LearnedPositions&& remember(bool on = true) && { return std::move(remember(on)); }

  void declare(Fields& f);
  void reset() override;
  Value updateOutput(const Value& input) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t maxLength, size;
  Tensor weight, gradWeight;
};

}  // namespace wick::nn
