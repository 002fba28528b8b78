#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("clipping scales gradients down, also those whose squares overflow") {
  Sequential net{Scale(1), Scale(1)};
  net.to(device());
  const Tensor gradients = net.getParameters().second;
  for (const double size : {1.0, 1e25}) {
    gradients.copy(tensor({3 * size, -4 * size}));
    CHECK(optim::clipGradNorm(net, 1) == doctest::Approx(5 * size));
    CHECK_CLOSE(gradients, tensor({0.6, -0.8}));
  }
  optim::clipGradNorm(net, 2);
  optim::clipGradValue(net, 0.7);
  CHECK_CLOSE(gradients, tensor({0.6, -0.7}));
}
