#include "support/support.h"

#include <wick/kernels/activation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace test;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("sums over any dimensions of any strides match a plain loop") {
  forEachSetting([](DType dtype) {
    const std::vector<Shape> large{{70000}, {2, 35000}, {1100, 60}, {9, 40, 190}};
    for (int round = 0; round < 30; ++round) {
      const Shape sizes = round < 4 ? large[round] : Shape{draw(1, 4), draw(0, 70), draw(1, 3), draw(1, 20)};
      Shape kept = sizes;
      for (int64_t& size : kept) size = draw(0, 1) == 0 ? 1 : size;
      const Tensor x = scrambled(random(sizes, dtype));
      const Tensor y = scrambled(random(sizes, dtype));
      const std::vector<double> a = values(x);
      const std::vector<double> b = values(y);
      std::vector<double> sums(kept.nElement());
      std::vector<double> products(kept.nElement());
      size_t at = 0;
      forEachIndex(sizes, [&](const Shape& i) {
        sums[positionOf(i, kept)] += a[at];
        products[positionOf(i, kept)] += a[at] * b[at];
        ++at;
      });
      CHECK_CLOSE(sumTo(x, kept), fromData(sums, kept));
      CHECK_CLOSE(sumProductTo(x, y, kept), fromData(products, kept));
    }
  });
}

TEST_CASE("a long Float32 sum does not drift") {
  const Tensor tenths = full({1 << 19, 2}, 0.1, DType::Float32, device());
  CHECK_CLOSE(mean(tenths) * 10, ones({}), 2e-6);
  CHECK_CLOSE(mean(tenths, 0) * 10, ones({2}), 2e-6);
}

TEST_CASE("sums, means and variances have the documented shapes and dtypes") {
  const Tensor x = tensor({1, 2, 3, 5, 7, 9}, {2, 3});
  CHECK_EQUAL(sum(x, -1, true), tensor({6, 21}, {2, 1}));
  CHECK_EQUAL(mean(x, 0), tensor({3, 4.5, 6}));
  CHECK_CLOSE(var(x + 1e6, 1), tensor({1, 4}));
  CHECK(norm(tensor({3, 4})).item() == 5);
  CHECK(sum(x, {0, 1}).sizes() == Shape{});
  CHECK(sum(x > 2).dtype() == DType::Int64);
  CHECK(sum(full({300}, 255, DType::UInt8, device())).item() == 76500);
  CHECK(mean(x > 3).item() == 0.5);
  CHECK(std::isnan(mean(random({0})).item()));
  CHECK_EQUAL(cumsum(x, 1), tensor({1, 3, 6, 5, 12, 21}, {2, 3}));
  CHECK_ERROR(sum(x, {1, -1}), "twice");
}

TEST_CASE("NaN wins an extreme, and otherwise the first of equals") {
  const Tensor x = tensor({1, 7, 7, 2, kNaN, 0}, {2, 3});
  CHECK_EQUAL(max(x, 1), tensor({7, kNaN}));
  CHECK_EQUAL(argmax(x, 1), tensor({1, 1}));
  CHECK_EQUAL(min(x, 0, true), tensor({1, kNaN, 0}, {1, 3}));
  CHECK_EQUAL(argmin(x, 0), tensor({0, 1, 1}));
  const Tensor wide = zeros({5000}, DType::Float32, device());
  wide.narrow(0, 777, 3000).fill(1);
  CHECK(argmax(wide).item() == 777);
  CHECK_ERROR(max(random({0})), "no elements");
}

TEST_CASE("top-k matches a stable sort") {
  for (int round = 0; round < 30; ++round) {
    const int64_t length = draw(1, 30);
    const int64_t k = draw(0, length);
    const bool largest = round % 2 == 0;
    const Tensor x = scrambled(randint(0, 12, {length, 2}, device()));
    const std::vector<double> column = values(x.select(1, 1));
    std::vector<int64_t> order(length);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int64_t i, int64_t j) { return largest ? column[i] > column[j] : column[i] < column[j]; });
    const auto [best, indices] = topk(x, k, 0, largest);
    CHECK_EQUAL(indices.select(1, 1), fromData(order, {length}).narrow(0, 0, k));
    CHECK_EQUAL(best, gather(x, 0, indices));
  }
  CHECK_EQUAL(topk(tensor({1, kNaN, 3}), 2).indices, tensor({1, 2}));
  CHECK_ERROR(topk(random({3}), 4), "4", "(3)");
}

TEST_CASE("softmax and its gradient match their equations along any dimension") {
  forEachSetting([](DType dtype) {
    for (const int64_t length : {1, 5, 16, 37, 17000}) {
      const Tensor x = random({2, length}, dtype) * 3;
      const Tensor dy = random({2, length}, dtype);
      const Tensor expected = exp(x) / sum(exp(x), 1, true);
      CHECK_CLOSE(softmax(x) * length, expected * length);
      CHECK_CLOSE(logSoftmax(x), log(expected));
      CHECK_CLOSE(logSoftmax(x.t(), 0), log(expected).t());
      CHECK_CLOSE(kernels::logSoftmaxBackward(dy, log(expected)), dy - expected * sum(dy, 1, true));
      CHECK_CLOSE(kernels::softmaxBackward(dy, expected), expected * (dy - sum(dy * expected, 1, true)));
      CHECK_CLOSE(kernels::softmaxBackward(dy.t(), expected.t(), 0).t(), kernels::softmaxBackward(dy, expected));
    }
    const Tensor extreme = tensor({1e4, -1e4, -kInfinity, 0, kNaN, 1}, {2, 3}, dtype);
    CHECK_EQUAL(softmax(extreme), tensor({1, 0, 0, kNaN, kNaN, kNaN}, {2, 3}));
    CHECK_EQUAL(logSoftmax(extreme)[0], tensor({0, -2e4, -kInfinity}));
  });
}

TEST_CASE("softmax of many short rows matches its equation, with masks and NaN") {
  forEachSetting([](DType dtype) {
    const Tensor x = random({draw(33, 47), draw(2, 16)}, dtype) * 3;
    x[1][0].fill(-kInfinity);
    x[2][1].fill(kNaN);
    const Tensor expected = exp(x.to(DType::Float64)) / sum(exp(x.to(DType::Float64)), 1, true);
    CHECK_CLOSE(softmax(x), expected, toleranceFor(dtype));
    CHECK_CLOSE(logSoftmax(x), log(expected), toleranceFor(dtype));
    x[3].fill(1e4);
    CHECK_CLOSE(softmax(x)[3], full({x.size(1)}, 1 / static_cast<double>(x.size(1))), 1e-6);
  });
}
