// A padded batch must give each sample what it gets alone.
#include "support/networks.h"

#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

const std::vector<double> kLengths{4, 1, 3, 2};  // as many samples as steps, so that a shape proves nothing

Tensor lengthsOfBatch() { return tensor(kLengths, {}, DType::Int64); }

/// For a network from (time, batch, ...) to (batch, size).
void checkLikeAlone(Module& net, const Tensor& x) {
  INFO(net);
  const Table padded{x, lengthsOfBatch()};
  const Tensor y = net.forward(padded);
  const Tensor dy = random(y.sizes());
  CHECK_CLOSE(net.predict(padded), y);
  net.backward(padded, dy);
  const Tensor together = net.getParameters().second.clone();
  net.zeroGradParameters();
  for (int64_t i = 0; i < 4; ++i) {
    const Tensor alone = x.narrow(0, 0, static_cast<int64_t>(kLengths[i])).narrow(1, i, 1);
    CHECK_CLOSE(net.forward(alone), y.narrow(0, i, 1));
    net.backward(alone, dy.narrow(0, i, 1));
  }
  CHECK_CLOSE(net.getParameters().second, together);
}

Bidirectional bothWays() { return Bidirectional{SeqGRU(3, 2), SeqLLTM(3, 1)}; }

/// Takes Table{x, bias} as attention takes a mask that is added, and gives tanh(x + bias).
struct Biased : Layer<Biased> {
  InputForm inputForm() const override { return {.side = InputForm::Side::Mask}; }
  Value updateOutput(const Value& input) override { return tanh(input[0].tensor() + input[1].tensor()); }
  Value updateGradInput(const Value& input, const Value& dy) override {
    const Tensor gradient = dy.tensor() * (1 - pow(updateOutput(input), 2));
    return Table{gradient, gradient};
  }
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("lengths reach every later sequence layer, through any container") {
  Graph graph;
  const auto input = graph.input();
  graph.add(CAddTable(), {graph.add(bothWays(), graph.add(Tanh(), input)), input});
  const std::vector<Sequential> middles{
      Sequential{Linear(3, 3), Bottle(Scale(3))},
      Sequential{Sequential{Linear(3, 3), bothWays()}},
      Sequential{Residual{LayerNorm(3), bothWays()}},
      Sequential{ConcatTable{bothWays(), Identity()}, ParallelTable{Tanh(), bothWays()}, CAddTable()},
      Sequential{ConcatTable{Tanh(), Identity()}, MapTable(bothWays()), JoinTable(2), Linear(6, 3)},
      Sequential{Concat(2).add(bothWays()).add(Sequencer(GRU(3, 1))), Linear(4, 3)},
      Sequential{WeightNorm(SeqLLTM(3, 3)), Bidirectional{SeqGRU(3, 1), Sequential{Linear(3, 2), SeqLSTM(2, 2)}}},
      Sequential{graph.clone()}};
  for (const Sequential& middle : middles) {
    Sequential net = ready(Sequential{Sequential{SeqLSTM(3, 3)}, middle.clone(), LastStep()});
    checkLikeAlone(net, random({4, 4, 3}));
  }
}

TEST_CASE("lengths are led around the layers before the first sequence layer") {
  Sequential net = ready(Sequential{LookupTable(5, 3), Dropout(0), Linear(3, 3), bothWays(), LastStep()});
  checkLikeAlone(net, randint(0, 5, {4, 4}).to(device()));
  Sequential residual = ready(Sequential{Residual{bothWays()}, LastStep()});
  checkLikeAlone(residual, random({4, 4, 3}));
  CHECK_ERROR(smallNet().forward(Table{random({4, 4, 3}), lengthsOfBatch()}), "Linear", "expected a tensor");
}

TEST_CASE("lengths stop where the time axis changes, and stay with their own sequence") {
  const Tensor x = random({4, 4, 3}), other = random({4, 4, 3});
  const Table padded{x, lengthsOfBatch()};
  const auto first = std::make_shared<SeqGRU>(ready(SeqGRU(3, 3)));
  const auto second = std::make_shared<SeqGRU>(ready(SeqGRU(3, 3)));
  const Tensor y = first->predict(padded);
  CHECK_CLOSE(Sequential(first, Transpose({0, 1}), second).predict(padded), second->predict(y.transpose(0, 1)));
  CHECK_CLOSE(Sequential(first, Narrow(0, 0, 2), second).predict(padded), second->predict(y.narrow(0, 0, 2)));
  const Table both{padded, other};
  CHECK_CLOSE(Sequential(ParallelTable{first, Identity()}, SelectTable(1), second).predict(both),
              second->predict(other));
  CHECK_CLOSE(
      Sequential(ConcatTable{Sequential{SelectTable(0), first}, SelectTable(1)}, SelectTable(1), second).predict(both),
      second->predict(other));
}

TEST_CASE("a padding mask reaches every later attention layer") {
  Sequential net =
      ready(Sequential{TransformerEncoderLayer(4, 2, 5, 0), Residual{LayerNorm(4), MultiheadAttention(4, 2)},
                       Sequential{TransformerEncoderLayer(4, 1, 5, 0)}});
  const Tensor x = random({4, 4, 4});
  const Tensor y = net.predict(Table{x, arange(4, DType::Int64, device()) >= lengthsOfBatch().unsqueeze(1)});
  for (int64_t i = 0; i < 4; ++i) {
    const auto length = static_cast<int64_t>(kLengths[i]);
    CHECK_CLOSE(y.narrow(0, i, 1).narrow(1, 0, length), net.predict(x.narrow(0, i, 1).narrow(1, 0, length)));
  }
}

TEST_CASE("a side input that has a gradient gets that of every layer") {
  Sequential net = ready(Sequential{Biased(), Linear(2, 2), Residual{Biased()}, Biased()});
  const JacobianReport report = checkJacobian(net, Table{random({2, 3, 2}), random({2, 3, 2})});
  CHECK_MESSAGE(report.passed(), report);
}

TEST_SUITE_END();
