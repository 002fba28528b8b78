#include "module/text_table.h"

#include <wick/detail/message.h>
#include <wick/nn/checkpoint.h>
#include <wick/optim/confusion_matrix.h>
#include <wick/tensor.h>

#include <numeric>
#include <ostream>

namespace wick::optim {
namespace {

/// Their counts take 8 GiB.
constexpr int64_t kMostClasses = 32768;

void requireClassCount(int64_t classes) {
  require(classes > 0 && classes <= kMostClasses, "ConfusionMatrix: there must be from 1 to ", kMostClasses,
          " classes, but there are ", classes);
}

std::vector<std::string> numberedClasses(int64_t classes) {
  requireClassCount(classes);
  std::vector<std::string> names(classes);
  for (int64_t i = 0; i < classes; ++i) names[i] = std::to_string(i);
  return names;
}

Tensor hostIntegers(const Tensor& x) { return x.to(Device::cpu()).to(DType::Int64).contiguous(); }

}  // namespace

ConfusionMatrix::ConfusionMatrix(int64_t classes) : ConfusionMatrix(numberedClasses(classes)) {}

ConfusionMatrix::ConfusionMatrix(std::vector<std::string> names) : names_(std::move(names)) {
  requireClassCount(std::ssize(names_));
  counts_.resize(names_.size() * names_.size());
}

void ConfusionMatrix::add(const Tensor& predicted, const Tensor& labels) {
  const int64_t classes = std::ssize(names_);
  const bool scores = isFloating(predicted.dtype());
  Shape expected = labels.sizes();
  if (scores) expected.push_back(classes);
  require(!isFloating(labels.dtype()), "ConfusionMatrix: the labels must be integers, but they are ", labels.dtype());
  require(predicted.sizes() == expected, "ConfusionMatrix: for labels ", labels.sizes(),
          scores ? " the scores" : " the predicted classes", " must be ", expected, ", but they are ",
          predicted.sizes());
  if (labels.nElement() == 0) return;

  const Tensor guesses = hostIntegers(scores ? argmax(predicted, -1) : predicted);
  const Tensor truths = hostIntegers(labels);
  const int64_t* guess = guesses.data<int64_t>();
  const int64_t* truth = truths.data<int64_t>();
  for (int64_t i = 0; i < labels.nElement(); ++i) {
    require(truth[i] < classes && guess[i] >= 0 && guess[i] < classes, "ConfusionMatrix: there are ", classes,
            " classes, but sample ", i, " has the label ", truth[i], " and is taken for ", guess[i]);
  }
  for (int64_t i = 0; i < labels.nElement(); ++i) {
    if (truth[i] >= 0) ++counts_[truth[i] * classes + guess[i]];
  }
}

void ConfusionMatrix::zero() { std::fill(counts_.begin(), counts_.end(), 0); }

Tensor ConfusionMatrix::counts() const { return fromData(counts_, {std::ssize(names_), std::ssize(names_)}); }

void ConfusionMatrix::addCounts(const Tensor& counts) {
  const Shape sizes{std::ssize(names_), std::ssize(names_)};
  require(counts.sizes() == sizes && !isFloating(counts.dtype()), "ConfusionMatrix: the counts must be integers ",
          sizes, ", but they are ", counts.dtype(), " ", counts.sizes());
  fromBlob(counts_.data(), sizes) += hostIntegers(counts);
}

ConfusionMatrix::Tally ConfusionMatrix::tally(int64_t label) const {
  const int64_t classes = std::ssize(names_);
  require(label >= 0 && label < classes, "ConfusionMatrix: there are ", classes, " classes, and no class ", label);
  Tally found{.right = static_cast<double>(counts_[label * classes + label])};
  for (int64_t other = 0; other < classes; ++other) {
    found.actual += static_cast<double>(counts_[label * classes + other]);
    found.predicted += static_cast<double>(counts_[other * classes + label]);
  }
  return found;
}

double ConfusionMatrix::accuracy() const {
  double right = 0;
  for (size_t i = 0; i < counts_.size(); i += names_.size() + 1) right += static_cast<double>(counts_[i]);
  return right / std::accumulate(counts_.begin(), counts_.end(), 0.0);
}

double ConfusionMatrix::precision(int64_t label) const {
  const Tally t = tally(label);
  return t.right / t.predicted;
}

double ConfusionMatrix::recall(int64_t label) const {
  const Tally t = tally(label);
  return t.right / t.actual;
}

double ConfusionMatrix::f1(int64_t label) const {
  const Tally t = tally(label);
  return 2 * t.right / (t.actual + t.predicted);
}

double ConfusionMatrix::meanRecall() const {
  double total = 0;
  double occurred = 0;
  for (int64_t label = 0; label < std::ssize(names_); ++label) {
    const double share = recall(label);
    if (std::isnan(share)) continue;
    total += share;
    ++occurred;
  }
  return total / occurred;
}

void ConfusionMatrix::checkpoint(nn::Archive& archive) {
  archive.same("classes", names_.size());
  archive.value("counts", counts_);
  require(counts_.size() == names_.size() * names_.size(), "ConfusionMatrix: ", counts_.size(), " counts do not fit ",
          names_.size(), " classes");
}

std::ostream& operator<<(std::ostream& out, const ConfusionMatrix& matrix) {
  const auto percent = [](double share) { return nn::withDecimals(100 * share, 1, "%"); };
  const int64_t classes = std::ssize(matrix.names_);
  std::vector<nn::TextRow> rows{{"true \\ predicted"}};
  nn::TextRow precisions{"precision"};
  for (int64_t label = 0; label < classes; ++label) {
    rows[0].push_back(matrix.names_[label]);
    precisions.push_back(percent(matrix.precision(label)));
    nn::TextRow& row = rows.emplace_back(1, matrix.names_[label]);
    for (int64_t other = 0; other < classes; ++other)
      row.push_back(std::to_string(matrix.counts_[label * classes + other]));
    row.push_back(percent(matrix.recall(label)));
  }
  rows[0].emplace_back("recall");
  rows.push_back(precisions);
  return out << nn::alignColumns(rows) << "accuracy " << nn::withDecimals(100 * matrix.accuracy(), 2, "%") << '\n';
}

}  // namespace wick::optim
