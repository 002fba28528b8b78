// A small transformer learns to predict the next character of a text, and then writes some of its own.
#include "support/run.h"
#include "support/text.h"

#include <wick/nn/all.h>
#include <wick/nn/precision.h>

#include <iostream>
#include <numeric>

using namespace wick;

namespace {

struct Settings {
  std::string file;
  int64_t width = 128;
  int64_t layers = 2;
  int64_t heads = 4;
  int64_t window = 64;
  double dropout = 0;
  std::string precision = "float32";
  int64_t sampleLength = 400;
  double temperature = 0.7;
};

/// Characters (batch, window) give the scores of each one's successor, (batch, window, alphabet).
nn::Sequential transformer(int64_t alphabet, const Settings& settings) {
  nn::LookupTable characters(alphabet, settings.width);
  nn::CAdd positions(settings.window, settings.width);
  for (const Tensor& embedding : {characters.weight, positions.bias}) fillNormal(embedding, 0, 0.1);

  nn::Sequential net{std::move(characters), std::move(positions)};
  for (int64_t layer = 0; layer < settings.layers; ++layer) {
    net.add(nn::TransformerEncoderLayer(settings.width, settings.heads, 4 * settings.width, settings.dropout, "gelu",
                                        /*normFirst*/ true, /*causal*/ true));
  }
  net.add(nn::LayerNorm(settings.width)).add(nn::Linear(settings.width, alphabet));
  return net;
}

/// Stretches of `length` characters that start `step` apart, and the character after each of theirs.
class Stretches : public data::Dataset {
 public:
  Stretches(Tensor codes, int64_t length, int64_t step) : codes_(std::move(codes)), length_(length), step_(step) {}

  int64_t size() const override { return (codes_.size(0) - 1 - length_) / step_ + 1; }
  data::Sample get(int64_t index) const override {
    return {codes_.narrow(0, index * step_, length_), codes_.narrow(0, index * step_ + 1, length_)};
  }

 private:
  Tensor codes_;
  int64_t length_, step_;
};

/// Cuts a window from anywhere in a stretch, so that each epoch sees the text at other positions.
data::Transform randomWindow(int64_t window) {
  return [window](const data::Sample& stretch, Generator& generator) {
    const auto start = static_cast<int64_t>(generator.next() % (stretch.target.size(0) - window + 1));
    return data::Sample{stretch.input.tensor().narrow(0, start, window), stretch.target.narrow(0, start, window)};
  };
}

double meanLoss(nn::Module& net, const Stretches& windows) {
  nn::CrossEntropyCriterion criterion;
  double total = 0;
  for (const auto& [x, y] : data::Loader(windows))
    total += criterion.forward(net.predict(x), y) * static_cast<double>(y.size(0));
  return total / static_cast<double>(windows.size());
}

/// A copy of the network that keeps its keys and values from call to call, and counts its positions on.
nn::ModulePtr writerFrom(nn::Sequential& net, const Settings& settings) {
  const auto positions = std::make_shared<nn::LearnedPositions>(settings.window, settings.width);
  const Tensor& learned = net.get<nn::CAdd>(1).bias;
  positions->to(learned.device());
  positions->weight.copy(learned);
  nn::ModulePtr writer = net.sharedClone();
  writer->replace([&](const nn::ModulePtr& layer) { return layer->typeName() == "CAdd" ? positions : layer; });
  nn::rememberAll(*writer);
  return writer;
}

/// Goes on from a window of characters. Each new one is a single step of the network. When the positions are used up,
/// it starts again from the last half of the window.
std::string sample(nn::Module& writer, Tensor window, const examples::Text& text, const Settings& settings) {
  std::string written;
  for (int64_t i = 0, unread = settings.window; i < settings.sampleLength; ++i, unread = 1) {
    if (window.size(0) > settings.window) {
      nn::forgetAll(writer);
      unread = (settings.window + 1) / 2;
      window = window.narrow(0, window.size(0) - unread, unread);
    }
    const Tensor scores =
        writer.predict(window.narrow(0, window.size(0) - unread, unread).unsqueeze(0)).tensor()[0][-1];
    const Tensor next =
        settings.temperature > 0 ? multinomial(softmax(scores / settings.temperature)) : argmax(scores, 0, true);
    written += text.alphabet[static_cast<size_t>(next.item())];
    window = cat({window, next});
  }
  return written;
}

void train(const Settings& settings, examples::Run& run) {
  run.setUp("gpt");
  const examples::Text text(settings.file);
  const Tensor codes = text.codes.to(run.device);
  const int64_t heldOut = codes.size(0) / 10;
  if (heldOut <= settings.window) {
    throw Error(settings.file + " has " + std::to_string(codes.size(0)) + " characters, but this window needs " +
                std::to_string(10 * (settings.window + 1)));
  }
  const Stretches training(codes.narrow(0, 0, codes.size(0) - heldOut), 2 * settings.window - 1, settings.window);
  const Stretches validation(codes.narrow(0, codes.size(0) - heldOut, heldOut), settings.window, settings.window);

  nn::Sequential net = transformer(std::ssize(text.alphabet), settings);
  net.setNeedsGradInput(false);
  net.to(run.device);
  setAllowTF32(settings.precision != "float32");
  if (settings.precision == "bfloat16") nn::enableMixedPrecision(net);
  std::cout << "Training " << net.getParameters().first.size(0) << " parameters on " << codes.size(0) - heldOut
            << " characters, with the last tenth of the text held out\n";

  nn::CrossEntropyCriterion criterion;
  optim::AdamW adam(net, {.beta2 = 0.99, .weightDecay = 0.1});
  // Biases and the norms' gains do not decay.
  adam.addGroup([](const std::string& /*path*/, const Tensor& value) { return value.dim() < 2; }, {.weightDecay = 0});
  data::Loader loader(training,
                      {.batchSize = run.batchSize, .shuffle = true, .transforms = {randomWindow(settings.window)}});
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
    validationLoss = meanLoss(net, validation);
    run.endEpoch("validation " + examples::fixed(validationLoss, 4));
  }

  run.saveResults(net);
  run.saveText("-alphabet.txt", std::accumulate(text.alphabet.begin(), text.alphabet.end(), std::string()));
  std::cout << '\n'
            << sample(*writerFrom(net, settings), codes.narrow(0, 0, settings.window), text, settings)
            << "\n\nvalidation loss " << examples::fixed(validationLoss, 4) << " nats a character\n";
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a transformer to predict the next character of a text, and samples from it.");
  Settings settings;
  flags.add("FILE", settings.file, "The text");
  flags.add("--width", settings.width, "Features for each character");
  flags.add("--layers", settings.layers, "Of attention");
  flags.add("--heads", settings.heads, "In each layer. They divide the width");
  flags.add("--window", settings.window, "Characters that it sees at once");
  flags.add("--dropout", settings.dropout, "For a long run on a short text");
  flags.add("--precision", settings.precision, "The last two are for a GPU's tensor cores",
            {"float32", "tf32", "bfloat16"});
  flags.add("--sample-length", settings.sampleLength, "Characters to write", 0);
  flags.add("--temperature", settings.temperature, "Of the sampling; 0 takes the likeliest character");
  examples::Run run(flags, /*epochs*/ 3, /*batch size*/ 16, /*learning rate*/ 0.004);
  return flags.run(argc, argv, [&] { train(settings, run); });
}
