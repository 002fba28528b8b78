#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("MapTable and Bottle apply one module's parameters everywhere") {
  const auto linear = std::make_shared<Linear>(ready(Linear(3, 2)));
  const Tensor x = random({2, 4, 3});
  const Tensor expected = wick::linear(x, linear->weight, linear->bias);
  const Value mapped = MapTable(linear).forward(Table{x[0], x[1]});
  CHECK_CLOSE(stack({mapped[0], mapped[1]}), expected);
  CHECK_CLOSE(Bottle(linear).forward(x), expected);
  CHECK(Bottle(Flatten(), 3).forward(random({2, 3, 4, 5})).sizes() == Shape{2, 3, 20});
  CHECK_ERROR(MapTable().forward(Table{x}), "MapTable", "one module");
}

TEST_CASE("WeightNorm starts as its module, and leaves those that share it alone") {
  const auto linear = std::make_shared<Linear>(ready(Linear(3, 2)));
  const ModulePtr twin = linear->sharedClone();
  const Tensor x = random({4, 3});
  const Tensor plain = linear->predict(x);
  WeightNorm normed(linear);
  CHECK_CLOSE(normed.forward(x), plain);
  normed.g *= 2;
  CHECK_CLOSE(normed.forward(x).tensor() - linear->bias, 2 * (plain - linear->bias));
  CHECK_EQUAL(twin->forward(x), plain);
  CHECK_ERROR(WeightNorm(Tanh()), "a module with a weight");
}

TEST_SUITE_END();
