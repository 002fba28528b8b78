#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("Xavier's and Kaiming's weights have the deviations of their papers") {
  const Tensor weight = empty({40, 10, 5, 5}, DType::Float64, device());  // fanIn 250, fanOut 1000
  const auto check = [&](double deviation, bool uniform) {
    CHECK(std::sqrt(mean(weight * weight).item()) / deviation == doctest::Approx(1).epsilon(0.015));
    CHECK(std::abs(mean(weight).item()) < 0.04 * deviation);
    CHECK((max(abs(weight)).item() <= std::sqrt(3) * deviation) == uniform);
  };
  fillXavierUniform(weight, 2);
  check(2 * 0.04, true);
  fillXavierNormal(weight);
  check(0.04, false);
  fillKaimingUniform(weight, {.negativeSlope = 2});
  check(0.04, true);
  fillKaimingNormal(weight, {.fanOut = true});
  check(std::sqrt(0.002), false);
  CHECK_ERROR(fillXavierNormal(random({3})), "(3)");
}
