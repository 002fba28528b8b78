#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("CMul pairs by the first rule that fits") {
  CMul layer = ready(CMul(2, 1));
  layer.weight.copy(tensor({2, 3}, {2, 1}));
  const auto onOnes = [&](const Shape& sizes) { return layer.forward(ones(sizes, DType::Float64, device())); };
  CHECK_EQUAL(onOnes({2, 2}), tensor({2, 3, 2, 3}, {2, 2}));
  CHECK_EQUAL(onOnes({2, 3}), tensor({2, 2, 2, 3, 3, 3}, {2, 3}));
  CHECK_EQUAL(onOnes({2}), tensor({2, 3}));
  CHECK_ERROR(onOnes({3, 3}), "(2, 1)", "(3, 3)");
}

TEST_SUITE_END();
