// The layers' edges and errors, with values worked out from their equations. The catalogue has PyTorch's.
#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

TEST_CASE("activations give their equations' values") {
  const Tensor x = tensor({-2, 0.5}, {1, 2});
  CHECK_EQUAL(Threshold(0.5, 7).forward(tensor({0.5, 1})), tensor({7, 1}));
  CHECK_EQUAL(CReLU(1).forward(x), tensor({0, 0.5, 2, 0}, {1, 4}));
  CHECK_CLOSE(RReLU(0.1, 0.3).predict(x), tensor({-0.4, 0.5}, {1, 2}));
  const Tensor slopes = -RReLU(0.1, 0.3).forward(full({500}, -1, DType::Float64, device())).tensor();
  CHECK_CLOSE(stack({min(slopes), max(slopes)}), tensor({0.1, 0.3}), 0.005);
  CHECK_CLOSE(GELU("tanh").forward(x), 0.5 * x * (1 + tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))));
  const Tensor image = random({2, 3, 2, 2});
  CHECK_CLOSE(SpatialSoftMax().forward(image), exp(image) / sum(exp(image), 1, true));
  CHECK_CLOSE(SpatialLogSoftMax().forward(image[0]), image[0] - log(sum(exp(image[0]), 0)));
}

TEST_CASE("activations are finite far out, and pass NaN on") {
  forEachSetting([](DType dtype) {
    const Tensor x = tensor({-1e30, -1e4, 1e4, 1e30, kNaN}, {}, dtype);
    for (const char* type : {"ELU",         "GELU",       R"(GELU","approximate":"tanh)",
                             "HardShrink",  "HardTanh",   "LeakyReLU",
                             "LogSigmoid",  "ReLU",       "ReLU6",
                             "RReLU",       "Sigmoid",    "SiLU",
                             "SoftPlus",    "SoftShrink", "SoftSign",
                             "Tanh",        "TanhShrink", "Threshold",
                             "Hardsigmoid", "Hardswish",  "Mish",
                             "SELU"}) {
      INFO(std::string(type));
      const ModulePtr layer = build(R"({"type":")" + std::string(type) + "\"}");
      const Tensor gradient = bothPasses(*layer, x);
      CHECK_EQUAL(layer->output().tensor() * 0, x * 0);
      CHECK(sum(gradient.narrow(0, 0, 4) * 0).item() == 0);
    }
  });
}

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

TEST_CASE("average pooling counts the padding, but not what hangs beyond it") {
  const Tensor x = tensor({1, 2, 3, 4}, {1, 1, 4});
  CHECK_CLOSE(SpatialAveragePooling(3, 1, 2, 1, 1).ceil().forward(x), tensor({1, 3, 2}, {1, 1, 3}));
  CHECK_CLOSE(SpatialAveragePooling(3, 1, 2, 1, 1).setCountExcludePad().forward(x), tensor({1.5, 3}, {1, 1, 2}));
  CHECK_EQUAL(SpatialZeroPadding(1, -2, 0, 0).forward(x), tensor({0, 1, 2}, {1, 1, 3}));
  CHECK_ERROR(SpatialReflectionPadding(1).forward(x), "smaller than the image");
  CHECK_ERROR(SpatialZeroPadding(-1).forward(x), "leaves nothing");
  CHECK_ERROR(SpatialUpSamplingNearest(1LL << 40).forward(x), "limit");
  CHECK_ERROR(SpatialConvolution(4, 6, 1, 1, 1, 1, 0, 0, 4), "groups");
}

TEST_CASE("spatial dropout drops whole planes, and scales in evaluation") {
  const Tensor x = ones({4, 8, 2, 3}, DType::Float64, device());
  const Tensor planes = mean(SpatialDropout().forward(x), {2, 3});
  CHECK_EQUAL(planes, sign(planes));
  CHECK_EQUAL(stack({min(planes), max(planes)}), tensor({0, 1}));
  CHECK_EQUAL(VolumetricDropout(0.25).predict(x), x * 0.75);
}

TEST_CASE("sample normalisation takes a number or a shape, and an empty batch") {
  CHECK(LayerNorm(4).size == LayerNorm({4}).size);
  Sequential net = ready(Sequential{LayerNorm({2, 3}), RMSNorm(3), GroupNorm(1, 2)});
  CHECK(bothPasses(net, random({0, 2, 3})).sizes() == Shape{0, 2, 3});
  CHECK_ERROR(net.forward(random({1, 3, 3})), "(2, 3)", "(1, 3, 3)");
  CHECK_ERROR(GroupNorm(3, 4), "divide");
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

TEST_CASE("padding, indexing and one-hot coding put elements in their places") {
  const Tensor x = tensor({1, 2, 3});
  const Tensor indices = tensor({2, 0}, {}, DType::Int64);
  CHECK_EQUAL(Padding(0, -2).forward(x), tensor({0, 0, 1, 2, 3}));
  CHECK_EQUAL(Padding(0, 1, 0, 9, 1).forward(x), tensor({1, 2, 9, 3}));
  CHECK_EQUAL(Index(0).forward(Table{x, indices}), tensor({3, 1}));
  CHECK_EQUAL(ready(OneHot(3)).forward(indices), tensor({0, 0, 1, 1, 0, 0}, {2, 3}));
  CHECK_CLOSE(Normalize(kInfinity, 0).forward(-x), -x / 3);
}

TEST_CASE("GradientReversal and L1Penalty change only the gradient") {
  const Tensor x = tensor({-2, 0, 4});
  GradientReversal reversal(0.5);
  CHECK_EQUAL(bothPasses(reversal, x), tensor({-0.5, -0.5, -0.5}));
  L1Penalty penalty(1.5, true);
  CHECK_EQUAL(bothPasses(penalty, x), tensor({0.5, 1, 1.5}));
  CHECK_EQUAL(penalty.output(), x);
  CHECK(penalty.loss() == 3);
}

TEST_CASE("the element-wise table layers name shapes that do not broadcast") {
  const Table input{random({2, 3}), random({2})};
  for (const char* type : {"CAddTable", "CSubTable", "CMulTable", "CDivTable", "CMaxTable", "CMinTable"})
    CHECK_ERROR(build(R"({"type":")" + std::string(type) + "\"}")->forward(input), "broadcast", "{(2, 3), (2)}");
}

TEST_CASE("circular padding may go round more than once, and crops first") {
  const Tensor x = tensor({1, 2, 3}, {3, 1});
  CHECK_EQUAL(TemporalCircularPadding(4, 1).forward(x), tensor({3, 1, 2, 3, 1, 2, 3, 1}, {8, 1}));
  CHECK_EQUAL(TemporalCircularPadding(-1, 3).forward(x), tensor({2, 3, 2, 3, 2}, {5, 1}));
  CHECK_ERROR(TemporalCircularPadding(-3, 2).forward(x), "leaves nothing");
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
