// Convolutions of (batch, nInputPlane, image...), giving (batch, nOutputPlane, places...). The batch dimension may be
// left out. Along the width there are (width + 2 padW - kW) / dW + 1 places. `bias` is (nOutputPlane).
#pragma once

#include <wick/nn/weighted.h>
#include <wick/nn/windows.h>

namespace wick::nn {

/// The base of them all. A pass throws if the input has other planes, or if the window does not fit it.
class WICK_EXPORT Convolution : public Weighted {
 public:
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  void accGradParameters(const Value& input, const Value& gradOutput, double scale) override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Wanted); }

  int64_t nInputPlane, nOutputPlane;
  int64_t groups;  ///< each sees its own share of the input's planes; with one for each plane it is depthwise

 protected:
  Convolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t groups = 1)
      : nInputPlane(nInputPlane), nOutputPlane(nOutputPlane), groups(groups) {}
  /// Checks the arguments and makes the parameters. The end of each constructor calls it.
  void setUp();
  void declarePlanes(Fields& f);
  /// Starts with `groups`, which is a constructor's last argument.
  void declareParameters(Fields& f);

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  virtual kernels::Window window() const = 0;
  /// Empty, or for a full convolution what it adds to each size of its output.
  virtual Shape adjustment() const { return {}; }
  /// A view of the weight, or of its gradient, as the kernels take it.
  Tensor asFilters(const Tensor& x) const;
};

/// Gives a convolution a `noBias` that chains.
template <class Derived>
class ConvolutionOf : public Layer<Derived, Convolution> {
 public:
  Derived& noBias() & {
    this->removeBias();
    return static_cast<Derived&>(*this);
  }
  Derived&& noBias() && { return std::move(noBias()); }

 protected:
  using Layer<Derived, Convolution>::Layer;
};

/// On images (height, width). `weight` is (nOutputPlane, nInputPlane / groups, kH, kW).
class WICK_EXPORT SpatialConvolution : public ConvolutionOf<SpatialConvolution>, public SpatialWindow {
 public:
  SpatialConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW, int64_t dH,
                     int64_t padW, int64_t padH, int64_t groups = 1);
  SpatialConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW = 1, int64_t dH = 1,
                     int64_t padW = 0)
      : SpatialConvolution(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padW) {}

  void declare(Fields& f);

 private:
  kernels::Window window() const override { return asWindow(); }
};

/// Torch7's other name for it.
using SpatialConvolutionMM = SpatialConvolution;

/// Each plane of the input gives `multiplier` planes of the output: a SpatialConvolution with a group for each.
class WICK_EXPORT SpatialDepthWiseConvolution : public ConvolutionOf<SpatialDepthWiseConvolution>,
                                                public SpatialWindow {
 public:
  SpatialDepthWiseConvolution(int64_t nInputPlane, int64_t multiplier, int64_t kW, int64_t kH, int64_t dW, int64_t dH,
                              int64_t padW, int64_t padH);
  SpatialDepthWiseConvolution(int64_t nInputPlane, int64_t multiplier, int64_t kW, int64_t kH, int64_t dW = 1,
                              int64_t dH = 1, int64_t padW = 0)
      : SpatialDepthWiseConvolution(nInputPlane, multiplier, kW, kH, dW, dH, padW, padW) {}

  void declare(Fields& f);

  int64_t multiplier;

 private:
  kernels::Window window() const override { return asWindow(); }
};

/// The taps of its window are `dilationW` and `dilationH` apart.
class WICK_EXPORT SpatialDilatedConvolution : public ConvolutionOf<SpatialDilatedConvolution>, public SpatialWindow {
 public:
  SpatialDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW, int64_t dH,
                            int64_t padW, int64_t padH, int64_t dilationW = 1, int64_t dilationH = 1,
                            int64_t groups = 1);
  SpatialDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW = 1,
                            int64_t dH = 1, int64_t padW = 0)
      : SpatialDilatedConvolution(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padW) {}

  void declare(Fields& f);

  int64_t dilationW, dilationH;

 private:
  kernels::Window window() const override;
};

/// The transpose of a convolution: its width is (width - 1) * dW - 2 padW + kW + adjW, where adjW is below dW.
/// `weight` is (nInputPlane, nOutputPlane / groups, kH, kW).
class WICK_EXPORT SpatialFullConvolution : public ConvolutionOf<SpatialFullConvolution>, public SpatialWindow {
 public:
  SpatialFullConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW = 1,
                         int64_t dH = 1, int64_t padW = 0, int64_t padH = 0, int64_t adjW = 0, int64_t adjH = 0,
                         int64_t groups = 1);

  void declare(Fields& f);

  int64_t adjW, adjH;

 private:
  kernels::Window window() const override { return asWindow(); }
  Shape adjustment() const override { return {adjH, adjW}; }
};

