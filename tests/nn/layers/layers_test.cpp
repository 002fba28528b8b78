// What holds for several families of layers. model/catalogue_test.cpp has what holds for all.
#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("parameters are drawn within Torch7's bounds") {
  const auto checkBound = [](const Tensor& weight, double bound) {
    CHECK(max(abs(weight)).item() <= bound * (1 + 1e-6));
    CHECK(max(weight).item() > 0.9 * bound);
    CHECK(min(weight).item() < -0.9 * bound);
  };
  checkBound(Linear(25, 200).bias, 0.2);
  checkBound(SpatialConvolution(4, 10, 5, 5).weight, 0.1);
  checkBound(LocallyConnected(4, 3, 6, 6, 2, 2).weight, 0.25);
  checkBound(LLTM(9, 16).weight, 0.25);
  CMul scale(20, 20);
  checkBound(scale.weight, 0.05);
  scale.reset(2);
  checkBound(scale.weight, 2 * std::sqrt(3));
}

TEST_CASE("constructors refuse bad arguments by name") {
  CHECK_ERROR(Linear(0, 1), "inputSize");
  CHECK_ERROR(Linear(1LL << 40, 1LL << 40), "overflows");
  CHECK_ERROR(LLTM(1, INT64_MAX / 2), "overflows");
  CHECK_ERROR(SpatialConvolution(1, 1, 3, 3, 0), "dW");
  CHECK_ERROR(LocallyConnected(1, 1, 2, 2, 3, 3), "does not fit");
  CHECK_ERROR(LocallyConnected(1, 1, 2, 2, 1, 1, 1, 1, INT64_MAX), "overflows");
  CHECK_ERROR(SpatialMaxPooling(2, 2, 2, 2, 2), "half");
  CHECK_ERROR(Dropout(1), "below 1");
  CHECK_ERROR(Reshape(-1, -1), "one -1");
  CHECK_ERROR(Transpose({0, 1, 2}), "pair");
}

TEST_CASE("sizes and pairs can be written as in Torch7, or in braces") {
  CHECK(CMul({2, 3}).weight.sizes() == Shape{2, 3});
  CHECK(CMul({2}).weight.sizes() == Shape{2});
  CHECK(CMul(std::vector<int64_t>{2, 3}).size == CMul(2, 3).size);
  CHECK(Reshape({2, 3}).size == Reshape(2, 3).size);
  CHECK(Transpose({0, 1}, {1, 2}).permutations == Transpose({{0, 1}, {1, 2}}).permutations);
  CHECK(Transpose({{0, 1}}).permutations == Transpose({0, 1}).permutations);
}

TEST_CASE("an empty batch goes through an image network") {
  Sequential net =
      ready(Sequential{SpatialConvolution(1, 2, 3, 3), SpatialBatchNormalization(2), SpatialMaxPooling(2, 2),
                       LocallyConnected(2, 2, 2, 2, 1, 1), CMul(2, 1, 1), Flatten(), Linear(8, 3), LogSoftMax()});
  CHECK(bothPasses(net, random({0, 1, 6, 6})).sizes() == Shape{0, 1, 6, 6});
  CHECK(norm(net.getParameters().second).item() == 0);
}

TEST_CASE("a wrong input is named by each layer") {
  const Tensor images = random({2, 3, 4, 4});
  CHECK_ERROR(ready(SpatialConvolution(2, 2, 3, 3)).forward(images), "2 planes", "(2, 3, 4, 4)");
  CHECK_ERROR(ready(SpatialConvolution(3, 2, 5, 5)).forward(images), "(5, 5)", "(4, 4)");
  CHECK_ERROR(ready(LocallyConnected(3, 2, 5, 4, 3, 3)).forward(images), "(3, 4, 5)", "(2, 3, 4, 4)");
  CHECK_ERROR(ready(SeqLLTM(3, 2)).forward(images), "(time, batch, 3)");
  CHECK_ERROR(ready(LLTM(3, 2)).forward(images), "Table{x, h, c}");
  CHECK_ERROR(ready(LookupTable(3, 2)).forward(tensor({3}, {}, DType::Int64)), "index 3");
  CHECK_ERROR(ready(LookupTable(3, 2)).forward(images), "integers");
  CHECK_ERROR(Reshape(5).forward(images), "(5)", "(2, 3, 4, 4)");
  CHECK_ERROR(CAddTable().forward(Table{images, images.narrow(1, 0, 2)}), "{(2, 3, 4, 4), (2, 2, 4, 4)}");
  CHECK_ERROR(ReLU().forward(images > 0), "UInt8");
}

