// Analytic derivatives against central differences.
#include "inspect/jacobian/subject.h"
#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>

#include <cmath>
#include <numeric>

namespace wick::nn::jacobian {
namespace {

/// All positions below `count`, or a sample of `most`.
std::vector<int64_t> sample(int64_t count, int64_t most, Generator& generator) {
  std::vector<int64_t> positions(std::min(count, most));
  if (count <= most) {
    std::iota(positions.begin(), positions.end(), 0);
  } else {
    randperm(count, generator).narrow(0, 0, most).copyTo(positions);
  }
  return positions;
}

Value shapedLike(const Value& output, std::span<const double> elements) {
  return mapTensors(output, [&](const Tensor& y) {
    if (!y.defined() || !isFloating(y.dtype())) return y;
    const Tensor part = fromData(elements.first(y.nElement()), y.sizes());
    elements = elements.subspan(y.nElement());
    return part.to(y.device()).to(y.dtype());
  });
}

/// The Jacobian by one input or parameter, at some of its elements.
struct Block {
  Named variable;
  std::vector<int64_t> columns;
  std::vector<double> analytic;  ///< (rows, columns)
  std::vector<double> numeric;
};

/// A Jacobian's rows are single output elements, and last a random mixture of them all. The mixture covers those that
/// were not sampled, and shows a gradient that is not linear in gradOutput.
class Comparison {
 public:
  Comparison(const Subject& subject, const Value& input, const JacobianOptions& options, JacobianReport& report)
      : subject_(subject), input_(input), options_(options), report_(report) {
    output_ = subject.forward(input);
    const std::vector<double> values = elementsOf(floatsOf(output_, "output"));
    rows_ = sample(std::ssize(values), options.mostElements, generator_);
    mixture_.resize(values.size());
    (randn({std::ssize(values)}, DType::Float64, {}, generator_) /= std::sqrt(values.size())).copyTo(mixture_);
    double largest = 1;
    for (const double value : values) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    constexpr double kOutputRounding = 1e-14;
    noise_ = kOutputRounding * largest / options.step;

    for (const Named& variable : floatsOf(input, "input")) addBlock(variable);
    inputCount_ = blocks_.size();
    for (const Named& variable : subject.parameters()) addBlock(variable);
  }

  void run(bool allowZero) {
    differentiate();
    std::string faults;
    for (Block& block : blocks_) {
      takeDifferences(block);
      faults += compare(block);
    }
    require(faults.empty(), faults.substr(std::min<size_t>(faults.size(), 2)));
    if (allowZero) return;
    const std::span blocks(blocks_);
    require(!blocks.empty(),
            "there is no floating input and no parameter, so nothing was checked. Set expectZero if that is right.");
    requireNotZero(blocks.first(inputCount_), "input");
    requireNotZero(blocks.subspan(inputCount_), "parameters");
  }

 private:
  void addBlock(const Named& variable) {
    const int64_t count = variable.tensor.nElement();
    blocks_.push_back({variable, sample(count, options_.mostElements, generator_), {}, {}});
    if (count > options_.mostElements) {
      report_.notes.push_back(
          message("checked ", options_.mostElements, " of the ", count, " elements of ", variable.name));
    }
  }

  void differentiate() {
    for (size_t row = 0; row <= rows_.size(); ++row) {
      std::vector<double> direction = row < rows_.size() ? std::vector<double>(mixture_.size()) : mixture_;
      if (row < rows_.size()) direction[rows_[row]] = 1;
      const NamedTensors gradients = subject_.backward(input_, shapedLike(output_, direction));
      for (size_t i = 0; i < blocks_.size(); ++i) {
        const std::vector<double> gradient = elementsOf({gradients[i]});
        for (const int64_t column : blocks_[i].columns) blocks_[i].analytic.push_back(gradient[column]);
      }
    }
  }

  void takeDifferences(Block& block) const {
    const std::vector<double> values = elementsOf({block.variable});
    const Tensor flat = block.variable.tensor.view({std::ssize(values)});
    const size_t width = block.columns.size();
    block.numeric.assign(block.analytic.size(), 0);
    for (size_t column = 0; column < width; ++column) {
      const Tensor element = flat[block.columns[column]];
      const double value = values[block.columns[column]];
      const auto outputAt = [&](double moved) {
        element.fill(moved);
        return elementsOf(floatsOf(subject_.forward(input_), "output"));
      };
      const std::vector<double> above = outputAt(value + options_.step);
      const std::vector<double> below = outputAt(value - options_.step);
      element.fill(value);
      require(above.size() == mixture_.size() && below.size() == mixture_.size(), "the output's size changed with ",
              block.variable.name);
      const auto slope = [&](int64_t i) {
        return above[i] == below[i] ? 0 : (above[i] - below[i]) / (2 * options_.step);
      };
      for (size_t row = 0; row < rows_.size(); ++row) block.numeric[row * width + column] = slope(rows_[row]);
      for (int64_t i = 0; i < std::ssize(mixture_); ++i)
        block.numeric[rows_.size() * width + column] += mixture_[i] * slope(i);
    }
  }

  static double largestIn(const Block& block) {
    double largest = 0;
    for (size_t i = 0; i < block.numeric.size(); ++i) {
      for (const double value : {block.analytic[i], block.numeric[i]}) {
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
      }
    }
    return largest;
  }

  /// Nothing, or "; " and the worst entry. One of a single output is preferred to one of the mixture.
  std::string compare(const Block& block) const {
    const double allowed = options_.tolerance * largestIn(block) + noise_;
    const size_t width = block.columns.size();
    double worstError = 0;
    size_t worst = 0;
    for (size_t i = 0; i < block.numeric.size() && (i != rows_.size() * width || worstError <= allowed); ++i) {
      const double difference = std::abs(block.analytic[i] - block.numeric[i]);
      const double error = std::isnan(difference) ? HUGE_VAL : difference;
      if (error > worstError) std::tie(worstError, worst) = std::pair(error, i);
    }
    report_.largestError = std::max(report_.largestError, worstError);
    if (worstError <= allowed) return "";
    const size_t row = worst / width;
    return message(
        "; d ",
        row < rows_.size() ? nameElement(floatsOf(output_, "output"), rows_[row]) : "(a mixture of all outputs)",
        " / d ", nameElement({block.variable}, block.columns[worst % width]), " is ", block.analytic[worst],
        " by backward, but ", block.numeric[worst], " by central differences");
  }

  void requireNotZero(std::span<const Block> blocks, const char* group) const {
    bool any = blocks.empty();
    for (const Block& block : blocks) any = any || largestIn(block) > noise_;
    require(any, "both Jacobians by the ", group,
            " are all zero, which shows nothing. Choose another input, or set expectZero.");
  }

  const Subject& subject_;
  const Value& input_;
  const JacobianOptions& options_;
  JacobianReport& report_;
  Generator generator_{1};
  Value output_;
  std::vector<int64_t> rows_;
  std::vector<double> mixture_;
  double noise_;  ///< what rounding alone does to a central difference
  std::vector<Block> blocks_;
  size_t inputCount_;
};

}  // namespace

void checkDerivatives(const Subject& subject, const Value& input, const JacobianOptions& options, bool allowZero,
                      JacobianReport& report) {
  const Value own = copyInFloat64(input);
  Comparison(subject, own, options, report).run(allowZero);
}

}  // namespace wick::nn::jacobian
