// Activations that are more than a fixed function of each element.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// LeakyReLU with a learned slope, which starts at 0.25: one for each plane of (batch, nOutputPlane, ...) or of
/// (nOutputPlane), or with 0 planes one for everything.
class WICK_EXPORT PReLU : public Layer<PReLU> {
 public:
  explicit PReLU(int64_t nOutputPlane = 0);

  void declare(Fields& f);
  void reset() override { weight.fill(0.25); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t nOutputPlane;
  Tensor weight, gradWeight;

 private:
  void expressOnTape(detail::Expression& e) const override;
  Shape slopeShapeFor(const Tensor& x) const;
};

/// LeakyReLU whose slopes are drawn uniformly from [lower, upper] in training, and are their mean in evaluation.
class WICK_EXPORT RReLU : public Layer<RReLU> {
 public:
  explicit RReLU(double lower = 1.0 / 8, double upper = 1.0 / 3, bool inplace = false);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double lower, upper;

 private:
  void expressOnTape(detail::Expression& e) const override;

  Tensor slopes_;
};

/// relu(x) and relu(-x), joined along the first of a sample's `nInputDims` dimensions, which doubles.
class WICK_EXPORT CReLU : public Layer<CReLU> {
 public:
  explicit CReLU(int64_t nInputDims, bool inplace = false);

  void declare(Fields& f) { f.option("nInputDims", nInputDims); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t nInputDims;
};

/// The first half of `dim` times the sigmoid of the second.
class WICK_EXPORT GatedLinearUnit : public Layer<GatedLinearUnit> {
 public:
  explicit GatedLinearUnit(int64_t dim = -1) : dim(dim) {}

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t dim;

 private:
  Tensor gate_;
};

}  // namespace wick::nn
