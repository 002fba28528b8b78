#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("padding, indexing and one-hot coding put elements in their places") {
  const Tensor x = tensor({1, 2, 3});
  const Tensor indices = tensor({2, 0}, {}, DType::Int64);
  CHECK_EQUAL(Padding(0, -2).forward(x), tensor({0, 0, 1, 2, 3}));
  CHECK_EQUAL(Padding(0, 1, 0, 9, 1).forward(x), tensor({1, 2, 9, 3}));
  CHECK_EQUAL(Index(0).forward(Table{x, indices}), tensor({3, 1}));
  CHECK_EQUAL(ready(OneHot(3)).forward(indices), tensor({0, 0, 1, 1, 0, 0}, {2, 3}));
  CHECK_CLOSE(Normalize(kInfinity, 0).forward(-x), -x / 3);
}

TEST_CASE("circular padding may go round more than once, and crops first") {
  const Tensor x = tensor({1, 2, 3}, {3, 1});
  CHECK_EQUAL(TemporalCircularPadding(4, 1).forward(x), tensor({3, 1, 2, 3, 1, 2, 3, 1}, {8, 1}));
  CHECK_EQUAL(TemporalCircularPadding(-1, 3).forward(x), tensor({2, 3, 2, 3, 2}, {5, 1}));
  CHECK_ERROR(TemporalCircularPadding(-3, 2).forward(x), "leaves nothing");
}

TEST_SUITE_END();
