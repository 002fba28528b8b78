// Learns one column of a CSV file from the others: a class, or with --regression a number.
#include "support/run.h"

#include <wick/data/csv.h>
#include <wick/nn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <sstream>

using namespace wick;
using examples::fixed;

namespace {

/// A column of text with more values than this is taken for names or dates.
constexpr int64_t kMostCategories = 64;

struct Settings {
  std::string path;
  std::string target;
  std::string ignored;
  bool regression = false;
  bool fillMissing = false;
  bool exactLabels = false;
  std::string separator = "auto";
  std::string decimal = "auto";
  std::string header = "auto";
  int64_t skipLines = 0;
  int64_t hidden = 64;
};

data::Csv readTable(const Settings& settings) {
  data::CsvOptions options{
      .skipLines = settings.skipLines, .allowMissing = settings.fillMissing, .exactLabels = settings.exactLabels};
  if (settings.separator != "auto")
    options.separator = settings.separator == "tab"     ? '\t'
                        : settings.separator == "space" ? ' '
                                                        : settings.separator[0];
  if (settings.decimal != "auto") options.decimal = settings.decimal[0];
  if (settings.header != "auto") options.header = settings.header == "yes";
  return data::Csv(settings.path, options);
}

void printPassedOver(const data::Csv& csv) {
  constexpr std::array kNames{"skipped", "blank", "a title", "units", "the header again", "totals", "a note"};
  for (const data::Csv::PassedOver& lines : csv.passedOver()) {
    std::string text = lines.text;
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
    std::cout << "passing over line" << (lines.count > 1 ? "s " : " ") << lines.line
              << (lines.count > 1 ? " to " + std::to_string(lines.line + lines.count - 1) : "") << " ("
              << kNames.at(static_cast<size_t>(lines.kind)) << ")" << (text.empty() ? "" : ": ") << text << "\n";
  }
}

std::string nameOf(const data::Csv& csv, int64_t column) {
  return csv.names()[column].empty() ? "column " + std::to_string(column + 1) : csv.names()[column];
}

/// By its name, or by its number from 1, as errors give it.
int64_t findColumn(const data::Csv& csv, const std::string& name) {
  const bool named = std::count(csv.names().begin(), csv.names().end(), name) > 0;
  for (int64_t column = 0; column < csv.nColumns() && !named; ++column) {
    if (name == std::to_string(column + 1)) return column;
  }
  return csv.column(name);
}

/// Codes such as a ticket's are partly numbers. A rare word among numbers is more likely a slip, which is an error.
bool holdsQuantities(const data::Csv& csv, int64_t column) {
  return csv.isNumeric(column) && csv.countText(column) <= std::max<int64_t>(1, csv.nRows() / 50);
}

/// The rows whose target is not missing: a number that is not NaN, or a label that is not -1.
Tensor rowsWithTarget(const Tensor& targets, bool regression) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < targets.size(0); ++row) {
    const double value = targets[row].item();
    if (regression ? !std::isnan(value) : value >= 0) rows.push_back(row);
  }
  if (rows.size() < 5) throw Error("the table has too few rows with a target: one in five is held out");
  return fromData(rows, {std::ssize(rows)});
}

/// A number is one feature. A text has one for each of its values, which are all 0 where it is missing. `legend` gets a
/// line for each.
Tensor readFeatures(const data::Csv& csv, const std::vector<int64_t>& leftOut, std::string& legend) {
  std::vector<Tensor> features;
  for (int64_t column = 0; column < csv.nColumns(); ++column) {
    const std::string name = nameOf(csv, column);
    if (std::count(leftOut.begin(), leftOut.end(), column) > 0) continue;
    if (column == 0 && csv.names()[0].empty() && !csv.names().back().empty()) {
      std::cout << "leaving out " << name << ", which has no name and so is taken for an index\n";
    } else if (holdsQuantities(csv, column)) {
      features.push_back(csv.numbers({column}));
      legend += "input\t" + name + "\n";
    } else if (const data::Labels labels = csv.labels(column); labels.classes.empty()) {
      std::cout << "leaving out " << name << ", which is empty\n";
    } else if (const int64_t count = std::ssize(labels.classes); count <= std::min(kMostCategories, csv.nRows() / 2)) {
      features.push_back(indexSelect(eye(count + 1), 0, labels.indices + 1).narrow(1, 1, count));
      for (const std::string& value : labels.classes) legend.append("input\t" + name).append(" = " + value + "\n");
    } else {
      std::cout << "leaving out " << name << ", which is text with " << labels.classes.size() << " values\n";
    }
  }
  if (features.empty()) throw Error("the table has no column to learn from");
  return cat(features, 1);
}

/// Puts the mean of a column's `known` rows in the place of each NaN.
void fillGaps(const Tensor& x, const Tensor& known) {
  const Tensor rows = indexSelect(x, 0, known);
  const Tensor means =
      sum(where(rows == rows, rows, zerosLike(rows)), 0) / clamp(sum((rows == rows).to(x.dtype()), 0), 1, HUGE_VAL);
  x.copy(where(x == x, x, means));
}

Tensor deviationOf(const Tensor& x) {
  const Tensor deviation = sqrt(mean((x - mean(x, 0)) * (x - mean(x, 0)), 0));
  return where(deviation > 0, deviation, onesLike(deviation));
}

/// x * scale + shift, which is not trained. So the saved model takes and gives the table's own numbers.
nn::Sequential rescaling(const Tensor& scale, const Tensor& shift) {
  nn::Sequential layers{nn::CMul(scale.size(0)), nn::CAdd(shift.size(0))};
  layers.loadStateDict({{"0.weight", scale}, {"1.bias", shift}});
  layers.setTrainable(false);
  return layers;
}

