// Sums, softmax and the normalisations: sum.cpp, softmax.cpp and normalization.cpp.
#include "core/thread_pool.h"
#include "cpu/tuning.h"
#include "support/sweep.h"

#include <wick/detail/gradients.h>
#include <wick/detail/normalization.h>
#include <wick/kernels.h>

#include <cmath>

namespace sweep {
namespace {

/// What one element of these kernels costs, in multiply-adds.
constexpr int64_t kReductionCost = 20;

/// A tensor (outer, length, inner) has a line along `length` for each outer and inner index.
struct Lines {
  Shape sizes() const { return {outer, length, inner}; }
  int64_t elements() const { return outer * length * inner; }
  int64_t count() const { return outer * inner; }
  int64_t first(int64_t line) const { return line / inner * length * inner + line % inner; }

  /// Calls `visit(i)` with the position of each element of a line.
  template <class Visit>
  void along(int64_t line, const Visit& visit) const {
    for (int64_t k = 0, i = first(line); k < length; ++k, i += inner) visit(i);
  }

  int64_t outer;
  int64_t length;
  int64_t inner;
};

/// The kernels run on the order of memory, so the sizes mean most when that is row-major.
Layout mostlyRowMajor(Trial& trial) {
  return trial.pick("any layout", {0, 0, 0, 1}) == 1 ? Layout::Any : Layout::RowMajor;
}

void checkSums(Trial& trial, const Lines& lines) {
  if (!trial.affords(kReductionCost * lines.elements(), 1e7)) return;
  const Operand x = trial.operand("x", lines.sizes(), mostlyRowMajor(trial));
  const Operand y = trial.operand("y", lines.sizes(), mostlyRowMajor(trial));
  const auto length = static_cast<double>(lines.length);
  Values sums(lines.count());
  Values products(lines.count());
  Values variances(lines.count());
  for (int64_t line = 0; line < lines.count(); ++line) {
    lines.along(line, [&](int64_t i) { sums[line] += x[i], products[line] += x[i] * y[i]; });
    lines.along(line, [&](int64_t i) { variances[line] += std::pow(x[i] - sums[line] / length, 2); });
    variances[line] /= length - 1;
  }
  trial.expect("sum", sum(x.tensor, 1), sums, lines.length);
  trial.expect("sum of products", sumProductTo(x.tensor, y.tensor, {lines.outer, 1, lines.inner}), products,
               lines.length);
  if (lines.length > 1) trial.expect("variance", var(x.tensor, 1), variances);
}

SWEEP(sumsAlongRows) {
  const int64_t chains = kSumChains * trial.lanes();
  const int64_t block = kTermsPerBlock * chains;
  checkSums(trial, {trial.size("outer", {1, 2, 3}),
                    trial.size("length", around({trial.lanes(), chains, chains + trial.lanes(), block, block + chains},
                                                {2 * block + 1})),
                    1});
}

SWEEP(sumsDownColumns) {
  const int64_t length =
      trial.size("length", around({kSumRowsAtOnce / 2, kSumRowsAtOnce, kTermsPerBlock}, {2 * kTermsPerBlock + 1}));
  const int64_t inL1 = std::max<int64_t>(trial.elementsIn(kSumBytesInL1) / length, 2);
  checkSums(trial,
            {trial.pick("outer", {1, 2}), length,
             trial.size("inner", around({trial.lanes(), inL1, kSumStripColumns}, {2, 2 * kSumStripColumns + 1}))});
}

/// The threads cut the outermost dimension that is long enough.
SWEEP(sumsThreads) {
  const int64_t threads = trial.each("threads", {2, 3});
  setNumThreads(static_cast<int>(threads));
  const int64_t elements = 2 * kElementsPerPart * threads;
  const int64_t outer = trial.size("outer", around({kItemsToBalance * threads}, {1}));
  const int64_t length = trial.size("length", around({kItemsToBalance * threads}, {ceilDiv(elements, outer)}));
  checkSums(trial, {outer, length, ceilDiv(elements, outer * length)});
}

/// CMul's backward pass, shared among threads by rows and by columns.
SWEEP(scaledRowsBackward) {
  setNumThreads(static_cast<int>(trial.each("threads", {1, 2, 3})));
  const int64_t rows = trial.size("rows", around({kSumRowsAtOnce / 4, kTermsPerBlock}, {2 * kTermsPerBlock + 1}));
  const int64_t columns =
      trial.size("columns", around({kFewestColumnsToFuse, kSumStripColumns, 2 * kSumStripColumns}, {3100}));
  if (!trial.affords(kReductionCost * rows * columns, 5e6)) return;
  const Operand x = trial.operand("x", {rows, columns}, Layout::RowMajor);
  const Operand dy = trial.operand("gradOutput", {rows, columns}, Layout::RowMajor);
  const Operand weight = trial.operand("weight", {columns}, Layout::RowMajor);
  Operand dw = trial.destination("gradWeight", {columns}, Layout::RowMajor);
  Values dx(rows * columns);
  for (int64_t i = 0; i < rows * columns; ++i) {
    dx[i] = dy[i] * weight[i % columns];
    dw.values[i % columns] -= 0.5 * x[i] * dy[i];
  }
  const bool wanted = trial.flag("gradInput is wanted");
  const Tensor gradInput = kernels::multiplyBackward(dw.tensor, x.tensor, dy.tensor, weight.tensor, -0.5, wanted);
  if (wanted) trial.expect("gradInput", gradInput, dx);
  trial.expect("gradWeight", dw.tensor, dw.values, rows);
}

SWEEP(softmaxRows) {
  const int64_t lanes = trial.lanes();
  const int64_t length = trial.size("length", around({lanes, 2 * lanes, kLongestShortRow, kLongestFusedRow}, {1, 2}));
  const Lines lines{trial.size("rows", around({lanes, 2 * lanes}, {1, 3 * kElementsPerPart / (64 + length) + 3})),
                    length, trial.pick("inner", {1, 1, 1, 3})};
  const bool logarithm = trial.each("logarithm", {0, 1}) == 1;
  if (!trial.affords(kReductionCost * lines.elements(), 2e6)) return;
  // Far from 0, a lane past the row's end wins the maximum or swamps the sum.
  const auto shift = static_cast<double>(trial.pick("shift", {-100, 0, 100}));
  Values scores = trial.random(lines.elements());
  for (double& score : scores) score = 4 * score + shift;
  const Shape sizes = lines.inner == 1 ? Shape{lines.outer, length} : lines.sizes();
  const Operand x = trial.operand("x", sizes, scores);
  const Operand dy = trial.operand("gradOutput", sizes);

  Values y(scores.size());
  Values dx(scores.size());
  for (int64_t line = 0; line < lines.count(); ++line) {
    double total = 0;
    double weighted = 0;
    lines.along(line, [&](int64_t i) { total += y[i] = std::exp(x[i] - shift); });
    lines.along(line, [&](int64_t i) { y[i] /= total, weighted += dy[i] * (logarithm ? 1 : y[i]); });
    lines.along(line, [&](int64_t i) {
      dx[i] = logarithm ? dy[i] - y[i] * weighted : y[i] * (dy[i] - weighted);
      if (logarithm) y[i] = std::log(y[i]);
    });
  }
  // Probabilities, and so their gradients, are as small as the row is long.
  const double terms = logarithm ? 1 : std::pow(length, -2);
  trial.expect("output", logarithm ? logSoftmax(x.tensor, 1) : softmax(x.tensor, 1), y, terms);
  const auto backward = logarithm ? kernels::logSoftmaxBackward : kernels::softmaxBackward;
  trial.expect("gradInput", backward(dy.tensor, trial.operand("y", sizes, y).tensor, 1), dx, terms);
}

/// Normalises the columns of (rows, columns) as batch normalisation does, or else the rows.
void checkNormalization(Trial& trial, int64_t rows, int64_t columns, bool batch) {
  constexpr double kEps = 0.125;
  if (!trial.affords(2 * kReductionCost * rows * columns, 8e6)) return;
  const bool centred = batch || trial.flag("centred");
  enum Ending { Plain, Rectified, Clamped, ClampedSum };
  const int64_t ending = batch ? trial.pick("ending", {Plain, Rectified, Clamped, ClampedSum}) : int64_t{Plain};
  constexpr double kNoBound = std::numeric_limits<double>::infinity();
  const kernels::Bounds bounds = ending == Plain       ? kernels::Bounds{-kNoBound, kNoBound}
                                 : ending == Rectified ? kernels::Bounds{0, kNoBound}
                                                       : kernels::Bounds{-0.25, 0.5};
  const Operand addend = ending == ClampedSum ? trial.operand("addend", {rows, columns}, mostlyRowMajor(trial))
                                              : Operand{Values(rows * columns), {}};
  Values shifted = trial.random(rows * columns);
  for (double& value : shifted) value += 2;
  const Operand x = trial.operand("x", {rows, columns}, shifted, mostlyRowMajor(trial));
  const Operand weight =
      trial.flag("has a weight") ? trial.operand("weight", {columns}) : Operand{Values(columns, 1), {}};
  const Operand bias = trial.flag("has a bias") ? trial.operand("bias", {columns}) : Operand{Values(columns), {}};
  Values dy = trial.random(rows * columns);

  const Lines lines = batch ? Lines{1, rows, columns} : Lines{rows, columns, 1};
  const double share = 1 / static_cast<double>(lines.length);
  Values means(lines.count());
  Values variances(lines.count());
  Values y(dy.size());
  Values dx(dy.size());
  Values gradAddend(dy.size());
  Values gradWeight(columns);
  Values gradBias(columns);
  for (int64_t line = 0; line < lines.count(); ++line) {
    if (centred) lines.along(line, [&](int64_t i) { means[line] += x[i] * share; });
    lines.along(line, [&](int64_t i) { variances[line] += std::pow(x[i] - means[line], 2) * share; });
    const double inverse = 1 / std::sqrt(variances[line] + kEps);
    const auto unit = [&](int64_t i) { return (x[i] - means[line]) * inverse; };
    double constant = 0;
    double slope = 0;
    lines.along(line, [&](int64_t i) {
      const int64_t j = i % columns;
      y[i] = unit(i) * weight[j] + bias[j] + addend[i];
      // Rounding may put it on either side of a kink.
      if (std::abs(y[i] - bounds.low) < 1e-4 || std::abs(y[i] - bounds.high) < 1e-4) dy[i] = 0;
      const double passed = gradAddend[i] = y[i] > bounds.low && y[i] < bounds.high ? dy[i] : 0;
      y[i] = std::clamp(y[i], bounds.low, bounds.high);
      gradWeight[j] += passed * unit(i);
      gradBias[j] += passed;
      dx[i] = passed * weight[j];
      constant += centred ? dx[i] * share : 0;
      slope += dx[i] * unit(i) * share;
    });
    lines.along(line, [&](int64_t i) { dx[i] = (dx[i] - constant - unit(i) * slope) * inverse; });
  }

  using namespace kernels;
  const Tensor gradOutput = trial.operand("gradOutput", {rows, columns}, dy).tensor;
  NormalizedRows found;
  BatchNormGradients gradients;
  if (!batch) {
    found = rowNorm(x.tensor, weight.tensor, bias.tensor, kEps, centred);
    gradients = rowNormBackward(gradOutput, x.tensor, found.moments, weight.tensor, kEps);
  } else if (ending == Plain || ending == Rectified) {
    const bool rectify = ending == Rectified;
    found.moments = planeMoments(x.tensor);
    found.output = batchNorm(x.tensor, found.moments, weight.tensor, bias.tensor, kEps, rectify);
    gradients = batchNormBackward(gradOutput, x.tensor, found.moments, weight.tensor, bias.tensor, kEps, rectify, true);
  } else {
    PlaneNormalization planes{x.tensor, weight.tensor, bias.tensor, kEps, true, {}, bounds, addend.tensor};
    found.output = normalizePlanes(planes);
    found.moments = {planes.moments.mean, planes.moments.variance};
    gradients.gradWeight = zerosLike(planes.moments.mean);
    gradients.gradBias = zerosLike(planes.moments.mean);
    const PlaneGradients passed = normalizePlanesBackward(
        gradOutput, planes, ending == ClampedSum ? found.output : Tensor(), {gradients.gradWeight, gradients.gradBias});
    gradients.gradInput = passed.input;
    if (ending == ClampedSum) trial.expect("gradAddend", passed.addend, gradAddend);
  }
  if (centred) trial.expect("mean", found.moments.mean, means);
  trial.expect("variance", found.moments.variance, variances);
  trial.expect("output", found.output, y);
  trial.expect("gradInput", gradients.gradInput, dx);
  if (!batch && !weight.tensor.defined()) return;
  trial.expect("gradWeight", gradients.gradWeight, gradWeight, rows);
  trial.expect("gradBias", gradients.gradBias, gradBias, rows);
}

SWEEP(batchNormalization) {
  const int64_t planes = trial.size("planes", around({trial.lanes(), 2 * trial.lanes()}, {1}));
  const Sizes rows = around({kPlaneRowsAtOnce, kRowsPerBlock, kRowsPerBlock + kPlaneRowsAtOnce, kFewestRowsToSample},
                            {2, 3 * grainFor(planes) + 1});
  checkNormalization(trial, trial.size("rows", rows), planes, true);
}

SWEEP(rowNormalization) {
  const int64_t length = trial.size("length", around({trial.lanes(), 2 * trial.lanes(), kLongestFusedRow}, {1}));
  const Sizes rows =
      around({kNormalizedRowsAtOnce, 2 * kNormalizedRowsAtOnce, kRowsPerBlock}, {1, 3 * grainFor(length) + 1});
  checkNormalization(trial, trial.size("rows", rows), length, false);
}

}  // namespace
}  // namespace sweep