TEST_CASE("simple layers and containers give their equations' values") {
  const Tensor x = tensor({1, 4, 9}, {1, 3});
  CHECK_CLOSE((Sequential{Sqrt(), Power(3), MulConstant(2), AddConstant(-1), Clamp(2, 50), Log()}.forward(x)),
              log(tensor({2, 15, 50}, {1, 3})));
  CHECK_EQUAL((Sequential{Narrow(1, -2, -1), Unsqueeze(0), Min(-1)}.forward(x)), tensor({4}, {1, 1}));
  CHECK(Contiguous().forward(random({2, 3}).t()).tensor().isContiguous());
  CHECK_EQUAL((Residual{Sqrt(), MulConstant(10)}.forward(x)), tensor({11, 24, 39}, {1, 3}));
  CHECK_EQUAL(DepthConcat(0).add(Narrow(1, 2)).add(Identity()).forward(x), tensor({0, 9, 0, 1, 4, 9}, {2, 3}));
  CHECK_ERROR(Residual{Sum(1)}.forward(x), "(1, 3)", "(1)");
  CHECK_ERROR(Parallel(1, 0).add(Tanh()).forward(x), "1 modules", "(1, 3)");
}

TEST_CASE("layers with a number of dimensions for a sample tell a batch by Torch7's rules") {
  const auto shape = [](Module&& layer, const Shape& sizes) { return layer.forward(random(sizes)).sizes(); };
  CHECK(shape(View(6), {2, 3}) == Shape{6});
  CHECK(shape(View(6), {4, 2, 3}) == Shape{4, 6});
  CHECK(shape(View(6), {1, 2, 3}) == Shape{1, 6});
  CHECK(shape(View(-1), {4, 2, 3}) == Shape{24});
  CHECK(shape(View(-1).setNumInputDims(2), {1, 2, 3}) == Shape{1, 6});
  CHECK_ERROR(shape(View(5), {2, 3}), "(2, 3) does not fit the shape (5)");
  const ModulePtr guessing = build(R"({"type":"Reshape","size":[6],"guessBatch":true})");
  CHECK(guessing->forward(random({2, 3})).sizes() == Shape{6});
  CHECK(guessing->forward(random({1, 6})).sizes() == Shape{1, 6});
  CHECK(shape(Squeeze(), {1, 2, 1}) == Shape{2});
  CHECK(shape(Squeeze(Squeeze::kEveryDim, 2), {1, 2, 1}) == Shape{1, 2});
  CHECK(shape(Unsqueeze(0, 1), {4, 2}) == Shape{4, 1, 2});
  CHECK(shape(Replicate(5, 0, 1), {4, 2}) == Shape{4, 5, 2});
  CHECK(shape(Max(0, 2), {2, 3}) == Shape{3});
  CHECK(shape(Max(0, 2), {4, 2, 3}) == Shape{4, 3});
}

TEST_CASE("interpolation and InstanceNorm refuse what they cannot do") {
  CHECK_ERROR(UpsampleTo({4, 4}, "area"), "\"area\"");
  CHECK_ERROR(UpsampleTo({4}, "bilinear"), "2 dimensions");
  CHECK_ERROR(UpsampleTo({4, 4}, "nearest", true), "alignCorners");
  CHECK_ERROR(UpsampleBy({2, kNaN}), "positive");
  CHECK_ERROR(UpsampleBy({2}).forward(random({1, 1, 2, 2})), "(1, 1, 2, 2)");
  CHECK_ERROR(UpsampleBy({0.1, 1e300}).forward(random({1, 2, 2})), "would become 0");
  CHECK_ERROR(UpsampleTo({1LL << 40}).forward(random({2, 2})), "limit");
  CHECK_ERROR(InstanceNorm(2).forward(random({3, 2, 1, 1})), "more than one value");
  CHECK_ERROR(InstanceNorm(2).forward(random({3, 2})), "(batch, 2, ...)", "(3, 2)");
}

TEST_SUITE_END();
