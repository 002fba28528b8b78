// Learns to predict the next character of a text, and then writes some of its own.
//
// The text is cut into one long stream for each sample of a batch, and the streams into windows. The LLTM remembers its
// state from one window to the next, while gradients stop between them: truncated backpropagation through time.
#include "support/run.h"
#include "support/text.h"

#include <wick/nn.h>

#include <iostream>

using namespace wick;

namespace {

struct Settings {
  std::string file;
  int64_t stateSize = 256;
  int64_t window = 32;
  int64_t sampleLength = 400;
  double temperature = 0.7;
};

/// Characters as (time, streams), and the character after each. A batch of these is a window of time.
data::Samples streamsOf(const Tensor& codes, int64_t count) {
  const int64_t length = (codes.size(0) - 1) / count;
  return {codes.narrow(0, 0, count * length).view({count, length}).t().contiguous(),
          codes.narrow(0, 1, count * length).view({count, length}).t().contiguous()};
}

/// Reads `prompt`, and goes on from there by reading its own characters.
std::string sample(nn::Module& net, const Tensor& prompt, const examples::Text& text, const Settings& settings) {
  std::string written;
  Tensor next = prompt.unsqueeze(1);
  for (int64_t i = 0; i < settings.sampleLength; ++i) {
    const Tensor scores = net.predict(next).tensor()[-1];
    next = settings.temperature > 0 ? multinomial(softmax(scores / settings.temperature)) : argmax(scores, 1, true);
    written += text.alphabet[static_cast<size_t>(next.item())];
  }
  return written;
}

void train(const Settings& settings, examples::Run& run) {
  run.setUp("char_rnn");
  const examples::Text text(settings.file);
  const Tensor codes = text.codes.to(run.device);
  const int64_t heldOut = codes.size(0) / 10;
  if (heldOut <= run.batchSize) {
    throw Error(settings.file + " has " + std::to_string(codes.size(0)) + " characters, but this batch size needs " +
                std::to_string(10 * (run.batchSize + 1)));
  }
  const data::Samples training = streamsOf(codes.narrow(0, 0, codes.size(0) - heldOut), run.batchSize);
  const data::Samples validation = streamsOf(codes.narrow(0, codes.size(0) - heldOut, heldOut), run.batchSize);

  const int64_t alphabet = std::ssize(text.alphabet);
  nn::Sequential net{nn::LookupTable(alphabet, 64), nn::SeqLLTM(64, settings.stateSize).remember(),
                     nn::Linear(settings.stateSize, alphabet)};
  net.setNeedsGradInput(false);
  net.to(run.device);
  auto& lltm = net.get<nn::SeqLLTM>(1);
  std::cout << net << "\nTraining on " << training.target.nElement()
            << " characters, with the last tenth of the text held out\n";

  nn::CrossEntropyCriterion criterion;
  optim::Adam adam(net);
  data::Loader loader(training, {.batchSize = settings.window});
  double validationLoss = 0;
  run.keep("validationLoss", validationLoss);
  run.start(net, adam, loader);
  auto step = nn::capture([&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    net.backward(x, criterion.backward(scores, y));
    optim::clipGradNormOnDevice(net, 1);
    adam.step();
    return criterion.loss(scores, y);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader) run.endStep(step(x, y));
    lltm.forget();
    validationLoss = 0;
    for (const auto& [x, y] : data::Loader(validation, {.batchSize = settings.window})) {
      const double share = static_cast<double>(x.size(0)) / static_cast<double>(validation.target.size(0));
      validationLoss += share * criterion.forward(net.predict(x), y);
    }
    lltm.forget();
    run.endEpoch("validation " + examples::fixed(validationLoss, 4));
  }

  run.saveResults(net);
  std::string characters;
  for (const std::string& character : text.alphabet) characters += character;
  run.saveText("-alphabet.txt", characters);
  const Tensor prompt = codes.narrow(0, 0, std::min(settings.window, codes.size(0)));
  std::cout << '\n'
            << sample(net, prompt, text, settings) << "\n\nvalidation loss " << examples::fixed(validationLoss, 4)
            << " nats a character\n";
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains an LLTM to predict the next character of a text, and samples from it.");
  Settings settings;
  flags.add("FILE", settings.file, "The text");
  flags.add("--state-size", settings.stateSize, "Of the LLTM");
  flags.add("--window", settings.window, "Characters that a gradient goes back through");
  flags.add("--sample-length", settings.sampleLength, "Characters to write", 0);
  flags.add("--temperature", settings.temperature, "Of the sampling; 0 takes the likeliest character");
  examples::Run run(flags, /*epochs*/ 6, /*batch size*/ 32, /*learning rate*/ 0.006);
  return flags.run(argc, argv, [&] { train(settings, run); });
}
