// The GPU's passes along rows.
#include "cuda/activations.h"

#include <wick/detail/gradients.h>
#include <wick/detail/normalization.h>
#include <wick/kernels.h>

#include <limits>

namespace sweep {
namespace {

/// Rows for one thread, for a warp, for a block and for the largest block; and enough of them for a second block.
Shape teamedMatrix(Trial& trial, const Activations& activations) {
  using namespace gpu;
  Sizes packs = around({kPacksOfLane, kPacksOfLane * kWarp}, {1, kPacksOfLane * kBlockThreads + 1});
  Sizes lengths = activations.lengthsOf(packs);
  lengths.insert(lengths.end(), {kPacksOfLane * kMostRowLanes - 1, kPacksOfLane * kMostRowLanes + 1});
  const int64_t length = trial.size("length", lengths);
  const int64_t inBlock = length <= kPacksOfLane * activations.width ? kBlockThreads : kBlockThreads / kWarp;
  return {trial.size("rows", length > kPacksOfLane * kBlockThreads ? Sizes{2} : around({inBlock}, {1})), length};
}

SWEEP(gpuRowNormalization) {
  constexpr double kEps = 0.125;
  const Activations activations(trial);
  const Shape sizes = teamedMatrix(trial, activations);
  const int64_t length = sizes[1];
  const int64_t count = sizes.nElement();
  if (!trial.affords(kCostOfElement * count)) return;
  const bool centred = trial.flag("centred");
  Values shifted = trial.random(count);
  for (double& value : shifted) value += 2;
  const Operand x = activations.operand("x", sizes, shifted);
  const Operand dy = activations.operand("dy", sizes);
  const Operand weight = activations.parameter("weight", length, 1);
  const Operand bias = activations.parameter("bias", length, 0);
  Operand gradWeight = trial.destination("gradWeight", {length}, Layout::RowMajor);
  Operand gradBias = trial.destination("gradBias", {length}, Layout::RowMajor);

  const double share = 1 / static_cast<double>(length);
  Values means(sizes[0]);
  Values variances(sizes[0]);
  Values constants(sizes[0]);
  Values slopes(sizes[0]);
  Values y(count);
  Values dx(count);
  for (int64_t i = 0; centred && i < count; ++i) means[i / length] += x[i] * share;
  for (int64_t i = 0; i < count; ++i) variances[i / length] += std::pow(x[i] - means[i / length], 2) * share;
  const auto inverse = [&](int64_t i) { return 1 / std::sqrt(variances[i / length] + kEps); };
  const auto unit = [&](int64_t i) { return (x[i] - means[i / length]) * inverse(i); };
  for (int64_t i = 0; i < count; ++i) {
    y[i] = unit(i) * weight[i % length] + bias[i % length];
    dx[i] = dy[i] * weight[i % length];
    constants[i / length] += centred ? dx[i] * share : 0;
    slopes[i / length] += dx[i] * unit(i) * share;
    gradWeight.values[i % length] -= dy[i] * unit(i);
    gradBias.values[i % length] -= dy[i];
  }
  for (int64_t i = 0; i < count; ++i)
    dx[i] = (dx[i] - constants[i / length] - unit(i) * slopes[i / length]) * inverse(i);

  const kernels::NormalizedRows found = kernels::rowNorm(x.tensor, weight.tensor, bias.tensor, kEps, centred);
  const bool learns = weight.tensor.defined();
  const Tensor gradInput = kernels::rowNormBackwardInto(
      learns ? kernels::AffineGradients{gradWeight.tensor, gradBias.tensor, -1} : kernels::AffineGradients(), dy.tensor,
      x.tensor, found.moments, weight.tensor, kEps);
  if (centred) trial.expect("mean", found.moments.mean, means);
  trial.expect("variance", found.moments.variance, variances);
  activations.expect("output", found.output, y);
  activations.expect("gradInput", gradInput, dx);
  if (!learns) return;
  trial.expect("gradWeight", gradWeight.tensor, gradWeight.values, static_cast<double>(sizes[0]));
  trial.expect("gradBias", gradBias.tensor, gradBias.values, static_cast<double>(sizes[0]));
}

/// Scores whose exponentials overflow, with -∞ as the second of each row that has one.
Operand scoresFor(Trial& trial, const Activations& activations, const Shape& sizes, bool masked) {
  Values scores = trial.random(sizes.nElement());
  const double shift = activations.narrow ? 100 : 1000;
  for (int64_t i = 0; i < sizes.nElement(); ++i)
    scores[i] = masked && i % sizes[1] == 1 ? -std::numeric_limits<double>::infinity() : 4 * scores[i] + shift;
  return activations.operand("scores", sizes, scores);
}

Values logProbabilitiesOf(const Values& scores, int64_t length) {
  Values logs = scores;
  for (auto row = logs.begin(); row != logs.end(); row += length) {
    const double first = *row;
    double total = 0;
    std::for_each(row, row + length, [&](double score) { total += std::exp(score - first); });
    std::for_each(row, row + length, [&](double& score) { score = score - first - std::log(total); });
  }
  return logs;
}

SWEEP(gpuSoftmax) {
  const Activations activations(trial);
  const Shape sizes = teamedMatrix(trial, activations);
  const int64_t length = sizes[1];
  if (!trial.affords(kCostOfElement * sizes.nElement())) return;
  const bool logarithm = trial.flag("logarithm");
  const Operand x = scoresFor(trial, activations, sizes, trial.flag("masked"));
  const Operand dy = activations.operand("dy", sizes);
  Values expected = logProbabilitiesOf(x.values, length);
  for (double& value : expected) value = logarithm ? value : std::exp(value);
  const Operand y = activations.operand("y", sizes, expected);
  Values totals(sizes[0]);
  Values dx(expected.size());
  for (int64_t i = 0; i < sizes.nElement(); ++i) totals[i / length] += logarithm ? dy[i] : dy[i] * y[i];
  for (int64_t i = 0; i < sizes.nElement(); ++i)
    dx[i] = logarithm ? dy[i] - std::exp(y[i]) * totals[i / length] : y[i] * (dy[i] - totals[i / length]);

  const double terms = logarithm ? 1 : std::pow(length, -2);
  activations.expect("output", logarithm ? logSoftmax(x.tensor, 1) : softmax(x.tensor, 1), expected, terms);
  activations.expect("gradInput",
                     (logarithm ? kernels::logSoftmaxBackward : kernels::softmaxBackward)(dy.tensor, y.tensor, 1), dx,
                     terms);
}

void checkSoftmaxLoss(Trial& trial, const Activations& activations, const Shape& sizes) {
  const int64_t classes = sizes[1];
  if (!trial.affords(kCostOfElement * sizes.nElement())) return;
  const Operand x = scoresFor(trial, activations, sizes, false);
  Values positive = trial.random(classes);
  for (double& weight : positive) weight += 1;
  const Operand weights = trial.flag("weighted") ? trial.operand("weights", {classes}, positive, Layout::RowMajor)
                                                 : Operand{Values(classes, 1), {}};
  const kernels::ClassLossOptions options{true, weights.tensor, trial.pick("average", {1, 1, 0}) == 1, -100,
                                          trial.flag("smoothed") ? 0.25 : 0};
  Sizes labels;
  for (const double draw : trial.random(sizes[0]))
    labels.push_back(draw < -0.8 ? options.ignored : static_cast<int64_t>(std::abs(draw) * 1e6) % classes);

  const Values logs = logProbabilitiesOf(x.values, classes);
  double total = 0;
  for (const int64_t label : labels) total += label >= 0 ? weights[label] : 0;
  const double share = options.average && total > 0 ? 1 / total : 1;
  double loss = 0;
  Values dx(logs.size());
  for (int64_t row = 0; row < sizes[0]; ++row) {
    double mass = 0;
    for (int64_t c = 0, i = row * classes; labels[row] >= 0 && c < classes; ++c, ++i) {
      const double target =
          (c == labels[row] ? 1 - options.smoothing : 0) + options.smoothing / static_cast<double>(classes);
      dx[i] = -target * weights[c] * share;
      loss += dx[i] * logs[i];
      mass -= dx[i];
    }
    for (int64_t i = row * classes; i < (row + 1) * classes; ++i) dx[i] += mass * std::exp(logs[i]);
  }

  const Tensor given = fromData(std::span<const int64_t>(labels), {sizes[0]}).to(x.tensor.device());
  const kernels::ClassLossAndGradient both = kernels::classLossAndGradient(x.tensor, given, options);
  trial.expect("loss", kernels::classLossOnDevice(x.tensor, given, options), {loss});
  trial.expect("the gradient's loss", both.loss, {loss});
  activations.expect("gradient", both.gradient, dx, share * share);
}

SWEEP(gpuSoftmaxLoss) {
  const Activations activations(trial);
  checkSoftmaxLoss(trial, activations, teamedMatrix(trial, activations));
}

/// More labels than each block weighs, more rows than the blocks take at once, and the classes of a language model.
SWEEP(gpuSoftmaxLossLimits) {
  using namespace gpu;
  const Activations activations(trial);
  const int64_t rows = trial.size("rows", around({kMostLabelsForEachBlock}, {1, kMostLossBlocks * kBlockThreads + 1}));
  checkSoftmaxLoss(trial, activations, {rows, rows == 1 ? trial.each("classes", {50257, 50304}) : 2});
}

}  // namespace
}  // namespace sweep
