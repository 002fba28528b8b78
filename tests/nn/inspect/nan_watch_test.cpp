#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("a watch names the first layer to give a NaN, in either pass, for as long as it lives") {
  Sequential net = ready(Sequential{Scale(2), Sequential{Identity(), Log()}, ReLU()});
  const Tensor negative = tensor({1, -1}, {1, 2});
  {
    const NaNWatch watch;
    CHECK_ERROR(net.forward(negative), "1 Sequential > 1 Log", "the output holds NaN", "input was finite");
    CHECK_ERROR(net.predict(negative), "1 Log");
    CHECK_ERROR(net.forward(tensor({1, kNaN}, {1, 2})), "0 ", "input already held NaN");
    // The logarithm's slope at 0 is infinite, and the ReLU's gradient is 0.
    CHECK_ERROR(bothPasses(net, tensor({0, 2}, {1, 2})), "1 Log", "the input's gradient holds NaN");

    Scale layer = ready(Scale(1));
    const Tensor infinite = tensor({kInfinity}, {1, 1});
    layer.forward(infinite);
    CHECK_ERROR(layer.backward(infinite, zerosLike(infinite)), "the gradient of beta holds NaN");
    layer.beta.fill(kNaN);
    CHECK_ERROR(layer.forward(onesLike(infinite)), "Its beta holds NaN");
  }
  CHECK(std::isnan(sum(net.forward(negative)).item()));
  const NaNWatch strict({.infinities = true});
  CHECK_ERROR(net.forward(tensor({0, 2}, {1, 2})), "1 Log", "an infinity");
}

TEST_SUITE_END();
