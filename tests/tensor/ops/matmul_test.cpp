#include "support/support.h"

using namespace test;

namespace {

struct Products {
  Tensor c;
  Tensor gradA;
  Tensor gradB;
};

/// a · b, and the gradients for dy, by the definition. The operands are matrices or batches of them.
Products reference(const Tensor& a, const Tensor& b, const Tensor& dy) {
  const std::vector<double> x = values(a);
  const std::vector<double> w = values(b);
  const std::vector<double> g = values(dy);
  std::vector<double> y(g.size());
  std::vector<double> dx(x.size());
  std::vector<double> dw(w.size());
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  size_t at = 0;
  forEachIndex(dy.sizes(), [&](const Shape& index) {
    if (depth == 0) return;
    Shape inA = index;
    Shape inB = index;
    inA.back() = inB[index.rank() - 2] = 0;
    const int64_t row = positionOf(inA, a.sizes());
    const int64_t column = positionOf(inB, b.sizes());
    for (int64_t k = 0; k < depth; ++k) {
      y[at] += x[row + k] * w[column + k * columns];
      dx[row + k] += g[at] * w[column + k * columns];
      dw[column + k * columns] += g[at] * x[row + k];
    }
    ++at;
  });
  return {fromData(y, dy.sizes()), fromData(dx, a.sizes()), fromData(dw, b.sizes())};
}

Tensor anyLayout(const Tensor& x) {
  const int64_t choice = draw(0, 2);
  return choice == 0 ? x : choice == 1 ? x.transpose(-2, -1).contiguous().transpose(-2, -1) : scrambled(x);
}

void checkProduct(const Shape& aSizes, const Shape& bSizes, DType dtype) {
  INFO(aSizes, " times ", bSizes);
  const Tensor a = anyLayout(random(aSizes, dtype));
  const Tensor b = anyLayout(random(bSizes, dtype));
  const Tensor y = matmul(a, b);
  const Tensor dy = anyLayout(random(y.sizes(), dtype));
  const Products expected = reference(a, b, dy);
  CHECK_CLOSE(y, expected.c);
  const Tensor gradA = anyLayout(full(aSizes, kNaN, dtype, device()));
  const Tensor gradB = anyLayout(onesLike(b));
  matmulBackward(dy, a, b, gradA, GradMode::Write, gradB, GradMode::Add);
  CHECK_CLOSE(gradA, expected.gradA);
  CHECK_CLOSE(gradB, expected.gradB + 1);
}

}  // namespace

TEST_SUITE_BEGIN("tensor");

TEST_CASE("products of any size and layout match the definition") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 30; ++round) {
      const int64_t depth = draw(0, 4) == 0 ? draw(250, 300) : draw(1, 20);
      checkProduct({draw(0, 2) == 0 ? draw(1, 4) : draw(1, 30), depth}, {depth, draw(1, 70)}, dtype);
    }
    checkProduct({401, 40}, {40, 35}, dtype);
    checkProduct({2, 4200}, {4200, 19}, dtype);
    checkProduct({20, 150}, {150, 200}, dtype);
  });
}

TEST_CASE("each block of a deep, narrow product reads its own rows of b") {
  forEachSetting([](DType dtype) {
    for (const int64_t columns : {4, 8, 16}) {
      const Tensor a = random({8, 600}, dtype);
      const Tensor b = random({600, columns}, dtype);
      CHECK_CLOSE(matmul(a, b), reference(a, b, zeros({8, columns})).c);
    }
  });
}

TEST_CASE("a broadcast operand's gradient is summed over exactly the dimensions that were broadcast") {
  forEachSetting([](DType dtype) {
    for (int round = 0; round < 60; ++round) {
      const int64_t depth = draw(0, 3);
      Shape a{draw(1, 3), depth};
      Shape b{depth, draw(1, 3)};
      for (int64_t d = draw(1, 3); d > 0; --d) {
        const int64_t size = draw(0, 15) == 0 ? 0 : draw(2, 3);
        a.insert(0, draw(0, 2) == 0 ? 1 : size);
        b.insert(0, draw(0, 2) == 0 ? 1 : size);
      }
      if (draw(0, 1) == 0) (draw(0, 1) == 0 ? a : b).erase(0);
      checkProduct(a, b, dtype);
    }
    checkProduct({6, 1, 30, 20}, {5, 20, 33}, dtype);
  });
}

TEST_CASE("vectors are promoted, and their dimension is dropped again") {
  const Tensor m = tensor({1, 2, 3, 4, 5, 6}, {2, 3});
  CHECK_EQUAL(matmul(m, tensor({1, 0, 2})), tensor({7, 16}));
  CHECK_EQUAL(matmul(tensor({1, 2}), m), tensor({9, 12, 15}));
  CHECK_EQUAL(matmul(m[0], m[1]), full({}, 32));
  CHECK_EQUAL(linear(m[0], m, tensor({1, 2})), tensor({15, 34}));
}

TEST_CASE("a skipped gradient is left alone, and a destination may be an operand") {
  const Tensor a = tensor({1, 2, 3, 4}, {2, 2});
  const Tensor b = tensor({0, 1, 1, 0}, {2, 2});
  matmulBackward(onesLike(a), a, b, Tensor(), GradMode::Skip, b, GradMode::Write);
  CHECK_EQUAL(b, tensor({4, 4, 6, 6}, {2, 2}));
  addMatmul(a, a, a, 2);
  CHECK_EQUAL(a, tensor({15, 22, 33, 48}, {2, 2}));
}

TEST_CASE("a broadcast operand is never copied out") {
  const Tensor a = random({1, 20, 50});
  const Tensor b = random({200, 50, 1});
  emptyCache();
  const size_t before = memoryUse(device()).liveBytes;
  const Tensor y = matmul(a.expand({200, 20, 50}), b);
  const MemoryUse after = memoryUse(device());
  CHECK(after.liveBytes + after.cachedBytes - before < 2 * sizeof(double) * y.nElement());
}

TEST_CASE("operands that cannot be multiplied are named") {
  CHECK_ERROR(matmul(random({2, 3}), random({4, 5})), "(2, 3)", "(4, 5)", "inner");
  CHECK_ERROR(matmul(random({2, 1, 3}), random({4, 3, 5})), "(2, 1, 3)", "(4, 3, 5)", "broadcast");
  CHECK_ERROR(matmul(random({}), random({1})), "scalar");
  CHECK_ERROR(matmul(random({1}), random({1}, DType::Float32)), "Float64", "Float32");
  CHECK_ERROR(matmul(ones({1}, DType::Float16), ones({1}, DType::Float16)), "Float16");
}
