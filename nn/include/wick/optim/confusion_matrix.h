#pragma once

#include <wick/tensor/tensor.h>

namespace wick::nn {
class Archive;
}

namespace wick::optim {

/// Counts how often each class was taken for each other. A share of no samples is NaN.
class WICK_EXPORT ConfusionMatrix {
 public:
  explicit ConfusionMatrix(int64_t classes);
  explicit ConfusionMatrix(std::vector<std::string> names);
  ConfusionMatrix(std::initializer_list<const char*> names)
      : ConfusionMatrix(std::vector<std::string>(names.begin(), names.end())) {}

  /// `labels` are integers (...), and `predicted` is scores (..., classes) or integers (...). A negative label is left
  /// out. Throws, and counts nothing, if another is not a class.
  void add(const Tensor& predicted, const Tensor& labels);
  void zero();

  /// Int64 on the CPU, with a row for each true class and a column for each predicted one.
  Tensor counts() const;
  /// Adds the `counts` of another.
  void addCounts(const Tensor& counts);

  double accuracy() const;
  /// The share that was right, of the samples taken for this class.
  double precision(int64_t label) const;
  /// The share that was found, of the samples of this class.
  double recall(int64_t label) const;
  double f1(int64_t label) const;
  /// Over the classes that occurred.
  double meanRecall() const;

  /// For `nn::Checkpoint`.
  void checkpoint(nn::Archive& archive);

  /// Prints the counts as a table, with the recalls, the precisions and the accuracy.
  WICK_EXPORT friend std::ostream& operator<<(std::ostream& out, const ConfusionMatrix& matrix);

 private:
  struct Tally {
    double right = 0, actual = 0, predicted = 0;
  };
  Tally tally(int64_t label) const;

  std::vector<std::string> names_;
  std::vector<int64_t> counts_;
};

}  // namespace wick::optim
