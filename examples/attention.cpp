// A classifier that learns where to look: a Graph of SeqLLTM, CMul and MatMul, with a layer of its own that takes a
// table. Each sentence is random letters with one mark among them, and its class is the letter after the mark.
#include "support/run.h"

#include <wick/kernels.h>
#include <wick/nn.h>
#include <wick/nn/jacobian.h>

#include <iostream>

using namespace wick;

namespace {

constexpr std::string_view kAlphabet = "_>abcdefgh";
constexpr int64_t kPadding = 0, kMark = 1, kFirstLetter = 2;
constexpr int64_t kLetters = std::ssize(kAlphabet) - kFirstLetter;
constexpr int64_t kLongest = 16;

/// Table{scores, words}, both (batch, time), gives the softmax of the scores over the words that are not padding.
struct MaskedSoftMax : nn::Layer<MaskedSoftMax> {
  void declare(nn::Fields& f) { f.scratch("weights", weights); }

  nn::Value updateOutput(const nn::Value& input) override {
    // wick puts the layer's path in front of the message.
    if (input.size() != 2 || input[0].sizes() != input[1].sizes())
      throw Error("the input must be Table{scores, words} of one shape, but it is " + nn::shapeOf(input));
    const Tensor& scores = input[0].tensor();
    weights = softmax(scores - 1e9 * (input[1].tensor() == kPadding).to(scores.dtype()));
    return weights;
  }

  // A table's gradient is a table. Integers have none, so theirs is undefined.
  nn::Value updateGradInput(const nn::Value& /*input*/, const nn::Value& gradOutput) override {
    return nn::Table{kernels::softmaxBackward(gradOutput, weights), Tensor()};
  }

  Tensor weights;
};

/// Words (batch, time) give scores (batch, letters).
nn::Graph classifier(int64_t size) {
  nn::Sequential reader{nn::Transpose({0, 1}),  // recurrent layers take (time, batch)
                        nn::LookupTable(std::ssize(kAlphabet), size), nn::SeqLLTM(size, size), nn::Transpose({0, 1})};
  nn::Graph net;
  const auto words = net.input();
  const auto states = net.add(std::move(reader), words);                             // (batch, time, size)
  const auto scores = net.add(nn::Sequential{nn::CMul(size), nn::Sum(-1)}, states);  // CMul's weight is the query
  const auto weights = net.add(MaskedSoftMax(), {scores, words});                    // (batch, time)
  const auto rows = net.add(nn::Unsqueeze(1), weights);                              // (batch, 1, time)
  const auto mixture = net.add(nn::MatMul(), {rows, states});                        // (batch, 1, size)
  net.add(nn::Sequential{nn::Flatten(), nn::Linear(size, kLetters)}, mixture);
  return net;
}

data::Samples sentences(int64_t count, Device device) {
  const auto below = [](int64_t limit) { return static_cast<int64_t>(randint(0, limit, {}).item()); };
  const Tensor words = randint(kFirstLetter, kFirstLetter + kLetters, {count, kLongest});
  const Tensor labels = empty({count}, DType::Int64);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t length = kLongest - below(kLongest / 2);
    const int64_t mark = below(length - 1);
    words[i].narrow(0, length, kLongest - length).fill(kPadding);
    words[i][mark].fill(kMark);
    labels[i].copy(words[i][mark + 1] - kFirstLetter);
  }
  return {words.to(device), labels.to(device)};
}

/// Prints some sentences, and under each word its weight in tenths.
void showAttention(nn::Module& net, const Tensor& words) {
  net.forward(words);  // unlike predict, it keeps each layer's output
  const Tensor weights = net.findModules<MaskedSoftMax>()[0]->output();
  for (int64_t i = 0; i < words.size(0); ++i) {
    std::string letters, tenths;
    for (int64_t t = 0; t < kLongest; ++t) {
      letters += kAlphabet[static_cast<size_t>(words.at({i, t}))];
      tenths += " 1234567899"[static_cast<size_t>(10 * weights.at({i, t}))];
    }
    std::cout << letters << '\n' << tenths << '\n';
  }
}

void train(int64_t samples, examples::Run& run) {
  run.setUp("attention");
  nn::registerModule<MaskedSoftMax>("MaskedSoftMax");
  const data::Samples heldOut = sentences(500, run.device);

  // The checker takes a whole network too. A small one is enough.
  const nn::JacobianReport report = nn::checkJacobian(classifier(2), sentences(2, Device::cpu()).input);
  std::cout << "The Jacobian check " << report << '\n';
  if (!report.passed()) throw Error("the layer is wrong");

  nn::Graph net = classifier(16);
  net.to(run.device);
  std::cout << nn::summary(net, {run.batchSize, kLongest});

  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  data::Loader loader(sentences(samples, run.device), {.batchSize = run.batchSize, .shuffle = true});
  run.start(net, adam, loader);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    net.backward(x, criterion.backward(scores, y));
    adam.step();
    return criterion.loss(scores, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    const double accuracy = mean(argmax(net.predict(heldOut.input), 1) == heldOut.target).item();
    run.endEpoch("held-out accuracy " + examples::fixed(100 * accuracy, 1) + "%");
  }
  run.saveResults(net);
  showAttention(net, heldOut.input.tensor().narrow(0, 0, 4));
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a classifier with attention to find the letter after a mark.");
  int64_t samples = 4096;
  flags.add("--samples", samples, "Sentences to learn from");
  examples::Run run(flags, /*epochs*/ 4, /*batch size*/ 32, /*learning rate*/ 0.02);
  return flags.run(argc, argv, [&] { train(samples, run); });
}
