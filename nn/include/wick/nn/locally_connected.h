#pragma once

#include <wick/nn/weighted.h>
#include <wick/nn/windows.h>

namespace wick::nn {

/// A convolution whose filters differ at each output position, from (batch, nInputPlane, iH, iW) to
/// (batch, nOutputPlane, oH, oW). The batch dimension may be left out.
/// `weight` is (oH, oW, nOutputPlane, nInputPlane, kH, kW) and `bias` is (nOutputPlane, oH, oW).
class WICK_EXPORT LocallyConnected : public Layer<LocallyConnected, Weighted>, public SpatialWindow {
 public:
  LocallyConnected(int64_t nInputPlane, int64_t nOutputPlane, int64_t iW, int64_t iH, int64_t kW, int64_t kH,
                   int64_t dW, int64_t dH, int64_t padW, int64_t padH);
  LocallyConnected(int64_t nInputPlane, int64_t nOutputPlane, int64_t iW, int64_t iH, int64_t kW, int64_t kH,
                   int64_t dW = 1, int64_t dH = 1, int64_t padW = 0)
      : LocallyConnected(nInputPlane, nOutputPlane, iW, iH, kW, kH, dW, dH, padW, padW) {}

  void declare(Fields& f);
  std::string label() const override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }
  Value updateOutput(const Value& input) override;
  InputForm inputForm() const override { return {.sizes = {InputForm::kBatch, nInputPlane, iH, iW}}; }
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;

  int64_t nInputPlane, nOutputPlane, iW, iH;
  int64_t oW = 0, oH = 0;
};

/// Torch7's name for it.
using SpatialConvolutionLocal = LocallyConnected;

}  // namespace wick::nn
