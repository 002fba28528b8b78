// Convolutions and a bidirectional LLTM read strips of one to eight digits. They are told only which digits a strip
// has, and the CTC criterion works out where they are.
#include "support/digits.h"
#include "support/svg.h"

#include <wick/nn/all.h>

#include <iostream>
#include <numeric>

using namespace wick;

namespace {

using Labels = std::vector<int64_t>;

constexpr int64_t kColumnsInStep = 4;

/// Images side by side, with gaps of random widths. A strip is (steps, kColumnsInStep * height), and its target is its
/// labels. Each of `passes` uses every image once.
class Strips : public data::Dataset {
 public:
  Strips(const data::Samples& images, int64_t passes, Generator generator) : images_(images) {
    const auto draw = [&](int64_t most) { return 1 + static_cast<int64_t>(generator.next() % most); };
    Labels order(images.target.size(0));
    for (int64_t pass = 0; pass < passes; ++pass) {
      randperm(std::ssize(order), generator).copyTo(order);
      for (auto next = order.begin(); next != order.end();) {
        std::vector<Piece>& strip = strips_.emplace_back();
        for (int64_t left = draw(8); left > 0 && next != order.end(); --left)
          strip.push_back({*next++, draw(kColumnsInStep)});
      }
    }
  }

  int64_t size() const override { return std::ssize(strips_); }

  data::Sample get(int64_t index) const override {
    const std::vector<Piece>& strip = strips_[index];
    const Tensor& all = images_.input.tensor();
    int64_t width = 0;
    for (const Piece& piece : strip) width += piece.gap + all.size(3);
    const int64_t steps = (width + kColumnsInStep - 1) / kColumnsInStep;
    const Tensor columns = zeros({steps * kColumnsInStep, all.size(2)});
    const Tensor labels = empty({std::ssize(strip)}, DType::Int64);
    for (int64_t i = 0, left = 0; i < std::ssize(strip); ++i, left += all.size(3)) {
      columns.narrow(0, left += strip[i].gap, all.size(3)).copy(all[strip[i].image][0].t());
      labels[i].copy(images_.target[strip[i].image]);
    }
    return {columns.view({steps, -1}), labels};
  }

 private:
  struct Piece {
    int64_t image, gap;
  };

