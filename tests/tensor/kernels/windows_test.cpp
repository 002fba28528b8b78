// What the sweeps of the sliding-window kernels leave out: empty batches, values that are not finite, and workspace.
#include "support/support.h"

#include <wick/kernels.h>

using namespace test;
using namespace wick::kernels;

TEST_SUITE_BEGIN("windows");

TEST_CASE("an empty batch gives empty results, and adds nothing to the gradient of the filters") {
  const Window window{{3, 3}, {1, 1}, {1, 1}};
  const Tensor x = random({0, 4, 5, 5});
  for (const Shape& sizes : {Shape{4, 4, 3, 3}, Shape{4, 2, 3, 3}, Shape{4, 1, 3, 3}, Shape{5, 5, 4, 4, 3, 3}}) {
    INFO(sizes);
    const bool local = sizes.rank() == 6;
    const Tensor weight = random(sizes);
    const Tensor gradWeight = weight.clone();
    CHECK_EQUAL(local ? locallyConnected(x, weight, window) : convolution(x, weight, {}, window), x);
    CHECK_EQUAL((local ? locallyConnectedBackwardData : convolutionBackwardData)(x, weight, x.sizes(), window), x);
    (local ? locallyConnectedBackwardFilter : convolutionBackwardFilter)(gradWeight, x, x, window, 1);
    CHECK_EQUAL(gradWeight, weight);
  }
}

TEST_CASE("a value that is not finite reaches only the results of a convolution that depend on it") {
  const Window window{{3, 3}, {1, 1}, {1, 1}};
  const auto countInfinite = [](const Tensor& x) { return sum(abs(x) == kInfinity).item(); };
  for (const int64_t pixel : {0, 7, 14, 21, 35}) {
    const Tensor weight = ones({32, 32, 3, 3}, DType::Float32, device());
    const Tensor x = ones({4, 32, 16, 16}, DType::Float32, device());
    x[3][pixel % 32][7 + pixel / 6][7 + pixel % 6].fill(kInfinity);
    CHECK(countInfinite(convolution(x, weight, {}, window)) == 32 * 9);
    CHECK(countInfinite(convolutionBackwardData(x, weight, x.sizes(), window)) == 32 * 9);
    convolutionBackwardFilter(weight, x, onesLike(x), window);
    CHECK(countInfinite(weight) == 32 * 9);
  }
}

TEST_CASE("a locally connected kernel borrows no more than the workspace that it states") {
  const Window window{{3, 3}, {1, 1}, {1, 1}};
  const Tensor weight = random({9, 9, 4, 5, 3, 3});
  for (const int64_t batch : {2, 16}) {
    const Tensor x = random({batch, 5, 9, 9});
    const Tensor dy = random({batch, 4, 9, 9});
    const auto checkBorrowed = [&](size_t stated, const std::function<Tensor()>& kernel) {
      emptyCache();
      const Tensor result = kernel();
      const size_t borrowed = memoryUse(device()).cachedBytes;
      CHECK(borrowed <= stated * 5 / 4 + 256);  // the allocator rounds each block up by at most a quarter
      CHECK(borrowed >= stated / 2);
    };
    const LocallyConnectedWorkspace stated = locallyConnectedWorkspace(x.sizes(), weight, window);
    checkBorrowed(stated.forward, [&] { return locallyConnected(x, weight, window); });
    checkBorrowed(stated.backwardData, [&] { return locallyConnectedBackwardData(dy, weight, x.sizes(), window); });
    checkBorrowed(stated.backwardFilter, [&] {
      locallyConnectedBackwardFilter(weight, x, dy, window);
      return Tensor();
    });
  }
}

TEST_CASE("NaN wins a pooling window, and minus infinity is kept") {
  forEachSetting([](DType dtype) {
    CHECK_EQUAL(maxPool(tensor({kNaN, 1, 2, kNaN, -kInfinity, -kInfinity}, {1, 1, 6}, dtype), {{2}, {2}, {0}}).output,
                tensor({kNaN, kNaN, -kInfinity}, {1, 1, 3}));
  });
}