void train(const Settings& settings, examples::Run& run) {
  run.setUp("tabular");
  const data::Csv csv = readTable(settings);
  printPassedOver(csv);
  const int64_t target = settings.target.empty() ? csv.nColumns() - 1 : findColumn(csv, settings.target);
  std::vector<int64_t> leftOut{target};
  std::istringstream ignored(settings.ignored);
  for (std::string name; std::getline(ignored, name, ',');) leftOut.push_back(findColumn(csv, name));

  std::string legend;
  const Tensor features = readFeatures(csv, leftOut, legend);
  const data::Labels labels = settings.regression ? data::Labels() : csv.labels(target);
  const Tensor targets = settings.regression ? csv.numbers({target}) : labels.indices;
  const Tensor rows = rowsWithTarget(targets, settings.regression);
  const int64_t count = rows.size(0);
  if (count < csv.nRows())
    std::cout << "leaving out the rows with no " << nameOf(csv, target) << ": " << csv.nRows() - count << " of "
              << csv.nRows() << "\n";
  if (csv.isNumeric(target) && std::ssize(labels.classes) > count / 2) {
    throw Error(nameOf(csv, target) + " has " + std::to_string(labels.classes.size()) +
                " different numbers. Use --regression, or choose another --target.");
  }
  for (const std::string& name : labels.classes) legend += "output\t" + name + "\n";
  if (settings.regression) legend += "output\t" + nameOf(csv, target) + "\n";
  const int64_t outputs = settings.regression ? 1 : std::ssize(labels.classes);
  std::cout << count << " rows, " << features.size(1) << " features; the target is " << nameOf(csv, target)
            << (settings.regression ? "" : ", with " + std::to_string(outputs) + " classes") << "\n";

  const Tensor order = indexSelect(rows, 0, randperm(count));
  const Tensor testRows = order.narrow(0, 0, count / 5);
  const Tensor trainRows = order.narrow(0, testRows.size(0), count - testRows.size(0));
  if (settings.fillMissing) fillGaps(features, trainRows);
  const Tensor x = indexSelect(features, 0, trainRows);
  const Tensor y = indexSelect(targets, 0, trainRows);

  nn::Sequential net{rescaling(1 / deviationOf(x), -mean(x, 0) / deviationOf(x)),
                     nn::Linear(x.size(1), settings.hidden),
                     nn::ReLU(),
                     nn::Linear(settings.hidden, settings.hidden),
                     nn::ReLU(),
                     nn::Linear(settings.hidden, outputs)};
  net.to(run.device);
  const auto criterion = settings.regression ? std::shared_ptr<nn::Criterion>(std::make_shared<nn::MSECriterion>())
                                             : std::make_shared<nn::CrossEntropyCriterion>();
  const Tensor wanted = settings.regression ? (y - mean(y, 0)) / deviationOf(y) : y;
  optim::Adam adam(net);
  data::Loader loader(x.to(run.device), wanted.to(run.device), {.batchSize = run.batchSize, .shuffle = true});
  run.start(net, adam, loader);
  auto step = nn::capture([&](const nn::Value& input, const nn::Value& truth) {
    net.zeroGradParameters();
    const Tensor output = net.forward(input);
    net.backward(input, criterion->backward(output, truth));
    adam.step();
    return criterion->loss(output, truth);
  });
  while (run.hasEpochsLeft()) {
    for (const auto& [input, truth] : loader) run.endStep(step(input, truth));
    run.endEpoch();
  }
  if (settings.regression) net.add(rescaling(deviationOf(y), mean(y, 0))).to(run.device);
  run.saveResults(net);
  run.saveText("-columns.txt", legend);

  const Tensor found = net.predict(indexSelect(features, 0, testRows).to(run.device)).tensor().to(Device::cpu());
  const Tensor truth = indexSelect(targets, 0, testRows);
  if (settings.regression) {
    std::cout << "held-out mean absolute error " << mean(abs(found - truth)).item() << "; guessing the mean gives "
              << mean(abs(truth - mean(y, 0))).item() << "\n";
  } else {
    std::cout << "held-out accuracy " << fixed(100 * mean((argmax(found, 1) == truth).to(DType::Float64)).item(), 2)
              << "% of " << testRows.size(0) << " rows\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  examples::CommandLine flags("Trains a network to predict one column of a CSV file from the others.");
  Settings settings;
  flags.add("table", settings.path, "The CSV file");
  flags.add("--target", settings.target, "The column to predict, by name or by number from 1; by default the last");
  flags.add("--ignore", settings.ignored, "Columns to leave out, with commas between them");
  flags.add("--regression", settings.regression, "Predict a number, not a class");
  flags.add(
      "--fill-missing", settings.fillMissing,
      "Put a column's mean in the place of a missing number, allow missing text, and leave out rows with no target");
  flags.add("--exact-labels", settings.exactLabels, "Take each spelling of a label for a class of its own, also NA");
  flags.add("--separator", settings.separator, "What is between fields", {"auto", ",", ";", "|", "tab", "space"});
  flags.add("--decimal", settings.decimal, "The decimal mark", {"auto", ".", ","});
  flags.add("--header", settings.header, "Whether a row names the columns", {"auto", "yes", "no"});
  flags.add("--skip-lines", settings.skipLines, "Lines to pass over at the top", 0);
  flags.add("--hidden", settings.hidden, "The size of the two hidden layers");
  examples::Run run(flags, /*epochs*/ 30, /*batch size*/ 32, /*learning rate*/ 0.01);
  return flags.run(argc, argv, [&] { train(settings, run); });
}
