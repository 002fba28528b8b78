#include "support/support.h"

#include <wick/tensor/math.h>

using namespace test;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("atan2 matches the C library in every quadrant, and at zeros and infinities") {
  forEachSetting([](DType dtype) {
    const std::vector<double> points{0, -0.0, 1, -1, 0x1p-60, -0x1p60, 2.5, -0.75, kInfinity, -kInfinity, kNaN};
    const Tensor x = tensor(points, {}, dtype);
    const std::vector<double> found = values(atan2(x.unsqueeze(1), x));
    for (size_t i = 0; i < found.size(); ++i) {
      const double expected = std::atan2(points[i / points.size()], points[i % points.size()]);
      CHECK_MESSAGE((std::isnan(expected) ? std::isnan(found[i])
                                          : std::abs(found[i] - expected) <=
                                                    std::abs(expected) * (dtype == DType::Float32 ? 3e-7 : 1e-15) &&
                                                std::signbit(found[i]) == std::signbit(expected)),
                    "pair ", i, " gives ", found[i], ", not ", expected);
    }
  });
  CHECK_CLOSE(atan2(tensor({1}, {}, DType::UInt8), tensor({-1}, {}, DType::Int32)), tensor({3 * std::atan(1.0)}));
}

TEST_CASE("logSumExp does not overflow, and keeps infinities") {
  forEachSetting([](DType dtype) {
    const Tensor x = scrambled(tensor(
        {1000, 1000, -1000, -1000, -kInfinity, 2, -kInfinity, -kInfinity, kInfinity, 1, kNaN, 1}, {6, 2}, dtype));
    const Tensor found = logSumExp(x, -1);
    CHECK_CLOSE(found.narrow(0, 0, 3), tensor({1000 + std::log(2.0), -1000 + std::log(2.0), 2}));
    CHECK_EQUAL(found.narrow(0, 3, 3), tensor({-kInfinity, kInfinity, kNaN}));

    const Tensor y = scrambled(random({3, 4, 5}, dtype));
    CHECK_CLOSE(logSumExp(y), log(sum(exp(y))));
    CHECK_CLOSE(logSumExp(y, 1, true), log(sum(exp(y), 1, true)));
    CHECK_CLOSE(logSumExp(y, {2, 0}), log(sum(exp(y), {2, 0})));
    CHECK_EQUAL(logSumExp(random({2, 0}, dtype), 1), tensor({-kInfinity, -kInfinity}));
  });
  CHECK_CLOSE(logSumExp(tensor({200, 200}, {}, DType::UInt8), 0, true), tensor({200 + std::log(2.0)}));
}

TEST_CASE("softPlus takes a sharpness") {
  CHECK_CLOSE(softPlus(tensor({-1, 0, 900}), 2), tensor({std::log1p(std::exp(-2.0)) / 2, std::log(2.0) / 2, 900}));
  CHECK_ERROR(softPlus(tensor({1}), 0), "beta");
}

TEST_CASE("minimum and maximum take a number on either side") {
  const Tensor x = tensor({-1, 2, kNaN});
  CHECK_EQUAL(maximum(x, 0), tensor({0, 2, kNaN}));
  CHECK_EQUAL(minimum(0.5, x), tensor({-1, 0.5, kNaN}));
  const Tensor bytes = tensor({200, 3}, {}, DType::UInt8);
  CHECK(minimum(bytes, 9).dtype() == DType::UInt8);
  CHECK_EQUAL(minimum(9, bytes), tensor({9, 3}));
  CHECK_EQUAL(maximum(bytes, 300), tensor({300, 300}));
  CHECK_EQUAL(maximum(bytes, 3.5F), tensor({200, 3.5}));
}

TEST_CASE("split gives views of a length, or of listed lengths") {
  const Tensor x = tensor({1, 2, 3, 4, 5}, {1, 5});
  const std::vector<Tensor> pairs = split(x, 2, -1);
  REQUIRE(pairs.size() == 3);
  CHECK_EQUAL(pairs[1], tensor({3, 4}, {1, 2}));
  CHECK_EQUAL(pairs[2], tensor({5}, {1, 1}));
  CHECK(pairs[2].sharesStorage(x));
  const std::vector<Tensor> listed = split(x, {1, 0, 4}, 1);
  REQUIRE(listed.size() == 3);
  CHECK(listed[1].sizes() == Shape{1, 0});
  CHECK_EQUAL(listed[2], tensor({2, 3, 4, 5}, {1, 4}));
  CHECK(split(random({0}), 3).size() == 1);
  CHECK_ERROR(split(x, 0), "positive");
  CHECK_ERROR(split(x, {2, 2}, 1), "add up to 5");
  CHECK_ERROR(split(x, {5, 1}, 1), "add up to 5");
  CHECK_ERROR(split(x, {6, -1}, 1), "split");
}

TEST_CASE("flip reverses the named dimensions, in a copy") {
  const Tensor x = scrambled(tensor({1, 2, 3, 4, 5, 6}, {2, 3}, DType::Int32));
  CHECK_EQUAL(flip(x, -1), tensor({3, 2, 1, 6, 5, 4}, {2, 3}));
  CHECK_EQUAL(flip(x, {0, 1}), tensor({6, 5, 4, 3, 2, 1}, {2, 3}));
  CHECK(!flip(x, Shape{}).sharesStorage(x));
  CHECK(flip(random({0, 2}), {0, 1}).sizes() == Shape{0, 2});
  CHECK_ERROR(flip(x, {1, -1}), "twice");
}

TEST_CASE("tril and triu zero the rest of each matrix, even where it is not finite") {
  const Tensor x = scrambled(tensor({1, 2, kNaN, kInfinity, 5, 6}, {1, 2, 3}));
  CHECK_EQUAL(tril(x), tensor({1, 0, 0, kInfinity, 5, 0}, {1, 2, 3}));
  CHECK_EQUAL(tril(x, -1), tensor({0, 0, 0, kInfinity, 0, 0}, {1, 2, 3}));
  CHECK_EQUAL(triu(x, 1), tensor({0, 2, kNaN, 0, 0, 6}, {1, 2, 3}));
  CHECK_EQUAL(tril(x, INT64_MAX), x);
  CHECK_EQUAL(triu(x, INT64_MAX), zerosLike(x));
  CHECK(triu(x > 0).dtype() == DType::UInt8);
  CHECK_ERROR(tril(random({3})), "tril", "(3)");
}
