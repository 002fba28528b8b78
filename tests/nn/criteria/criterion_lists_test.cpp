#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("lists of criteria are weighted sums") {
  const Tensor x = tensor({1, 4});
  const Tensor t = tensor({0, 1});
  CHECK(MultiCriterion().add(MSECriterion(), 2).add(AbsCriterion()).forward(x, t) == 12);
  CHECK(ParallelCriterion(true).add(MSECriterion()).add(std::make_shared<AbsCriterion>(), 3).forward(Table{x, -t}, t) ==
        8);
  CHECK_ERROR(ParallelCriterion().add(MSECriterion()).forward(Table{x}, t), "the target must be a table of 1");
}

TEST_SUITE_END();
