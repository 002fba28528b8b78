// A recurrent network reads each image row by row, and names its class after the last row.
#include "support/digits.h"

#include <wick/nn.h>

#include <iostream>

using namespace wick;

namespace {

void train(int64_t stateSize, examples::Digits& digits, examples::Run& run) {
  run.setUp("sequence");
  digits.load(run.device);

  nn::Sequential net;
  net.add(nn::Select(1, 0))                         // (batch, rows, width)
      .add(nn::Transpose({0, 1}))                   // (rows, batch, width): the rows are the time steps
      .add(nn::SeqLLTM(digits.width(), stateSize))  // (rows, batch, state)
      .add(nn::Select(0, -1))                       // (batch, state), after the last row
      .add(nn::Linear(stateSize, digits.classes()));
  net.setNeedsGradInput(false);
  net.to(run.device);
  std::cout << nn::summary(net, {run.batchSize, 1, digits.height(), digits.width()});

  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  data::Loader loader(digits.train, {.batchSize = run.batchSize, .shuffle = true});
  run.start(net, adam, loader);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    net.backward(x, criterion.backward(scores, y));
    optim::clipGradNormOnDevice(net, 1);  // a recurrent network's gradient now and then explodes
    adam.step();
    return criterion.loss(scores, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    run.endEpoch();
  }
  run.saveResults(net);
  digits.report(net, run);
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains an LLTM to classify images that it reads row by row.");
  int64_t stateSize = 128;
  flags.add("--state-size", stateSize, "Of the LLTM");
  examples::Digits digits(flags);
  examples::Run run(flags, /*epochs*/ 8, /*batch size*/ 64, /*learning rate*/ 0.003);
  return flags.run(argc, argv, [&] { train(stateSize, digits, run); });
}
