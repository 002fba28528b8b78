#include "support/support.h"

using namespace test;

namespace {

Tensor indices(const std::vector<double>& list, const Shape& sizes = {}) { return tensor(list, sizes, DType::Int64); }

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("cat and stack join tensors of any strides") {
  const Tensor a = tensor({1, 2, 3, 4}, {2, 2});
  CHECK_EQUAL(cat({a, a.t().narrow(1, 0, 1), random({2, 0})}, -1), tensor({1, 2, 1, 3, 4, 2}, {2, 3}));
  CHECK_EQUAL(stack({a[0], a[1]}, 1), a.t());
  CHECK_ERROR(cat({a, random({3, 3})}), "(2, 2)", "(3, 3)");
  CHECK_ERROR(stack({a, a.to(DType::Float32)}), "Float64", "Float32");
  CHECK_ERROR(cat(std::vector<Tensor>()), "no tensors");
}

TEST_CASE("indexSelect picks slices, and indexAdd adds repeated ones up") {
  const Tensor x = tensor({1, 2, 3, 4, 5, 6}, {3, 2});
  for (const Tensor& from : {x, scrambled(x), x.to(DType::UInt8)}) {
    CHECK_EQUAL(indexSelect(from, 0, indices({2, 0, 2})), tensor({5, 6, 1, 2, 5, 6}, {3, 2}));
    CHECK_EQUAL(indexSelect(from, 1, indices({1}).to(DType::Int32)), tensor({2, 4, 6}, {3, 1}));
    const Tensor sums = scrambled(zerosLike(from));
    indexAdd(sums, 0, indices({2, 0, 2}), from, 2);
    CHECK_EQUAL(sums, tensor({6, 8, 0, 0, 12, 16}, {3, 2}));
  }
  const Tensor counts = zeros({2, 3}, DType::Float32, device());
  indexAdd(counts, 0, ones({5000}, DType::Int64, device()), ones({5000, 3}, DType::Float32, device()));
  CHECK_EQUAL(counts, tensor({0, 0, 0, 5000, 5000, 5000}, {2, 3}));
}

TEST_CASE("gather picks elements, and scatterAdd is its transpose") {
  const Tensor x = scrambled(tensor({1, 2, 3, 4, 5, 6}, {2, 3}));
  const Tensor index = indices({2, 2, 0, 1}, {2, 2});
  CHECK_EQUAL(gather(x, 1, index), tensor({3, 3, 4, 5}, {2, 2}));
  CHECK_EQUAL(gather(x, 0, indices({1, 0}, {1, 2})), tensor({4, 2}, {1, 2}));
  scatterAdd(x, 1, index, tensor({10, 20, 30, 40}, {2, 2}));
  CHECK_EQUAL(x, tensor({1, 2, 33, 34, 45, 6}, {2, 3}));
  CHECK_ERROR(gather(x, 1, indices({0, 0, 0}, {3, 1})), "(3, 1)", "(2, 3)");
}

TEST_CASE("an index that is out of range is named, and writes nothing") {
  const Tensor x = tensor({1, 2, 3});
  CHECK_ERROR(indexSelect(x, 0, indices({0, 3})), "index 3", "position 1", "3 entries");
  CHECK_ERROR(indexAdd(x, 0, indices({-1}), tensor({5})), "index -1");
  CHECK_ERROR(indexSelect(x, 0, tensor({0})), "integers", "Float64");
  CHECK_EQUAL(x, tensor({1, 2, 3}));
}
