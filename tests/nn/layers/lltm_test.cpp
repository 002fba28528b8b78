#include "support/networks.h"

using namespace test;
using namespace wick::nn;

TEST_SUITE_BEGIN("nn");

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

TEST_SUITE_END();
