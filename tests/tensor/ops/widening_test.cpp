#include "support/support.h"

using namespace test;

namespace {

Tensor smallIntegers(const Shape& sizes, int64_t limit, DType dtype) {
  return randint(0, limit, sizes, device()).to(dtype);
}

/// Exact, and quicker than CHECK_EQUAL on many elements.
bool sameElements(const Tensor& a, const Tensor& b) {
  return a.sizes() == b.sizes() && norm(a.to(DType::Float64) - b.to(DType::Float64)).item() == 0;
}

}  // namespace

// A piece on the CPU has 65,536 elements.
TEST_SUITE_BEGIN("host");

TEST_CASE("narrow integers give, piece by piece, what Int64 gives at once") {
  manualSeed(1);
  for (const Shape& sizes : {Shape{65536}, Shape{65537}, Shape{2, 66000}, Shape{1025, 3, 43}}) {
    CAPTURE(sizes);
    const Tensor x = scrambled(smallIntegers(sizes, 200, sizes.rank() == 2 ? DType::Int32 : DType::UInt8));
    x[-1].fill(201);  // the largest are in the last pieces, and the smallest are repeated in all
    const Tensor wide = x.to(DType::Int64);
    const Tensor floats = x.to(DType::Float64);
    const Tensor row = smallIntegers({sizes.back()}, 50, x.dtype());
    CHECK(sameElements(x + row, wide + row.to(DType::Int64)));
    CHECK(sameElements(x.clone() += row, wide + row.to(DType::Int64)));
    CHECK(sameElements(where(x < row, row, x), maximum(wide, row.to(DType::Int64))));
    CHECK(sameElements(sum(x), sum(wide)));
    CHECK(sameElements(argmax(x), argmax(wide)));
    CHECK_CLOSE(norm(x), norm(floats));
    for (const int64_t dim : {0, -1}) {
      CHECK(sameElements(sum(x, dim), sum(wide, dim)));
      CHECK(sameElements(cumsum(x, dim), cumsum(wide, dim)));
      CHECK(sameElements(max(x, dim), max(wide, dim)));
      CHECK(sameElements(argmin(x, dim), argmin(wide, dim)));
      CHECK(max(abs(var(x, dim).to(DType::Float64) - var(floats, dim))).item() < 0.1);
      const int64_t k = std::min<int64_t>(3, x.size(dim));
      const TopK found = topk(x, k, dim);
      const TopK expected = topk(wide, k, dim);
      CHECK(sameElements(found.values, expected.values));
      CHECK(sameElements(found.indices, expected.indices));

      const Tensor index = smallIntegers(sizes, x.size(dim), DType::Int64);
      const Tensor sums = x.clone();
      const Tensor wideSums = wide.clone();
      scatterAdd(sums, dim, index, x);
      scatterAdd(wideSums, dim, index, wide);
      CHECK(sameElements(sums, wideSums.to(x.dtype())));
    }
  }
}

TEST_CASE("no operation on bytes makes a widened copy of them") {
  constexpr int64_t kSide = 1 << 10;
  const Tensor x = ones({2 * kSide, kSide}, DType::UInt8);
  const Tensor first = zeros({1}, DType::Int64);
  const std::pair<const char*, std::function<void()>> operations[]{
      {"sum", [&] { sum(x); }},
      {"var", [&] { var(x, 0); }},
      {"argmax", [&] { argmax(x); }},
      {"topk", [&] { topk(x, 2); }},
      {"==", [&] { (void)(x == 9); }},
      {"where", [&] { where(x, x, x); }},
      {"clamp", [&] { clamp(x, 0, 5); }},
      {"*=", [&] { x *= x; }},
      {"indexAdd", [&] { indexAdd(x, 0, first, x.narrow(0, 1, 1)); }},
  };
  for (const auto& operation : operations) {
    emptyCache();
    operation.second();
    // The cache now holds all that the operation took. A copy as Float32 would be four times the bytes.
    CHECK_MESSAGE(memoryUse().cachedBytes < 3 * static_cast<size_t>(x.nElement()), std::string(operation.first));
  }
}
