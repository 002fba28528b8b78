#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// The base of layers with a weight and perhaps a bias, both drawn uniformly from ±1/√fanIn.
class WICK_EXPORT Weighted : public Module {
 public:
  void declare(Fields& f) {
    f.parameter("weight", weight, gradWeight);
    f.parameter("bias", bias, gradBias);
  }
  void reset() override;
  /// Draws uniformly with this standard deviation, which is from ±stdv·√3.
  void reset(double stdv);

  Tensor weight, gradWeight;
  Tensor bias, gradBias;  ///< undefined without a bias

 protected:
  /// Makes and draws the parameters. With empty `biasSizes` there is no bias.
  void makeParameters(const Shape& weightSizes, const Shape& biasSizes, int64_t fanIn);
  void removeBias();
  /// Declares the option "bias", which says whether there is one.
  void declareBiasOption(Fields& f);

 private:
  int64_t fanIn_ = 1;
};

}  // namespace wick::nn
