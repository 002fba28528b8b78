#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Gives each plane of each sample of (batch, nOutput, ...) mean 0 and variance 1. With `affine` it then scales and
/// shifts each plane. With `trackRunningStats` it keeps running averages of the samples' statistics, and uses those in
/// evaluation. The arguments, their defaults and the tensors' names are PyTorch's.
class WICK_EXPORT InstanceNorm : public Layer<InstanceNorm, JointBackward> {
 public:
  explicit InstanceNorm(int64_t nOutput, double eps = 1e-5, double momentum = 0.1, bool affine = false,
                        bool trackRunningStats = false);

  void declare(Fields& f);
  void reset() override;
  InputForm inputForm() const override { return {.onlyTensor = true}; }
  Value updateOutput(const Value& input) override;

  int64_t nOutput;
  double eps, momentum;
  bool affine, trackRunningStats;
  Tensor weight, gradWeight, bias, gradBias;  ///< (nOutput), and undefined unless `affine`
  Tensor running_mean, running_var;           ///< (nOutput), and undefined unless `trackRunningStats`

 private:
  Value backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) override;
  Tensor normalizeEachSample(const Tensor& x);

  Tensor mean_;  ///< of each sample's planes, and undefined if the pass used the running statistics
  Tensor variance_, normalized_;
};

}  // namespace wick::nn
