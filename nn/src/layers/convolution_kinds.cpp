// The arguments of each kind of convolution.
#include "module/checks.h"

#include <wick/nn/convolution.h>

namespace wick::nn {
namespace {

kernels::Window dilated(kernels::Window window, const Shape& dilation) {
  window.dilation = dilation;
  return window;
}

}  // namespace

SpatialConvolution::SpatialConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH, int64_t dW,
                                       int64_t dH, int64_t padW, int64_t padH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups), SpatialWindow{kW, kH, dW, dH, padW, padH} {
  setUp();
}

void SpatialConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  declareParameters(f);
}

SpatialDepthWiseConvolution::SpatialDepthWiseConvolution(int64_t nInputPlane, int64_t multiplier, int64_t kW,
                                                         int64_t kH, int64_t dW, int64_t dH, int64_t padW, int64_t padH)
    : ConvolutionOf(nInputPlane, checkedSize("SpatialDepthWiseConvolution", {nInputPlane, multiplier}).nElement(),
                    nInputPlane),
      SpatialWindow{kW, kH, dW, dH, padW, padH},
      multiplier(multiplier) {
  setUp();
}

void SpatialDepthWiseConvolution::declare(Fields& f) {
  f.option("nInputPlane", nInputPlane);
  f.option("multiplier", multiplier);
  declareWindow(f);
  declareBiasOption(f);
  Weighted::declare(f);
}

SpatialDilatedConvolution::SpatialDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH,
                                                     int64_t dW, int64_t dH, int64_t padW, int64_t padH,
                                                     int64_t dilationW, int64_t dilationH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups),
      SpatialWindow{kW, kH, dW, dH, padW, padH},
      dilationW(dilationW),
      dilationH(dilationH) {
  setUp();
}

void SpatialDilatedConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  f.option("dilationW", dilationW);
  f.option("dilationH", dilationH);
  declareParameters(f);
}

kernels::Window SpatialDilatedConvolution::window() const { return dilated(asWindow(), {dilationH, dilationW}); }

SpatialFullConvolution::SpatialFullConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kW, int64_t kH,
                                               int64_t dW, int64_t dH, int64_t padW, int64_t padH, int64_t adjW,
                                               int64_t adjH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups),
      SpatialWindow{kW, kH, dW, dH, padW, padH},
      adjW(adjW),
      adjH(adjH) {
  setUp();
}

void SpatialFullConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  f.option("adjW", adjW);
  f.option("adjH", adjH);
  declareParameters(f);
}

VolumetricConvolution::VolumetricConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW,
                                             int64_t kH, int64_t dT, int64_t dW, int64_t dH, int64_t padT, int64_t padW,
                                             int64_t padH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups), VolumetricWindow{kT, kW, kH, dT, dW, dH, padT, padW, padH} {
  setUp();
}

void VolumetricConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  declareParameters(f);
}

VolumetricDilatedConvolution::VolumetricDilatedConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT,
                                                           int64_t kW, int64_t kH, int64_t dT, int64_t dW, int64_t dH,
                                                           int64_t padT, int64_t padW, int64_t padH, int64_t dilationT,
                                                           int64_t dilationW, int64_t dilationH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups),
      VolumetricWindow{kT, kW, kH, dT, dW, dH, padT, padW, padH},
      dilationT(dilationT),
      dilationW(dilationW),
      dilationH(dilationH) {
  setUp();
}

void VolumetricDilatedConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  f.option("dilationT", dilationT);
  f.option("dilationW", dilationW);
  f.option("dilationH", dilationH);
  declareParameters(f);
}

kernels::Window VolumetricDilatedConvolution::window() const {
  return dilated(asWindow(), {dilationT, dilationH, dilationW});
}

VolumetricFullConvolution::VolumetricFullConvolution(int64_t nInputPlane, int64_t nOutputPlane, int64_t kT, int64_t kW,
                                                     int64_t kH, int64_t dT, int64_t dW, int64_t dH, int64_t padT,
                                                     int64_t padW, int64_t padH, int64_t adjT, int64_t adjW,
                                                     int64_t adjH, int64_t groups)
    : ConvolutionOf(nInputPlane, nOutputPlane, groups),
      VolumetricWindow{kT, kW, kH, dT, dW, dH, padT, padW, padH},
      adjT(adjT),
      adjW(adjW),
      adjH(adjH) {
  setUp();
}

void VolumetricFullConvolution::declare(Fields& f) {
  declarePlanes(f);
  declareWindow(f);
  f.option("adjT", adjT);
  f.option("adjW", adjW);
  f.option("adjH", adjH);
  declareParameters(f);
}

TemporalConvolution::TemporalConvolution(int64_t inputFrameSize, int64_t outputFrameSize, int64_t kW, int64_t dW,
                                         int64_t padW, int64_t dilationW, int64_t groups)
    : ConvolutionOf(inputFrameSize, outputFrameSize, groups),
      TemporalWindow{kW, dW, padW},
      inputFrameSize(inputFrameSize),
      outputFrameSize(outputFrameSize),
      dilationW(dilationW) {
  setUp();
}

void TemporalConvolution::declare(Fields& f) {
  f.option("inputFrameSize", inputFrameSize);
  f.option("outputFrameSize", outputFrameSize);
  declareWindow(f);
  f.option("dilationW", dilationW);
  declareParameters(f);
}

// Conv1d's filters are (out, in, k), and these are (out, k * in).
Tensor TemporalConvolution::fromPyTorchLayout(std::string_view name, const Tensor& tensor) const {
  const bool isFilters = name == "weight" && tensor.sizes() == Shape{outputFrameSize, inputFrameSize / groups, kW};
  return isFilters ? tensor.transpose(1, 2).reshape(weight.sizes()) : tensor;
}

kernels::Window TemporalConvolution::window() const { return dilated(asWindow(), {dilationW}); }

TemporalFullConvolution::TemporalFullConvolution(int64_t inputFrameSize, int64_t outputFrameSize, int64_t kW,
                                                 int64_t dW, int64_t padW, int64_t adjW, int64_t groups)
    : ConvolutionOf(inputFrameSize, outputFrameSize, groups),
      TemporalWindow{kW, dW, padW},
      inputFrameSize(inputFrameSize),
      outputFrameSize(outputFrameSize),
      adjW(adjW) {
  setUp();
}

void TemporalFullConvolution::declare(Fields& f) {
  f.option("inputFrameSize", inputFrameSize);
  f.option("outputFrameSize", outputFrameSize);
  declareWindow(f);
  f.option("adjW", adjW);
  declareParameters(f);
}

}  // namespace wick::nn