/// On volumes (time, height, width). `weight` is (nOutputPlane, nInputPlane / groups, kT, kH, kW).
class WICK_EXPORT VolumetricConvolution : public ConvolutionOf<VolumetricConvolution>, public VolumetricWindow {
 public:
  VolumetricConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH, int64_t dT,
                        int64_t dW, int64_t dH, int64_t padT, int64_t padW, int64_t padH, int64_t groups = 1);
  VolumetricConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH, int64_t dT,
                        int64_t dW, int64_t dH, int64_t padT, int64_t padW)
      : VolumetricConvolution(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padW) {}
  VolumetricConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH, int64_t dT = 1,
                        int64_t dW = 1, int64_t dH = 1, int64_t padT = 0)
      : VolumetricConvolution(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padT) {}

  void declare(Fields& f);

 private:
  kernels::Window window() const override { return asWindow(); }
};

/// The same with dilation.
class WICK_EXPORT VolumetricDilatedConvolution : public ConvolutionOf<VolumetricDilatedConvolution>,
                                                 public VolumetricWindow {
 public:
  VolumetricDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH,
                               int64_t dT, int64_t dW, int64_t dH, int64_t padT, int64_t padW, int64_t padH,
                               int64_t dilationT = 1, int64_t dilationW = 1, int64_t dilationH = 1, int64_t groups = 1);
  VolumetricDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH,
                               int64_t dT, int64_t dW, int64_t dH, int64_t padT, int64_t padW)
      : VolumetricDilatedConvolution(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padW) {}
  VolumetricDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH,
                               int64_t dT = 1, int64_t dW = 1, int64_t dH = 1, int64_t padT = 0)
      : VolumetricDilatedConvolution(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padT) {}

  void declare(Fields& f);

  int64_t dilationT, dilationW, dilationH;

 private:
  kernels::Window window() const override;
};

/// The transpose of a VolumetricConvolution. `weight` is (nInputPlane, nOutputPlane / groups, kT, kH, kW).
class WICK_EXPORT VolumetricFullConvolution : public ConvolutionOf<VolumetricFullConvolution>, public VolumetricWindow {
 public:
  VolumetricFullConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW, int64_t kH,
                            int64_t dT = 1, int64_t dW = 1, int64_t dH = 1, int64_t padT = 0, int64_t padW = 0,
                            int64_t padH = 0, int64_t adjT = 0, int64_t adjW = 0, int64_t adjH = 0, int64_t groups = 1);

  void declare(Fields& f);

  int64_t adjT, adjW, adjH;

 private:
  kernels::Window window() const override { return asWindow(); }
  Shape adjustment() const override { return {adjT, adjH, adjW}; }
};

/// From (batch, frames, inputFrameSize) to (batch, places, outputFrameSize).
/// `weight` is (outputFrameSize, kW * inputFrameSize / groups).
class WICK_EXPORT TemporalConvolution : public ConvolutionOf<TemporalConvolution>, public TemporalWindow {
 public:
  TemporalConvolution(int64_t inputFrameSize, int64_t outputFrameSize, int64_t kW, int64_t dW = 1, int64_t padW = 0,
                      int64_t dilationW = 1, int64_t groups = 1);

  void declare(Fields& f);
  Tensor fromPyTorchLayout(std::string_view name, const Tensor& tensor) const override;

  int64_t inputFrameSize, outputFrameSize, dilationW;

 private:
  kernels::Window window() const override;
};

/// Its transpose. `weight` is (inputFrameSize, outputFrameSize / groups, kW).
class WICK_EXPORT TemporalFullConvolution : public ConvolutionOf<TemporalFullConvolution>, public TemporalWindow {
 public:
  TemporalFullConvolution(int64_t inputFrameSize, int64_t outputFrameSize, int64_t kW, int64_t dW = 1, int64_t padW = 0,
                          int64_t adjW = 0, int64_t groups = 1);

  void declare(Fields& f);

  int64_t inputFrameSize, outputFrameSize, adjW;

 private:
  kernels::Window window() const override { return asWindow(); }
  Shape adjustment() const override { return {adjW}; }
};

}  // namespace wick::nn