  data::Samples images_;
  std::vector<std::vector<Piece>> strips_;
};

/// Table{strips, lengths} gives the scores of each step, (steps, batch, classes).
nn::Sequential reader(int64_t height, int64_t stateSize, int64_t layers, int64_t classes) {
  const int64_t features = 2 * stateSize;
  nn::Sequential columns{nn::Transpose({0, 1}), nn::Reshape(1, -1, height)};  // (batch, 1, width, height)
  const auto add = [&](nn::SpatialConvolution convolution) {
    const int64_t planes = convolution.nOutputPlane;
    columns.add(std::move(convolution)).add(nn::SpatialBatchNormalization(planes)).add(nn::ReLU());
  };
  // Two convolutions halve the width and the height, so that a step's columns become one. The third sees a whole digit.
  add(nn::SpatialConvolution(1, 16, 5, 5, 2, 2, 2));
  add(nn::SpatialConvolution(16, 32, 5, 5, 2, 2, 2));
  add(nn::SpatialConvolution(32, features, (height + 3) / 4, 5, 1, 1, 0, 2));
  columns.add(nn::Select(3, 0)).add(nn::Transpose({0, 2})).add(nn::Transpose({1, 2}));  // (steps, batch, features)

  return nn::Sequential{nn::ParallelTable{std::move(columns), nn::Identity()},
                        nn::Residual{nn::SeqLLTM(features, stateSize, {.nLayers = layers, .bidirectional = true})},
                        nn::Linear(features, classes)};
}

/// Batches are Table{(steps, batch, size), lengths}, with the target Table{labels, their counts}.
data::LoaderOptions padded(int64_t batchSize, bool training) {
  return {.batchSize = batchSize,
          .shuffle = training,
          .padInput = {{.timeFirst = true}},
          .padTarget = {{}},
          .groupByLength = training};
}

/// The fewest insertions, deletions and replacements that turn `a` into `b`.
int64_t editDistance(const Labels& a, const Labels& b) {
  Labels row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const int64_t label : a) {
    int64_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (label == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

Labels labelsOf(const data::Sample& strip) {
  Labels labels(strip.target.size(0));
  strip.target.copyTo(labels);
  return labels;
}

/// The first strips, each above what was read from it.
std::string picture(const Strips& strips, const std::vector<Labels>& readings, int64_t height) {
  const int64_t count = std::min<int64_t>(24, strips.size());
  int64_t steps = 0;
  for (int64_t i = 0; i < count; ++i) steps = std::max(steps, strips.get(i).input.size(0));
  const Tensor images = zeros({count, 1, height, steps * kColumnsInStep});
  std::vector<std::string> captions;
  const auto caption = [&](const Labels& labels) {
    std::string text;
    for (const int64_t label : labels) text.append(text.empty() ? 0 : 1, ' ').append(std::to_string(label));
    captions.push_back(text);
    return std::find(captions.begin(), captions.end(), text) - captions.begin();
  };
  Labels read;
  Labels truth;
  for (int64_t i = 0; i < count; ++i) {
    const data::Sample strip = strips.get(i);
    const Tensor columns = strip.input.tensor().view({-1, height});
    images[i][0].narrow(1, (images.size(3) - columns.size(0)) / 2, columns.size(0)).copy(columns.t());
    read.push_back(caption(readings[i]));
    truth.push_back(caption(labelsOf(strip)));
  }
  return examples::predictionsSvg(images, fromData(read, {count}), fromData(truth, {count}), captions);
}

void report(nn::Module& net, const nn::CTCCriterion& criterion, const examples::Digits& digits,
            const examples::Run& run) {
  const Strips strips(digits.heldOut(), /*passes*/ 1, Generator(0));
  std::vector<Labels> readings;
  data::Loader loader(strips, padded(/*batchSize*/ 100, /*training*/ false));
  for (const auto& [x, y] : loader.pairs()) {
    for (Labels& labels : criterion.decode(nn::Table{net.predict(x.to(run.device)), x[1]}))
      readings.push_back(std::move(labels));
  }
  int64_t errors = 0;
  for (int64_t i = 0; i < strips.size(); ++i) errors += editDistance(readings[i], labelsOf(strips.get(i)));
  run.saveText("-predictions.svg", picture(strips, readings, digits.height()));
  const int64_t characters = digits.heldOut().target.size(0);
  std::cout << errors << " errors in " << strips.size()
            << " strips: " << examples::fixed(100.0 * static_cast<double>(errors) / static_cast<double>(characters), 2)
            << "% of characters wrong\n";
}

void train(int64_t stateSize, int64_t layers, examples::Digits& digits, examples::Run& run) {
  run.setUp("transcribe");
  digits.load(Device::cpu());
  const Strips strips(digits.train, /*passes*/ 2, Generator(1));

  // The class after the last digit's is the blank.
  nn::Sequential net = reader(digits.height(), stateSize, layers, digits.classes() + 1);
  nn::CTCCriterion criterion(/*blank*/ digits.classes());
  criterion.zeroInfinity = true;  // for images so narrow that a strip has too few steps
  net.setNeedsGradInput(false);
  net.to(run.device);
  std::cout << net << '\n';

  optim::Adam adam(net);
  data::Loader loader(strips, padded(run.batchSize, /*training*/ true));
  run.start(net, adam, loader);
  const auto learn = [&](const nn::Value& x, const nn::Value& y) {
    net.zeroGradParameters();
    const nn::Table scores{net.forward(x), x[1]};
    net.backward(x, criterion.backward(scores, y)[0]);
    optim::clipGradNormOnDevice(net, 1);
    adam.step();
    return criterion.loss(scores, y);
  };
  auto step = nn::capture(learn, {.maxGraphs = 128});  // a graph for each width and count of labels
  while (run.hasEpochsLeft()) {
    for (const auto& [x, y] : loader.pairs()) run.endStep(step(x.to(run.device), y.to(run.device)));
    run.endEpoch();
  }
  run.saveResults(net);
  report(net, criterion, digits, run);
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a bidirectional LLTM with CTC to read strips of one to eight digits.");
  int64_t stateSize = 64;
  int64_t layers = 1;
  flags.add("--state-size", stateSize, "Of each direction");
  flags.add("--layers", layers, "Of the LLTM");
  examples::Digits digits(flags);
  examples::Run run(flags, /*epochs*/ 2, /*batch size*/ 32, /*learning rate*/ 0.003);
  return flags.run(argc, argv, [&] { train(stateSize, layers, digits, run); });
}
