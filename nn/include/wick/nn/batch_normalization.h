#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Gives each feature of (batch, nOutput) mean 0 and variance 1, then scales and shifts it. Training uses the batch's
/// own statistics and moves the running ones towards them by `momentum`; evaluation uses the running ones. As in
/// Torch7, `weight` is drawn from [0, 1), and in evaluation one sample may come without a batch dimension.
class WICK_EXPORT BatchNormalization : public Layer<BatchNormalization, JointBackward>, private FusesReLU {
 public:
  explicit BatchNormalization(int64_t nOutput, double eps = 1e-5, double momentum = 0.1, bool affine = true);

  void declare(Fields& f);
  void reset() override;
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override;
  FusesReLU* reluFusion() override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

  int64_t nOutput;
  double eps, momentum;
  bool affine;
  Tensor weight, gradWeight, bias, gradBias;  ///< undefined unless `affine`
  Tensor running_mean, running_var;

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  /// The input's dimensions after the features.
  virtual int64_t imageRank() const { return 0; }
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;

  bool fusesNext(FusedEpilogue::Kind kind) const override;
  Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) override;
  Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                         const ClampedRange& range) override;
  Tensor takeGradAddend() override;
  Value unfusedOutput(const Value& input) const override;

  Tensor normalize(const Tensor& x, FusedEpilogue* epilogue);
  Tensor normalizeBackward(const Tensor& x, const Tensor& dy, const Pass& pass, const ClampedRange* range);

  // The statistics that the pass used: the batch's own, or a copy of the running ones, which others may share.
  Tensor batchMean_, batchVariance_;
  Tensor fixedMean_, fixedVariance_;
  Tensor affine_;      ///< the weight and the bias of a fused pass, which an optimizer may have changed since
  Tensor clampedSum_;  ///< the output of a pass that had an addend
  Tensor gradAddend_;  ///< not scratch: the container takes it after the pass has been swapped out
};

/// The same for each plane of (batch, nOutput, height, width).
class WICK_EXPORT SpatialBatchNormalization : public Layer<SpatialBatchNormalization, BatchNormalization> {
 public:
  using Layer::Layer;

 private:
  int64_t imageRank() const override { return 2; }
};

/// The same for each plane of (batch, nOutput, time, height, width).
class WICK_EXPORT VolumetricBatchNormalization : public Layer<VolumetricBatchNormalization, BatchNormalization> {
 public:
  using Layer::Layer;

 private:
  int64_t imageRank() const override { return 3; }
};

}  // namespace wick::nn
