#include "support/support.h"

#include <wick/armadillo.h>

#include <armadillo>

extern "C" void openblas_set_num_threads(int count);

using namespace test;

TEST_SUITE_BEGIN("host");

TEST_CASE("tensors and Armadillo's matrices view each other without a copy") {
  arma::mat matrix{{1, 2, 3}, {4, 5, 6}};
  const Tensor view = fromArmadillo(matrix);
  CHECK_EQUAL(view, tensor({1, 2, 3, 4, 5, 6}, {2, 3}));
  view[1][0].fill(9);
  CHECK(matrix(1, 0) == 9);

  const Tensor rowMajor = view.clone();
  asArmadillo<double>(rowMajor.t())(2, 0) = 7;
  CHECK(rowMajor.at({0, 2}) == 7);
  CHECK(toArmadillo<float>(rowMajor)(0, 2) == 7);
  CHECK_ERROR(asArmadillo<double>(rowMajor), "column-major");
}

TEST_CASE("products that are large enough for OpenBLAS match Armadillo's") {
  const Tensor a = randn({390, 385}, DType::Float64);
  const Tensor b = randn({385, 400}, DType::Float64);
  const Tensor bias = randn({400}, DType::Float64);
  openblas_set_num_threads(1);  // ThreadSanitizer cannot see how its own threads synchronise
  arma::mat product = toArmadillo<double>(a) * toArmadillo<double>(b);
  const Tensor expected = fromArmadillo(product);
  forEachSetting([&](DType dtype) {
    CHECK_CLOSE(matmul(a.to(dtype).t().contiguous().t(), b.to(dtype)), expected);
    CHECK_CLOSE(linear(a.to(dtype), b.to(dtype).t().contiguous(), bias.to(dtype)), expected + bias);
  });
}

TEST_CASE("the decompositions multiply back to their matrix") {
  const Tensor a = randn({5, 3});
  const auto [q, r] = qr(a);
  CHECK_CLOSE(matmul(q, r), a);
  CHECK_CLOSE(matmul(q.t(), q), eye(3));
  CHECK(r.at({2, 0}) == 0);
  const auto [u, s, v] = svd(a.t());
  CHECK_CLOSE(matmul(u * s, v.t()), a.t());
  const Tensor x = randn({3});
  CHECK_CLOSE(solve(a, matmul(a, x)), x);
  CHECK_ERROR(solve(ones({2, 2}), ones({2})), "singular");
  CHECK_ERROR(svd(full({2, 2}, kNaN)), "NaN");

  const Tensor filters = empty({4, 2, 3});
  fillOrthogonal(filters, 2);
  CHECK_CLOSE(matmul(filters.view({4, 6}), filters.view({4, 6}).t()), eye(4) * 4);
}
