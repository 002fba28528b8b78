// What is special about each layer. catalogue_test.cpp has what they have in common.
#include "support/networks.h"

#include <wick/kernels.h>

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

TEST_CASE("CMul pairs by the first rule that fits") {
  CMul layer = ready(CMul(2, 1));
  layer.weight.copy(tensor({2, 3}, {2, 1}));
  const auto onOnes = [&](const Shape& sizes) { return layer.forward(ones(sizes, DType::Float64, device())); };
  CHECK_EQUAL(onOnes({2, 2}), tensor({2, 3, 2, 3}, {2, 2}));
  CHECK_EQUAL(onOnes({2, 3}), tensor({2, 2, 2, 3, 3, 3}, {2, 3}));
  CHECK_EQUAL(onOnes({2}), tensor({2, 3}));
  CHECK_ERROR(onOnes({3, 3}), "(2, 1)", "(3, 3)");
}

TEST_CASE("the fused LLTM step returns the terms of its equations") {
  const Tensor x = random({3, 2});
  const Tensor h = random({3, 4});
  const Tensor c = random({3, 4});
  const Tensor weights = random({12, 6});
  const Tensor bias = random({12});
  const LLTMStep step = lltmForward(x, weights, bias, h, c);
  const Tensor z = matmul(cat({h, x}, 1), weights.t()) + bias;
  CHECK_CLOSE(step.gateInputs, z);
  CHECK_CLOSE(step.newCell, c + elu(z.narrow(1, 8, 4)) * sigmoid(z.narrow(1, 0, 4)));
  CHECK_CLOSE(step.newH, tanh(step.newCell) * sigmoid(z.narrow(1, 4, 4)));
  CHECK_ERROR(lltmForward(x, weights, bias, h, x), "c must have the shape (3, 4)", "(3, 2)");
}

TEST_CASE("the LLTM's ELU has slope 1 at 0, and a finite slope everywhere") {
  forEachSetting([](DType dtype) {
    const Tensor zero = zeros({1, 1}, dtype, device());
    const auto slopeAt = [&](double zg) {
      const Tensor weights = zeros({3, 2}, dtype, device());
      return lltmBackward(zero, zero + 1, lltmForward(zero, weights, tensor({50, 0, zg}, {}, dtype), zero, zero),
                          weights)
          .gradBias;
    };
    CHECK_CLOSE(slopeAt(0), tensor({0, 0, 1}));
    CHECK_CLOSE(slopeAt(1000), tensor({0, 0, 1}));
    CHECK_CLOSE(slopeAt(-1e30), tensor({0, 0, 0}));
  });
}

TEST_CASE("SeqLLTM is the cell unrolled, and remembers its state when told to") {
  SeqLLTM sequence = ready(SeqLLTM(3, 20));
  LLTM cell(3, 20);
  cell.share(sequence);
  const Tensor x = random({4, 2, 3});
  const Tensor whole = sequence.forward(x);
  Value state = Table{zerosLike(whole[0]), zerosLike(whole[0])};
  for (int64_t t = 0; t < 4; ++t) {
    state = cell.forward(Table{x[t], state[0], state[1]});
    CHECK_CLOSE(state[0], whole[t]);
  }

  sequence.remember().forward(x.narrow(0, 0, 3));
  const Value middle = sequence.state();
  CHECK_CLOSE(sequence.predict(x.narrow(0, 3, 1)), whole.narrow(0, 3, 1));
  CHECK_CLOSE(sequence.state()[1], state[1]);
  CHECK_ERROR(sequence.forward(random({1, 5, 3})), "forget()", "batch of 2", "(1, 5, 3)");
  sequence.setState(middle);
  CHECK_CLOSE(sequence.forward(x.narrow(0, 3, 1)), whole.narrow(0, 3, 1));
  sequence.clearState();
  CHECK_CLOSE(sequence.forward(x), whole);
  CHECK_ERROR(sequence.setState(x), "the sizes (20, 20)");
}

TEST_CASE("batch normalisation is accurate far from 0, and refuses one value in a plane") {
  SpatialBatchNormalization layer(3);
  layer.weight.fill(1);
  layer.to(device());
  const Tensor x = random({16, 3, 9, 9}, DType::Float32) + 1e4;
  const Tensor centred = x.to(DType::Float64) - mean(x.to(DType::Float64), {0, 2, 3}, true);
  // Float32 holds the mean of such data to within 0.001.
  CHECK_CLOSE(layer.forward(x), centred / sqrt(mean(centred * centred, {0, 2, 3}, true) + 1e-5), 1e-3);
  CHECK_ERROR(layer.forward(random({1, 3, 1, 1}, DType::Float32)), "more than one value");
  CHECK(layer.predict(random({1, 3, 1, 1}, DType::Float32)).sizes() == Shape{1, 3, 1, 1});
}

TEST_CASE("dropout zeroes a share p and keeps the mean") {
  const Tensor y = Dropout(0.25).forward(ones({20000}, DType::Float64, device()));
  CHECK_CLOSE(stack({mean(y == 0).to(DType::Float64), mean(y)}), tensor({0.25, 1}), 0.015);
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

TEST_CASE("a wrong label or target is named, and the criterion still works") {
  CrossEntropyCriterion criterion;
  const Tensor scores = zeros({2, 4}, DType::Float64, device());
  const Tensor bad = tensor({1, 4}, {}, DType::Int64);
  CHECK_ERROR(criterion.forward(scores, bad), "CrossEntropyCriterion", "label 4", "position 1", "4 classes");
  CHECK_ERROR(criterion.backward(scores, bad - 2), "label -1");
  CHECK_ERROR(criterion.forward(scores, tensor({1, 2})), "integers", "Float64");
  CHECK_ERROR(criterion.forward(scores, bad.view({2, 1})), "(2, 4)", "(2, 1)");
  CHECK_ERROR(ClassNLLCriterion(ones({3})).forward(scores, bad - 1), "4 classes", "(3)");
  CHECK_ERROR(MSECriterion().forward(random({2, 1}), random({2})), "MSECriterion", "(2, 1)", "(2)");
  CHECK(criterion.forward(scores, (bad - 1).to(DType::UInt8)) == doctest::Approx(std::log(4)));
}
