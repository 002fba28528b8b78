#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("clipping on the device gives the norm as a tensor, and leaves small and infinite gradients alone") {
  Sequential net{Scale(1), Scale(1), Scale(1), Scale(1)};
  net.get(2)->share(*net.get(0));
  net.get(3)->setTrainable(false);
  net.to(device());
  const Tensor gradients = net.getParameters().second;
  for (const double size : {1.0, 1e25}) {
    gradients.copy(tensor({3 * size, -4 * size, 9}));
    const Tensor norm = optim::clipGradNormOnDevice(net, 1);
    CHECK((norm.dim() == 0 && norm.dtype() == DType::Float32 && norm.device() == device()));
    CHECK(norm.item() == doctest::Approx(5 * size));
    CHECK_CLOSE(gradients, tensor({0.6, -0.8, 9}));
  }
  CHECK(optim::clipGradNormOnDevice(net, 2).item() == doctest::Approx(1));
  CHECK_CLOSE(gradients, tensor({0.6, -0.8, 9}));
  gradients[0].fill(kInfinity);
  CHECK(optim::clipGradNormOnDevice(net, 1).item() == kInfinity);
  CHECK(gradients.at({1}) == doctest::Approx(-0.8));
  CHECK_ERROR(optim::clipGradNormOnDevice(net, -1), "clipGradNormOnDevice", "negative");
}

TEST_CASE("clipping on the device adds up more chunks than a GPU has groups for") {
  constexpr int64_t kCount = 1025 * 2048 + 1;
  Scale layer(kCount);
  layer.to(device());
  layer.gradBeta.copy(full({kCount}, 2));
  CHECK(optim::clipGradNormOnDevice(layer, kInfinity).item() == doctest::Approx(2 * std::sqrt(kCount)));
}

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
