#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("batch normalisation is accurate far from 0, and refuses one value in a plane") {
  SpatialBatchNormalization layer(3);
  layer.weight.fill(1);
  layer.to(device());
  const Tensor x = random({16, 3, 9, 9}, DType::Float32) + 1e4;
  const Tensor centred = x.to(DType::Float64) - mean(x.to(DType::Float64), {0, 2, 3}, true);
  // Float32 holds the mean of such data to within 0.001.
  CHECK_CLOSE(layer.forward(x), centred / sqrt(mean(centred * centred, {0, 2, 3}, true) + 1e-5), 1e-3);
  CHECK_ERROR(layer.forward(random({1, 3, 1, 1}, DType::Float32)), "more than one value");
  CHECK(layer.predict(random({1, 3, 1, 1}, DType::Float32)).sizes() == Shape{1, 3, 1, 1});
}

TEST_CASE("sample normalisation takes a number or a shape, and an empty batch") {
  CHECK(LayerNorm(4).size == LayerNorm({4}).size);
  Sequential net = ready(Sequential{LayerNorm({2, 3}), RMSNorm(3), GroupNorm(1, 2)});
  CHECK(bothPasses(net, random({0, 2, 3})).sizes() == Shape{0, 2, 3});
  CHECK_ERROR(net.forward(random({1, 3, 3})), "(2, 3)", "(1, 3, 3)");
  CHECK_ERROR(GroupNorm(3, 4), "divide");
}

TEST_SUITE_END();
