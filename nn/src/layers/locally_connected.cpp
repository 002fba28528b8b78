#include "layers/spatial.h"

#include <wick/detail/gradients.h>
#include <wick/kernels/locally_connected.h>
#include <wick/nn/locally_connected.h>
#include <wick/tensor/reductions.h>

namespace wick::nn {

LocallyConnected::LocallyConnected(int64_t nInputPlane, int64_t nOutputPlane, int64_t iW, int64_t iH, int64_t kW,
                                   int64_t kH, int64_t dW, int64_t dH, int64_t padW, int64_t padH)
    : SpatialWindow{kW, kH, dW, dH, padW, padH}, nInputPlane(nInputPlane), nOutputPlane(nOutputPlane), iW(iW), iH(iH) {
  requirePositive("LocallyConnected", "nInputPlane", nInputPlane);
  requirePositive("LocallyConnected", "nOutputPlane", nOutputPlane);
  checkWindow("LocallyConnected", asWindow());
  const Shape places = asWindow().placesIn({iH, iW});
  oH = places[0];
  oW = places[1];
  makeParameters({oH, oW, nOutputPlane, nInputPlane, kH, kW}, {nOutputPlane, oH, oW},
                 Shape{nInputPlane, kH, kW}.nElement());
}

void LocallyConnected::declare(Fields& f) {
  f.option("nInputPlane", nInputPlane);
  f.option("nOutputPlane", nOutputPlane);
  f.option("iW", iW);
  f.option("iH", iH);
  declareWindow(f);
  Weighted::declare(f);
}

std::string LocallyConnected::label() const {
  return message(typeName(), "(", nInputPlane, " -> ", nOutputPlane, " on ", iW, "x", iH, ", ", windowLabel(asWindow()),
                 ")");
}

Value LocallyConnected::updateOutput(const Value& input) {
  const Tensor x = batched(input);
  require(x.sizes() == Shape{x.size(0), nInputPlane, iH, iW}, "each image must be ", Shape{nInputPlane, iH, iW},
          ", but the input's shape is ", input.sizes());
  requireLike(x, weight);
  return batchedLike(kernels::locallyConnected(x, weight, asWindow()) += bias, input);
}

Value LocallyConnected::updateGradInput(const Value& input, const Value& gradOutput) {
  if (!needsGradInput()) return {};
  return batchedLike(
      kernels::locallyConnectedBackwardData(batched(gradOutput), weight, batched(input).sizes(), asWindow()), input);
}

void LocallyConnected::accGradParameters(const Value& input, const Value& gradOutput, double scale) {
  const Tensor dy = batched(gradOutput);
  kernels::locallyConnectedBackwardFilter(gradWeight, batched(input), dy, asWindow(), scale);
  kernels::addSumTo(gradBias, dy, scale);
}

}  // namespace wick::nn
