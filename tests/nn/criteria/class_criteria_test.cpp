#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("a wrong label or target is named, and the criterion still works") {
  CrossEntropyCriterion criterion;
  const Tensor scores = zeros({2, 4}, DType::Float64, device());
  const Tensor bad = tensor({1, 4}, {}, DType::Int64);
  CHECK_ERROR(criterion.forward(scores, bad), "CrossEntropyCriterion", "label 4", "position 1", "4 classes");
  CHECK_ERROR(criterion.backward(scores, bad - 2), "label -1");
  CHECK_ERROR(criterion.forward(scores, tensor({1, 2})), "integers", "Float64");
  CHECK_ERROR(criterion.forward(scores, bad.view({2, 1})), "(2, 4)", "(2, 1)");
  CHECK_ERROR(ClassNLLCriterion(ones({3})).forward(scores, bad - 1), "4 classes", "(3)");
  CHECK_ERROR(MSECriterion().forward(random({2, 1}), random({2})), "MSECriterion", "(2, 1)", "(2)");
  CHECK(criterion.forward(scores, (bad - 1).to(DType::UInt8)) == doctest::Approx(std::log(4)));
}

TEST_SUITE_END();
