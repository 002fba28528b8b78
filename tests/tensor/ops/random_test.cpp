#include "support/support.h"

using namespace test;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("the generator is Philox4x32-10") {
  // The first two words of the authors' test vector for a counter and a key of zeros.
  CHECK(Generator(0).next() == 0xe169c58d6627e8d5);
}

TEST_CASE("a seed gives the same numbers on any device and with any number of threads") {
  const auto numbers = [](Device where, int threads) {
    setNumThreads(threads);
    manualSeed(5);
    return cat({rand({3001}, DType::Float64, where), randn({3001}, DType::Float64, where)});
  };
  CHECK_EQUAL(numbers(device(), 1), numbers(device(), 3));
  CHECK_CLOSE(numbers(device(), 1), numbers(Device::cpu(), 1), 1e-14);
  CHECK(rand({}).item() != rand({}).item());
}

TEST_CASE("the distributions have their moments and ranges") {
  constexpr int64_t kCount = 40000;  // a mean's standard error is 0.005 deviations
  const Tensor x = empty({kCount}, DType::Float32, device());
  fillUniform(x, 2, 4);
  CHECK(min(x).item() >= 2);
  CHECK(max(x).item() <= 4);
  CHECK_CLOSE(stack({mean(x) - 3, var(x)}), tensor({0, 1.0 / 3}), 0.012);
  fillNormal(x, 1, 2);
  CHECK_CLOSE(stack({mean(x) / 2, var(x) / 4, mean(abs(x - 1) < 2)}), tensor({0.5, 1, 0.6827}), 0.025);
  fillBernoulli(x, 0.3, 2);
  CHECK_CLOSE(stack({mean(x == 2), mean(x == 0)}), tensor({0.3, 0.7}), 0.01);
  const Tensor whole = randint(-2, 3, {1000});
  CHECK_EQUAL(stack({min(whole), max(whole)}), tensor({-2, 2}));
  CHECK_EQUAL(topk(randperm(50), 50, 0, false).values, arange(50));
}

TEST_CASE("multinomial draws in proportion to the weights") {
  const Tensor weights = tensor({0, 1, 3, 0, 4, 0});
  const auto shares = [](const Tensor& drawn) {
    return mean(drawn.reshape({-1, 1}) == arange(6, DType::Int64, device()), 0);
  };
  CHECK_CLOSE(shares(multinomial(weights, 10000, true)), weights / 8, 0.02);
  const Tensor three = multinomial(weights.expand({4000, 6}), 3);
  CHECK_CLOSE(shares(three.select(1, 0)), weights / 8, 0.03);
  CHECK_CLOSE(shares(three), sign(weights) / 3, 1e-6);
  CHECK_ERROR(multinomial(weights, 4), "3 positive weights");
  CHECK_ERROR(multinomial(tensor({1, -1})), "negative");
  CHECK_ERROR(multinomial(tensor({1, kNaN})), "not finite");
}
