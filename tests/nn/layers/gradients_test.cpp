#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("GradientReversal and L1Penalty change only the gradient") {
  const Tensor x = tensor({-2, 0, 4});
  GradientReversal reversal(0.5);
  CHECK_EQUAL(bothPasses(reversal, x), tensor({-0.5, -0.5, -0.5}));
  L1Penalty penalty(1.5, true);
  CHECK_EQUAL(bothPasses(penalty, x), tensor({0.5, 1, 1.5}));
  CHECK_EQUAL(penalty.output(), x);
  CHECK(penalty.loss() == 3);
}

TEST_SUITE_END();
