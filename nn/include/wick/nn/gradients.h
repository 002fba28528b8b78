// Layers that pass their input on, and change only its gradient.
#pragma once

#include <wick/nn/shapes.h>

namespace wick::nn {

/// Multiplies the gradient by -lambda.
class WICK_EXPORT GradientReversal : public Layer<GradientReversal, Identity> {
 public:
  explicit GradientReversal(double lambda = 1) : lambda(lambda) {}
  void declare(Fields& f) { f.option("lambda", lambda); }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double lambda;
};

/// Adds the gradient of the penalty l1weight * Σ |x|, or with `sizeAverage` of its mean. Without `provideOutput` that
/// is the whole gradient.
class WICK_EXPORT L1Penalty : public Layer<L1Penalty, Identity> {
 public:
  explicit L1Penalty(double l1weight, bool sizeAverage = false, bool provideOutput = true)
      : l1weight(l1weight), sizeAverage(sizeAverage), provideOutput(provideOutput) {}
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  /// The penalty of the latest `forward`, or 0.
  double loss() const;

  double l1weight;
  bool sizeAverage, provideOutput;

 private:
  double weightFor(const Tensor& x) const;
};

}  // namespace wick::nn
