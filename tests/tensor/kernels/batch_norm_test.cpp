#include "support/support.h"

#include <wick/kernels.h>

using namespace test;
using namespace wick::kernels;

TEST_SUITE_BEGIN("tensor");

TEST_CASE("the moments of a plane are accurate far from 0, whichever of its values stand out") {
  for (const int64_t apart : {1, 63, 64}) {
    const Tensor x = random({4096, 2}, DType::Float32) + 1e4;
    x.asStrided({64, 1}, {2 * apart, 1}, 0) += 300;
    const Tensor exact = x.to(DType::Float64);
    CHECK_CLOSE(planeMoments(x).variance.to(DType::Float64) / (var(exact, 0) * (4095.0 / 4096)), ones({2}), 1e-5);
  }
}
