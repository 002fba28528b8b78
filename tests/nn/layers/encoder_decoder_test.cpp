// An encoder and a decoder with attention, from stock layers, on batches of sequences of different lengths.
#include "support/networks.h"

#include <wick/nn/all.h>

using namespace test;
using namespace wick::nn;

namespace {

constexpr int64_t kLetters = 4;
constexpr int64_t kEndToken = kLetters;  // it also starts the decoder
constexpr int64_t kLongestWord = 5;
constexpr int64_t kNoLabel = -100;

// Both networks take Table{words, lengths, previous}: the decoder's input is what it should have written so far. They
// give the scores of each next token, (batch, time, tokens).

Graph transformerReverser(int64_t size) {
  const auto embedding = [&] { return Sequential{LookupTable(kLetters + 1, size), SinusoidalPositions(10)}; };
  Graph net;
  const auto words = net.input();
  const auto lengths = net.input();
  const auto previous = net.input();
  const auto memory = net.add(TransformerEncoderLayer(size, 2, size, 0), {net.add(embedding(), words), lengths});
  net.add(Sequential{TransformerDecoderLayer(size, 2, size, 0), TransformerDecoderLayer(size, 2, size, 0),
                     Linear(size, kLetters + 1)},
          {net.add(embedding(), previous), memory, lengths});
  return net;
}

/// Table{x, h, memory, lengths} gives h'. The state chooses what to read from the memory.
Graph attendingCell(int64_t size) {
  Graph cell;
  const auto x = cell.input();
  const auto h = cell.input();
  const auto memory = cell.input();
  const auto lengths = cell.input();
  const auto read = cell.add(MultiheadAttention(size, 1), {cell.add(Unsqueeze(1), h), memory, memory, lengths});
  cell.add(GRU(2 * size, size), {cell.add(JoinTable(1), {x, cell.add(Select(1, 0), read)}), h});
  return cell;
}

Graph recurrentReverser(int64_t size) {
  const auto embedding = [&] { return Sequential{Transpose({0, 1}), LookupTable(kLetters + 1, size)}; };
  Graph net;
  const auto words = net.input();
  const auto lengths = net.input();
  const auto previous = net.input();
  const auto encoded = net.add(SeqGRU(size, size, {.returnState = true}), {net.add(embedding(), words), lengths});
  const auto memory = net.add(Sequential{SelectTable(0), Transpose({0, 1})}, encoded);
  const auto decoded = net.add(Sequencer(attendingCell(size), {size}),
                               {net.add(embedding(), previous), net.add(SelectTable(1), encoded), memory, lengths});
  net.add(Sequential{Transpose({0, 1}), Linear(size, kLetters + 1)}, decoded);
  return net;
}

struct WordBatch {
  /// The padding holds random letters too.
  explicit WordBatch(int64_t count)
      : words(randint(0, kLetters, {count, kLongestWord})),
        lengths(randint(1, kLongestWord + 1, {count})),
        previous(full({count, kLongestWord + 1}, kEndToken, DType::Int64)),
        next(full({count, kLongestWord + 1}, kNoLabel, DType::Int64)) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t length = lengthOf(i);
      for (int64_t t = 0; t < length; ++t) previous[i][t + 1].copy(next[i][t].copy(words[i][length - 1 - t]));
      next[i][length].fill(kEndToken);
    }
  }

  int64_t lengthOf(int64_t i) const { return lengths.data<int64_t>()[i]; }
  Value input() const { return Value(Table{words, lengths, previous}).to(device()); }

  Tensor words, lengths, previous, next;
};

/// The share of new words that it reverses without a mistake, when it reads what it has written itself.
double shareReversed(Module& net) {
  const WordBatch batch(100);
  batch.previous.fill(kEndToken);
  Tensor written;
  for (int64_t t = 0; t <= kLongestWord; ++t) {
    written = argmax(net.predict(batch.input()), 2).to(Device::cpu());
    batch.previous.narrow(1, 1, kLongestWord).copy(written.narrow(1, 0, kLongestWord));
  }
  return mean(sum((written != batch.next) * (batch.next != kNoLabel), 1) == 0).item();
}

void checkLearnsToReverse(Module& net, int64_t steps) {
  net.to(device());
  CHECK(shareReversed(net) < 0.2);
  CrossEntropyCriterion criterion;
  optim::Adam adam(net, {.learningRate = 0.01, .beta2 = 0.95});
  for (int64_t step = 0; step < steps; ++step) {
    adam.setLearningRate(0.02 * std::min(0.5, 1 - static_cast<double>(step) / static_cast<double>(steps)));
    const WordBatch batch(32);
    const Value x = batch.input();
    net.zeroGradParameters();
    net.backward(x, criterion.backward(net.forward(x), batch.next.to(device())));
    optim::clipGradNorm(net, 1);
    adam.step();
  }
  CHECK(shareReversed(net) >= 0.95);
}

void checkPaddingIsHarmless(Graph net) {
  const WordBatch batch(6);
  REQUIRE(min(batch.lengths).item() < max(batch.lengths).item());
  const Value x = batch.input();
  const Tensor y = net.forward(x);
  const Tensor dy = random(y.sizes()) * (batch.next != kNoLabel).unsqueeze(2).to(device());
  const Tensor gradients = net.getParameters().second;
  for (int64_t i = 0; i < y.size(0); ++i) {
    const Tensor own = zerosLike(dy);
    own[i].copy(dy[i]);
    gradients.zero();
    net.forward(x);
    net.backward(x, own);
    const Tensor inBatch = gradients.clone();

    const auto cut = [&](const Tensor& all, int64_t more) {
      return all.narrow(0, i, 1).narrow(1, 0, batch.lengthOf(i) + more);
    };
    const Table alone{cut(x[0], 0), x[1].tensor().narrow(0, i, 1), cut(x[2], 1)};
    gradients.zero();
    CHECK_CLOSE(net.forward(alone), cut(y, 1));
    net.backward(alone, cut(dy, 1));
    CHECK_CLOSE(gradients, inBatch);
  }
}

}  // namespace

TEST_SUITE_BEGIN("nn");

TEST_CASE("a padded batch gives each sample the outputs and gradients that it has alone") {
  manualSeed(1);
  checkPaddingIsHarmless(ready(transformerReverser(4)));
  checkPaddingIsHarmless(ready(recurrentReverser(4)));
}

TEST_SUITE_BEGIN("learning");

TEST_CASE("a transformer learns to reverse words of different lengths") {
  manualSeed(1);
  Graph net = transformerReverser(16);
  checkLearnsToReverse(net, 400);
}

TEST_CASE("a recurrent encoder and a decoder with attention learn to reverse words of different lengths") {
  manualSeed(1);
  Graph net = recurrentReverser(16);
  checkLearnsToReverse(net, 300);
}
