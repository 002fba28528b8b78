// What is special about attention. tests/data/cases/attention.py has PyTorch's values for it.
#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

namespace {

Sequential smallLanguageModel() {
  return ready(Sequential{
      LearnedPositions(32, 8), SinusoidalPositions(),
      TransformerEncoderLayer(8, 4, 5, {.dropout = 0, .causal = true, .nKeyHeads = 2, .rotaryBase = 100}),
      TransformerEncoderLayer(8, 2, 5, {.dropout = 0, .normFirst = true, .causal = true, .separate = true})});
}

/// The most memory that `work` holds at once, or somewhat more.
double bytesFor(const std::function<void()>& work) {
  emptyCache();
  const size_t before = memoryUse().liveBytes;
  work();
  return static_cast<double>(memoryUse().liveBytes + memoryUse().cachedBytes - before);
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a query that sees no key attends to zeros") {
  MultiheadAttention attention = ready(MultiheadAttention(4, 2));
  const Table input{random({2, 3, 4}), tensor({1, 1, 1, 0, 1, 0}, {2, 3}, DType::UInt8)};
  const Tensor y = attention.forward(input);
  CHECK_EQUAL(y[0], zeros({3, 4}));
  CHECK_EQUAL(attention.backward(input, onesLike(y))[0].tensor()[0], zeros({3, 4}));
  CHECK_EQUAL(attention.attentionWeights()[1].select(2, 1), zeros({2, 3}));
  CHECK_ERROR(attention.forward(Table{input[0], input[0]}), "padding mask must be integers of shape (2, 3)");
  CHECK_ERROR(MultiheadAttention(4, 3), "nHeads must divide size");
}

TEST_CASE("a mask of -1e9 on a whole row leaves weights that sum to 1 in the backward pass") {
  MultiheadAttention attention(4, 1, {.separate = true});
  attention.to(device());
  const Table input{random({1, 5, 4}, DType::Float32), full({1, 1, 5, 5}, -1e9, DType::Float32, device())};
  const Tensor dy = onesLike(attention.forward(input));
  attention.backward(input, dy);
  // The gradient of the values' bias is that of the attended sequence, times each row's sum of weights.
  CHECK_CLOSE(attention.gradInProjBias.narrow(0, 8, 4), sum(matmul(dy, attention.out_proj.weight), {0, 1}));
}

TEST_CASE("causal attention aligns a short query with the first key") {
  MultiheadAttention attention = ready(MultiheadAttention(4, 2, {.causal = true}));
  CHECK(!attention.attentionWeights().defined());
  const Tensor keys = random({1, 3, 4});
  attention.forward(Table{random({1, 1, 4}), keys, keys});
  CHECK_EQUAL(attention.attentionWeights()[0][1][0], tensor({1, 0, 0}));
}

TEST_CASE("attention says what is wrong with its options or its masks") {
  CHECK_ERROR(MultiheadAttention(8, 4, {.nKeyHeads = 3}), "nKeyHeads must divide nHeads");
  CHECK_ERROR(MultiheadAttention(6, 2, {.rotaryBase = 100}), "an even size / nHeads");
  CHECK_ERROR(TransformerDecoderLayer(4, 2, 3, {.activation = "elu"}), "TransformerDecoderLayer: activation must be");
  MultiheadAttention attention = ready(MultiheadAttention(4, 2));
  const Tensor x = random({3, 3, 4});
  const Tensor lengths = tensor({1, 2, 3}, {}, DType::Int64);
  CHECK_ERROR(attention.forward(Table{x, random({3, 3})}), "needs rank 4, such as (1, 1, time, keys)");
  CHECK_ERROR(attention.forward(Table{x, random({1, 3, 3, 3})}), "(1, 3, 3, 3) must broadcast to", "(3, 2, 3, 3)");
  CHECK_ERROR(attention.forward(Table{x, random({1, 1, 3, 3}, DType::Float32)}), "different dtypes");
  CHECK_ERROR(attention.forward(Table{x, Table{lengths, lengths}}), "one padding mask and one general mask");
  CHECK_ERROR(sum(attention.forward(Table{x, lengths + 1})).item(), "4", "out of range");
  CHECK_ERROR(ready(MultiheadAttention(4, 2, {.keySize = 5})).forward(x), "with the sizes (4, 5, 4)");
  CHECK_ERROR(ready(TransformerDecoderLayer(4, 2, 3)).forward(x), "must be Table{x, memory}");
  CHECK_ERROR(ready(LearnedPositions(2, 4)).forward(x), "it has 2 positions", "needs 3");
  CHECK(attention.label() == "MultiheadAttention(size=4, nHeads=2, dropout=0, causal=false)");
  CHECK(MultiheadAttention(4, 2, {.bias = false}).label().ends_with("causal=false, bias=false)"));
}

TEST_CASE("a network that remembers gives, piece by piece, what it gives for the whole sequence") {
  Sequential net = smallLanguageModel();
  const Tensor x = random({2, 24, 8});
  const Tensor whole = net.predict(x);
  rememberAll(net);
  for (int round = 0; round < 2; ++round) {
    int64_t done = 0;
    for (const int64_t count : {3, 1, 1, 0, 6, 1, 1, 9, 2}) {
      const Tensor piece = x.narrow(1, done, count);
      CHECK_CLOSE(round == 0 ? net.predict(piece) : net.forward(piece), whole.narrow(1, done, count));
      done += count;
    }
    round == 0 ? forgetAll(net) : rememberAll(net, false);
  }
  CHECK_CLOSE(net.predict(x), whole);
  CHECK_CLOSE(net.predict(x), whole);
}

TEST_CASE("remembered keys keep their padding, and belong to one module") {
  MultiheadAttention attention = ready(MultiheadAttention(4, 2, {.causal = true, .rotaryBase = 10}));
  const Tensor x = random({2, 6, 4});
  const auto step = [&](int64_t t) { return x.narrow(1, t, 1); };
  const Tensor alone = attention.predict(x.narrow(0, 1, 1).narrow(1, 2, 4));
  const Tensor whole = attention.predict(x);

  attention.remember().predict(Table{x.narrow(1, 0, 3), tensor({0, 0, 0, 1, 1, 0}, {2, 3}, DType::UInt8)});
  attention.predict(step(3));
  const Value state = attention.state();
  MultiheadAttention copy = attention;
  const ModulePtr clone = attention.clone();
  CHECK_ERROR(attention.predict(random({3, 1, 4})), "batch of 2", "forget()");
  CHECK_ERROR(attention.predict(Table{step(4), random({1, 1, 1, 2})}), "must broadcast");
  attention.predict(step(4));
  copy.predict(step(0));
  const Tensor last = attention.predict(step(5));
  CHECK_CLOSE(last[0][0], whole[0][5]);
  CHECK_CLOSE(last[1][0], alone[0][3]);

  attention.setState(state);
  CHECK_CLOSE(attention.predict(x.narrow(1, 4, 2)).tensor().narrow(1, 1, 1), last);
  CHECK_CLOSE(clone->predict(x.narrow(1, 4, 2)).tensor().narrow(1, 1, 1), last);
  CHECK_ERROR(attention.setState(Table{x, x}), "keys and values (batch, 2, steps, 2)");
  CHECK_ERROR(attention.predict(Table{step(0), x, x}), "must have its queries as its keys");
  attention.clearState();
  CHECK(!attention.state().defined());
}

TEST_CASE("gradients stop at remembered keys, and reach the new steps as they would without") {
  Sequential net =
      ready(Sequential{LearnedPositions(16, 4), MultiheadAttention(4, 2, {.causal = true, .rotaryBase = 10})});
  const Tensor x = random({2, 9, 4});
  const Tensor dy = random({2, 9, 4});
  net.forward(x);
  const Tensor expected = net.backward(x, dy).tensor().narrow(1, 3, 6);
  const Tensor ofPositions = net.get<LearnedPositions>(0).gradWeight;
  const Tensor expectedOfPositions = ofPositions.clone();
  expectedOfPositions.narrow(0, 0, 3).zero();

  rememberAll(net);
  net.zeroGradParameters();
  net.predict(x.narrow(1, 0, 3));
  const Tensor rest = x.narrow(1, 3, 6);
  net.forward(rest);
  net.predict(x.narrow(1, 0, 1));
  CHECK_CLOSE(net.backward(rest, dy.narrow(1, 3, 6)), expected);
  CHECK_CLOSE(ofPositions, expectedOfPositions);
}

TEST_CASE("a checkpoint holds remembered keys and positions") {
  Sequential net = smallLanguageModel();
  rememberAll(net);
  const Tensor x = random({2, 5, 8});
  net.predict(x);
  const TemporaryFolder folder;
  Checkpoint(net).save(folder / "checkpoint.safetensors");
  const ModulePtr other = build(describe(net));
  other->to(DType::Float64);
  other->to(device());
  Checkpoint(*other).load(folder / "checkpoint.safetensors");
  CHECK_CLOSE(other->predict(x), net.predict(x));
}

TEST_CASE("a decoder that remembers projects its memory once, and again when it gets another") {
  TransformerDecoderLayer decoder = ready(TransformerDecoderLayer(4, 2, 3));
  const Tensor x = random({2, 3, 4});
  const Tensor memory = random({2, 5, 4});
  const Tensor other = random({2, 4, 4});
  const Tensor whole = decoder.predict(Table{x, memory});
  const Tensor withOther = decoder.predict(Table{x, other});
  rememberAll(decoder);
  const auto step = [&](int64_t t, const Tensor& from) { return decoder.predict(Table{x.narrow(1, t, 1), from}); };
  CHECK_CLOSE(step(0, memory), whole.narrow(1, 0, 1));
  memory.zero();  // which it would notice if it read the memory again
  CHECK_CLOSE(step(1, memory), whole.narrow(1, 1, 1));
  CHECK_CLOSE(step(2, other), withOther.narrow(1, 2, 1));
}

TEST_CASE("attention's memory at ten times the length is at most eleven times as large") {
  if (!device().isCpu()) return;
  const auto bytesAt = [](int64_t time) {
    TransformerEncoderLayer layer(8, 1, 8, {.causal = true});
    const Table input{randn({1, time, 8}), full({1}, static_cast<double>(time - 1), DType::Int64)};
    return bytesFor([&] { layer.backward(input, layer.forward(input)); });
  };
  CHECK(bytesAt(1280) <= 11 * bytesAt(128));
  // The matrix of weights does not pass this check.
  const auto weightsAt = [](int64_t time) {
    MultiheadAttention layer(8, 1);
    layer.forward(randn({1, time, 8}));
    return bytesFor([&] { layer.attentionWeights(); });
  };
  CHECK(weightsAt(320) > 11 * weightsAt(32));
}
