#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("table layers give their equations' values") {
  const Tensor a = tensor({1, 8}, {1, 2});
  const Tensor b = tensor({4, 4}, {1, 2});
  CHECK_EQUAL(CDivTable().forward(Table{a, b}), tensor({0.25, 2}, {1, 2}));
  CHECK_EQUAL(CMinTable().forward(Table{a, b}), tensor({1, 4}, {1, 2}));
  CHECK_EQUAL(PairwiseDistance().forward(Table{a, b}), tensor({5}));
  CHECK_EQUAL(PairwiseDistance(1).forward(Table{a, b}), tensor({7}));
  CHECK_CLOSE(PairwiseDistance(3).forward(Table{a, b}), tensor({std::cbrt(91)}));
  CHECK_EQUAL(MV(true).forward(Table{cat({a, b}), tensor({1, 10})}), tensor({41, 48}));
  CHECK_EQUAL(MixtureTable().forward(Table{tensor({2, 1}, {1, 2}), Table{a, b}}), tensor({6, 20}, {1, 2}));
  CHECK(shapeOf(NarrowTable(-2, 2).forward(Table{a, b[0], Table{a}})) == "{(2), {(1, 2)}}");
  CHECK(shapeOf(FlattenTable().forward(Table{Table{a, Table{b[0]}}, b})) == "{(1, 2), (2), (1, 2)}");
  CHECK_ERROR(SelectTable(2).forward(Table{a, b}), "{(1, 2), (1, 2)}", "from 2");
  CHECK_ERROR(MixtureTable().forward(Table{random({1, 3}), Table{a, b}}), "{(1, 3), {(1, 2), (1, 2)}}");
}

TEST_CASE("table layers have sensible gradients at zeros and ties") {
  const auto gradients = [](Module&& layer, const Value& x) { return layer.backward(x, onesLike(layer.forward(x))); };
  const Tensor zero = tensor({0, 0});
  CHECK_EQUAL(gradients(CMulTable(), Table{zero, zero + 2, zero + 3})[0], zero + 6);
  CHECK_EQUAL(gradients(CMaxTable(), Table{zero, zero})[1], zero);
  CHECK_EQUAL(gradients(PairwiseDistance(), Table{zero, zero})[0], zero);
}

TEST_CASE("the element-wise table layers name shapes that do not broadcast") {
  const Table input{random({2, 3}), random({2})};
  for (const char* type : {"CAddTable", "CSubTable", "CMulTable", "CDivTable", "CMaxTable", "CMinTable"})
    CHECK_ERROR(build(R"({"type":")" + std::string(type) + "\"}")->forward(input), "broadcast", "{(2, 3), (2)}");
}

TEST_SUITE_END();
