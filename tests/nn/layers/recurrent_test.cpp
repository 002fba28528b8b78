// What is special about the recurrent layers. tests/data/cases/recurrent.py has PyTorch's values for them.
#include "support/networks.h"

#include <wick/nn/all.h>
#include <wick/nn/jacobian.h>

using namespace test;
using namespace wick::nn;

namespace {

/// A user's cell: h' = tanh(x + h).
struct Elman : Layer<Elman> {
  void declare(Fields& f) { f.scratch("h", h); }
  Value updateOutput(const Value& input) override { return h = tanh(input[0].tensor() + input[1].tensor()); }
  Value updateGradInput(const Value& /*input*/, const Value& dy) override {
    const Tensor gradient = dy.tensor() * (1 - h * h);
    return Table{gradient, gradient};
  }

  Tensor h;
};

/// The same, but it does not declare what it keeps.
struct Forgetful : Layer<Forgetful, Elman> {
  void declare(Fields& /*f*/) {}
};

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("Sequencer unrolls a user's cell, and the checker sees scratch that is not declared") {
  const Tensor x = random({3, 2, 4});
  Sequencer sequence(Elman(), {4});
  CHECK_CLOSE(sequence.forward(x).tensor()[2], tanh(x[2] + tanh(x[1] + tanh(x[0]))));
  const JacobianReport report = checkJacobian(sequence, x, {.batchDim = 1});
  CHECK_MESSAGE(report.passed(), report);
  CHECK(!checkJacobian(Sequencer(Forgetful(), {4}), x, {.batchDim = 1}).passed());
  const JacobianReport alone = checkJacobian(Forgetful(), Table{x[0], x[1]});
  CHECK(alone.passed());
  CHECK(std::any_of(alone.notes.begin(), alone.notes.end(),
                    [](const std::string& note) { return note.starts_with("scratch"); }));
  CHECK_ERROR(Sequencer(Elman()).forward(x), "needs the sizes of the state");
  CHECK_ERROR(Sequencer(SelectTable(0), {5}).forward(x), "must give a state like");
}

TEST_CASE("each sequence of a batch ends at its own length, whatever lies beyond") {
  const auto check = [](auto layer) {
    const Tensor x = random({4, 3, 2});
    x.narrow(0, 2, 2).select(1, 1).fill(kNaN);
    const Table input{x, tensor({4, 2, 0}, {}, DType::Int32)};
    const Tensor y = layer.remember().forward(input);
    CHECK(std::isfinite(sum(layer.backward(input, onesLike(y))[0]).item() + sum(layer.getParameters().second).item()));
    CHECK_EQUAL(LastStep().forward(Table{y, input[1]}), layer.state()[0]);
    CHECK_EQUAL(y.select(1, 2), zeros({4, 3}));
    CHECK_EQUAL(y[2][1], zeros({3}));
    layer.forget();
    const Tensor shorter = x.narrow(1, 1, 1);
    const Tensor first = layer.forward(shorter.narrow(0, 0, 1));
    CHECK_CLOSE(cat({first, layer.forward(shorter.narrow(0, 1, 1))}), y.narrow(1, 1, 1).narrow(0, 0, 2));
    layer.forget();
    CHECK_ERROR(sum(layer.forward(Table{x, tensor({4, 5, 0}, {}, DType::Int64)})).item(), "5", "out of range");
  };
  check(ready(SeqLLTM(2, 3)));
  check(ready(SeqLSTM(2, 3)));
  check(ready(SeqGRU(2, 3)));
  check(ready(SeqRNN(2, 3)));
  check(ready(Sequencer(LSTM(2, 3))));
}

TEST_CASE("the sequence layers are their cells, unrolled, at any size") {
  forEachSetting([](DType dtype) {
    const auto check = [&](auto fast, auto cell) {
      Sequencer slow(std::move(cell));
      for (Module* module : std::initializer_list<Module*>{&fast, &slow}) {
        module->to(dtype);
        module->to(device());
      }
      slow.getParameters().first.copy(fast.getParameters().first);
      const Tensor x =
          scrambled(random({draw(3, 4), draw(0, 1) == 0 ? draw(1, 5) : draw(16, 19), fast.inputSize}, dtype));
      CHECK_CLOSE(bothPasses(fast, x), bothPasses(slow, x));
      CHECK_CLOSE(fast.output(), slow.output());
      CHECK_CLOSE(fast.getParameters().second, slow.getParameters().second);
    };
    const int64_t size = draw(1, 9);
    const int64_t state = numThreads() == 2 && dtype == DType::Float64 ? draw(150, 160) : draw(1, 90);
    check(SeqLLTM(size, state), LLTM(size, state));
    check(SeqLSTM(size, state), LSTM(size, state));
    check(SeqGRU(size, state), GRU(size, state));
    check(SeqRNN(size, state), RNN(size, state));
  });
}

TEST_CASE("several layers go on from the state that they remember, or that they are given") {
  const auto check = [](auto layer) {
    const Tensor x = random({5, 3, 2});
    const Value whole = layer.forward(x);
    const Value start = layer.remember().forward(x.narrow(0, 0, 2));
    CHECK(shapeOf(layer.state()) == shapeOf(start[1]));
    const Tensor rest = x.narrow(0, 2, 3);
    CHECK_CLOSE(cat({start[0], layer.forward(rest)[0]}), whole[0]);
    CHECK_CLOSE(layer.forward(Table{rest, start[1]})[1][0], whole[1][0]);
    layer.setState(start[1]);
    CHECK_CLOSE(layer.forward(Table{rest, Table{}})[1][0], whole[1][0]);
    CHECK_ERROR(layer.forward(random({5, 4, 2})), "batch of 3", "forget()");
    CHECK_ERROR(layer.setState(Table{start[1][0].tensor()[0]}), "the state must be a table of (2, batch, size)");
  };
  check(ready(SeqLLTM(2, 3, {.nLayers = 2, .returnState = true})));
  check(ready(SeqGRU(2, 3, {.nLayers = 2, .returnState = true})));
}

TEST_CASE("a ReLU network that overflows in the padding keeps finite gradients") {
  SeqRNN layer = ready(SeqRNN(1, 1, "relu"));
  layer.getParameters().first.fill(1e200);
  const Table input{zeros({4, 1, 1}, DType::Float64, device()), tensor({1}, {}, DType::Int64)};
  layer.backward(input, onesLike(layer.forward(input)));
  CHECK_EQUAL(layer.getParameters().second, tensor({0, 0, 1, 1}));
}

TEST_CASE("dropout acts between layers, and only in training") {
  SeqGRU one = ready(SeqGRU(2, 3, {.dropout = 0.5}));
  SeqGRU two = ready(SeqGRU(2, 3, {.nLayers = 2, .dropout = 0.5}));
  const Tensor x = random({4, 3, 2});
  CHECK_EQUAL(one.forward(x), one.predict(x));
  CHECK(norm(two.forward(x).tensor() - two.predict(x)).item() > 1e-3);
}

TEST_CASE("a recurrent layer says what is wrong with its options or its first state") {
  CHECK_ERROR(SeqLSTM(2, 3, {.nLayers = 0}), "nLayers must be from 1 to 1024");
  CHECK_ERROR(build(R"({"type":"SeqLLTM","inputSize":1,"stateSize":1,"nLayers":1000000000})"), "nLayers must be");
  CHECK_ERROR(SeqGRU(2, 3, {.dropout = 1}), "dropout must be");
  CHECK_ERROR(SeqRNN(2, 3, "elu"), R"(must be "tanh" or "relu")");
  const Tensor x = random({4, 5, 2});
  SeqLSTM both = ready(SeqLSTM(2, 3, {.bidirectional = true}));
  const Tensor part = random({2, 5, 3});
  CHECK_ERROR(both.forward(Table{x, part}), "as in Table{x, Table{h, c}}");
  CHECK_ERROR(both.forward(Table{x, Table{part}}), "(2, 5, size) with the sizes (3, 3)", "{(2, 5, 3)}");
  CHECK_ERROR(both.forward(Table{x, Table{part, part[0]}}), "(2, 5, size)");
  CHECK_ERROR(both.forward(Table{x, Table{part, part.to(DType::Float32)}}), "the first state is Float32");
  CHECK_ERROR(both.forward(Table{x, Table{part, part}, x}), "the input must be");
  CHECK_ERROR(both.remember().forward(x), "a bidirectional layer cannot remember");
  CHECK(both.label() == "SeqLSTM(2 -> 3, bidirectional)");
}

TEST_CASE("a subclass's own arguments follow the sizes in a description") {
  struct ScaledLSTM : Layer<ScaledLSTM, SeqLSTM> {
    ScaledLSTM(int64_t inputSize, int64_t stateSize, bool /*remember*/ = false, double scale = 1)
        : Layer(inputSize, stateSize), given(scale), scale(scale) {}
    void declare(Fields& f) {
      SeqLSTM::declare(f);
      f.option("scale", scale);
    }
    double given, scale;
  };
  registerModule<ScaledLSTM>("ScaledLSTM");
  CHECK(dynamic_cast<ScaledLSTM&>(*build(describe(ScaledLSTM(2, 3, false, 5)))).given == 5);
}
