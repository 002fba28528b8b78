#include "support/networks.h"

#include <sstream>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("a confusion matrix counts scores and classes, and prints them") {
  optim::ConfusionMatrix matrix{"cat", "émeu", "yak"};
  matrix.add(tensor({9, 1, 0, 0, 2, 1, 0, 5, 1}, {3, 3}), tensor({0, 0, 1}, {}, DType::Int64));
  matrix.add(tensor({0, 1, 2, 2}, {2, 2}, DType::Int32), tensor({0, 1, 0, -100}, {2, 2}, DType::Int64));
  CHECK_ERROR(matrix.add(tensor({0, 0}, {}, DType::Int64), tensor({0, 3}, {}, DType::Int64)), "sample 1", "label 3");
  CHECK_ERROR(matrix.add(random({2, 4}), tensor({0, 1}, {}, DType::Int64)), "(2, 3)", "(2, 4)");
  CHECK_EQUAL(matrix.counts(), tensor({2, 1, 1, 0, 2, 0, 0, 0, 0}, {3, 3}));
  CHECK(matrix.f1(1) == 0.8);
  CHECK(matrix.meanRecall() == 0.75);
  std::ostringstream text;
  text << matrix;
  CHECK(text.str() ==
        "true \\ predicted     cat   émeu   yak  recall\n"
        "cat                    2      1     1   50.0%\n"
        "émeu                   0      2     0  100.0%\n"
        "yak                    0      0     0       -\n"
        "precision         100.0%  66.7%  0.0%\n"
        "accuracy 66.67%\n");
  matrix.addCounts(matrix.counts());
  CHECK(sum(matrix.counts()).item() == 12);
  matrix.zero();
  CHECK(std::isnan(matrix.accuracy()));
}

TEST_SUITE_END();
