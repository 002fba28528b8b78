#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("dropout zeroes a share p and keeps the mean") {
  const Tensor y = Dropout(0.25).forward(ones({20000}, DType::Float64, device()));
  CHECK_CLOSE(stack({mean(y == 0).to(DType::Float64), mean(y)}), tensor({0.25, 1}), 0.015);
}

TEST_CASE("spatial dropout drops whole planes, and scales in evaluation") {
  const Tensor x = ones({4, 8, 2, 3}, DType::Float64, device());
  const Tensor planes = mean(SpatialDropout().forward(x), {2, 3});
  CHECK_EQUAL(planes, sign(planes));
  CHECK_EQUAL(stack({min(planes), max(planes)}), tensor({0, 1}));
  CHECK_EQUAL(VolumetricDropout(0.25).predict(x), x * 0.75);
}

TEST_SUITE_END();
