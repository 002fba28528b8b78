#include "support/networks.h"

#include <set>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("crops and flips give every window that there is, and no other") {
  const Tensor image = tensor({1, 2, 3, 4}, {2, 2});
  const auto outcomes = [&](const data::Transform& transform) {
    std::set<std::vector<double>> found;
    for (int i = 0; i < 100; ++i) {
      const data::Sample sample =
          data::withTarget(transform)({Table{image, tensor({5, 6})}, image}, defaultGenerator());
      CHECK_EQUAL(sample.input[0], sample.target);
      CHECK_EQUAL(sample.input[1], tensor({5, 6}));
      found.insert(values(sample.target));
    }
    return found;
  };
  using Found = std::set<std::vector<double>>;
  CHECK(outcomes(data::randomCrop(1, 2)) == Found{{1, 2}, {3, 4}});
  CHECK(outcomes(data::randomCrop(1, 1, 2)).size() <= 5);
  CHECK(outcomes(data::randomCrop(4, 2, 1)) ==
        Found{{0, 0, 0, 1, 0, 3, 0, 0}, {0, 0, 1, 2, 3, 4, 0, 0}, {0, 0, 2, 0, 4, 0, 0, 0}});
  CHECK(outcomes(data::randomFlip()) == Found{{1, 2, 3, 4}, {2, 1, 4, 3}});
  CHECK(outcomes(data::randomFlip(1, -2)) == Found{{3, 4, 1, 2}});
  CHECK(outcomes(data::randomFlip(0)) == Found{{1, 2, 3, 4}});
  CHECK_EQUAL(data::centerCrop(1, 1)({arange(9).view({3, 3})}, defaultGenerator()).input, full({1, 1}, 4));
  CHECK_ERROR(data::randomFlip()({tensor({1, 2})}, defaultGenerator()), "height, width", "(2)");
}
