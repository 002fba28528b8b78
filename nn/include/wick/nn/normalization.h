// Normalisation within each sample. Weights start at 1 and biases at 0, and have PyTorch's shapes.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Normalises runs of elements that are neighbours in row-major order, then scales and shifts them.
class WICK_EXPORT SampleNormalization : public JointBackward {
 public:
  void reset() override;
  InputForm inputForm() const override { return {.onlyTensor = true}; }
  Value updateOutput(const Value& input) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  double eps;
  bool affine;
  Tensor weight, gradWeight, bias, gradBias;  ///< undefined unless `affine`

 protected:
  /// Without `centred`, the mean is taken to be 0 and there is no bias.
  SampleNormalization(const Shape& parameterSizes, double eps, bool affine, bool centred);
  void declareShared(Fields& f);

  struct Runs {
    int64_t length;
    Shape parameterSizes;  ///< as they broadcast to the input; empty if they are one run
  };

 private:
  /// Throws if the input does not suit the layer.
  virtual Runs runsOf(const Tensor& x) const = 0;
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  bool centred_;
  Tensor mean_, variance_, normalized_;
};

/// Gives mean 0 and variance 1 over the last dimensions of (..., size...).
class WICK_EXPORT LayerNorm : public Layer<LayerNorm, SampleNormalization> {
 public:
  explicit LayerNorm(const Shape& size, double eps = 1e-5, bool affine = true);
  explicit LayerNorm(std::initializer_list<int64_t> size) : LayerNorm(Shape(size)) {}
  template <std::integral Size>
  explicit LayerNorm(Size size, double eps = 1e-5, bool affine = true)
      : LayerNorm(Shape{static_cast<int64_t>(size)}, eps, affine) {}
  void declare(Fields& f);

  Shape size;

 private:
  Runs runsOf(const Tensor& x) const override;
};

/// Gives a mean square of 1 over the last dimensions of (..., size...).
class WICK_EXPORT RMSNorm : public Layer<RMSNorm, SampleNormalization> {
 public:
  explicit RMSNorm(const Shape& size, double eps = 1e-6, bool affine = true);
  explicit RMSNorm(std::initializer_list<int64_t> size) : RMSNorm(Shape(size)) {}
  template <std::integral Size>
  explicit RMSNorm(Size size, double eps = 1e-6, bool affine = true)
      : RMSNorm(Shape{static_cast<int64_t>(size)}, eps, affine) {}
  void declare(Fields& f);

  Shape size;

 private:
  Runs runsOf(const Tensor& x) const override;
};

/// Gives mean 0 and variance 1 within each of `nGroups` groups of planes of (batch, nOutput, ...).
class WICK_EXPORT GroupNorm : public Layer<GroupNorm, SampleNormalization> {
 public:
  GroupNorm(int64_t nGroups, int64_t nOutput, double eps = 1e-5, bool affine = true);
  void declare(Fields& f);

  int64_t nGroups, nOutput;

 private:
  Runs runsOf(const Tensor& x) const override;
};

/// x / (k + alpha / size * Σ x²)^beta, where the sum is over `size` neighbouring planes of (batch, planes, height,
/// width). The batch dimension may be left out.
class WICK_EXPORT SpatialCrossMapLRN : public Layer<SpatialCrossMapLRN> {
 public:
  explicit SpatialCrossMapLRN(int64_t size, double alpha = 1e-4, double beta = 0.75, double k = 1);

  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t size;
  double alpha, beta, k;

 private:
  Tensor base_, factor_;
};

/// x / (Σ |x|^p + eps)^(1/p). For an infinite p it is x / (max |x| + eps).
class WICK_EXPORT Normalize : public Layer<Normalize> {
 public:
  explicit Normalize(double p, double eps = 1e-10);

  void declare(Fields& f);
  InputForm inputForm() const override { return {.onlyTensor = true}; }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double p, eps;

 private:
  Tensor norms_;
};

}  // namespace wick::nn
