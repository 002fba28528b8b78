// The GPU's passes down columns, its element-wise kernel and its summed product.
#include "cuda/activations.h"

#include <wick/detail/gradients.h>
#include <wick/detail/normalization.h>

#include <limits>

namespace sweep {
namespace {

/// A tile has few rows and many columns, or few columns and many rows, which then go to several blocks.
Shape tiledMatrix(Trial& trial, const Activations& activations) {
  using namespace gpu;
  const int64_t columns =
      trial.size("columns", activations.lengthsOf(around({kPacksAcross, kWarp, kBlockThreads}, {1})));
  const bool wide = columns % activations.width == 0 && activations.width > 1;
  const int64_t packs = wide ? columns / activations.width : columns;
  const int64_t down = kBlockThreads / (packs == 1 ? 1 : wide || packs <= kPacksAcross ? kPacksAcross : kWarp);
  const Sizes edges = packs < kBlockThreads - 1
                          ? Sizes{kRowsInFlight, down * kRowsInFlight, 2 * down * kFewestRowsOfThread}
                          : Sizes{kRowsInFlight};
  return {trial.size("rows", around(edges, {2})), columns};
}

constexpr double kMostColumnWork = 8e4 * kCostOfElement;

SWEEP(gpuColumnSums) {
  const Activations activations(trial);
  const Shape sizes = tiledMatrix(trial, activations);
  const int64_t columns = sizes[1];
  if (!trial.affords(kCostOfElement * sizes.nElement(), kMostColumnWork)) return;
  const Operand x = activations.operand("x", sizes);
  const Operand dy = activations.operand("dy", sizes);
  const Operand weight = trial.operand("weight", {columns}, Layout::RowMajor);
  Operand gradBias = trial.destination("gradBias", {columns}, Layout::RowMajor);
  Operand gradWeight = trial.destination("gradWeight", {columns}, Layout::RowMajor);
  Values dx(x.values.size());
  for (int64_t i = 0; i < sizes.nElement(); ++i) {
    gradBias.values[i % columns] -= 0.5 * dy[i];
    gradWeight.values[i % columns] += 2 * x[i] * dy[i];
    dx[i] = dy[i] * weight[i % columns];
  }
  kernels::addSumTo(gradBias.tensor, dy.tensor, -0.5);
  const bool wanted = trial.pick("gradInput", {1, 1, 0}) == 1;
  const Tensor gradInput = kernels::multiplyBackward(gradWeight.tensor, x.tensor, dy.tensor, weight.tensor, 2, wanted);
  trial.expect("gradBias", gradBias.tensor, gradBias.values, static_cast<double>(sizes[0]));
  trial.expect("gradWeight", gradWeight.tensor, gradWeight.values, static_cast<double>(sizes[0]));
  if (wanted) activations.expect("gradInput", gradInput, dx);
}

/// Sums along the middle of (outer, length, inner): with as many tiles as fill the GPU, and with the most parts.
SWEEP(gpuSums) {
  using namespace gpu;
  const Activations activations(trial);
  const int64_t rowsOfPart = int64_t{kBlockThreads} * kFewestRowsOfThread;
  const int64_t outer = trial.size("outer", around({kBlocksToFill}, {1, 3}));
  const int64_t inner = trial.each("inner", outer > 3 ? Sizes{1} : Sizes{1, 3, 2 * activations.width});
  Sizes lengths = outer > 3 ? Sizes{kMostTermsForOneThread + 1} : around({kMostTermsForOneThread, 2 * rowsOfPart});
  if (outer * inner == 1) lengths.push_back((kMostColumnParts + 1) * rowsOfPart);
  const int64_t length = trial.size("length", lengths);
  const Shape sizes{outer, length, inner};
  if (!trial.affords(kCostOfElement * sizes.nElement())) return;
  const Operand x = activations.operand("x", sizes);
  const bool product = trial.flag("product");
  const Operand y = product ? activations.operand("y", sizes) : Operand();
  Values sums(outer * inner);
  for (int64_t i = 0; i < sizes.nElement(); ++i)
    sums[i / (length * inner) * inner + i % inner] += x[i] * (product ? y[i] : 1);
  trial.expect("sums", product ? sumProductTo(x.tensor, y.tensor, {outer, 1, inner}) : sum(x.tensor, 1), sums,
               static_cast<double>(length));
}

SWEEP(gpuBatchNormalization) {
  constexpr double kEps = 0.125;
  constexpr double kMomentum = 0.25;
  const Activations activations(trial);
  const Shape sizes = tiledMatrix(trial, activations);
  const int64_t planes = sizes[1];
  const auto rows = static_cast<double>(sizes[0]);
  const int64_t count = sizes.nElement();
  if (!trial.affords(kCostOfElement * count, kMostColumnWork)) return;
  const bool own = trial.pick("own moments", {1, 1, 1, 0}) == 1;
  const int64_t tail = trial.pick("0 plain, 1 clamped, 2 with an addend", {0, 1, 2});
  const kernels::Bounds bounds{0, trial.flag("ReLU") ? std::numeric_limits<double>::infinity() : 0.75};
  Values shifted = trial.random(count);
  for (double& value : shifted) value += 2;
  const Operand x = activations.operand("x", sizes, shifted);
  const Operand addend = tail == 2 ? activations.operand("addend", sizes) : Operand{Values(count), {}};
  const Operand weight = activations.parameter("weight", planes, 1);
  const Operand bias = activations.parameter("bias", planes, 0);
  Operand runningMean = trial.destination("running mean", {planes}, Layout::RowMajor);
  Operand runningVariance = trial.operand("running variance", {planes}, Values(planes, 0.5), Layout::RowMajor);
  Operand gradWeight = trial.destination("gradWeight", {planes}, Layout::RowMajor);
  Operand gradBias = trial.destination("gradBias", {planes}, Layout::RowMajor);

  Values mean = own ? Values(planes) : runningMean.values;
  Values variance = own ? Values(planes) : runningVariance.values;
  for (int64_t i = 0; own && i < count; ++i) mean[i % planes] += x[i] / rows;
  for (int64_t i = 0; own && i < count; ++i) variance[i % planes] += std::pow(x[i] - mean[i % planes], 2) / rows;
  for (int64_t j = 0; own && j < planes; ++j) {
    runningMean.values[j] += kMomentum * (mean[j] - runningMean[j]);
    runningVariance.values[j] += kMomentum * (variance[j] * rows / (rows - 1) - runningVariance[j]);
  }
  const auto unit = [&](int64_t i) { return (x[i] - mean[i % planes]) / std::sqrt(variance[i % planes] + kEps); };
  Values y(count);
  Values gradients = trial.random(count);
  for (int64_t i = 0; i < count; ++i) {
    y[i] = unit(i) * weight[i % planes] + bias[i % planes] + addend[i];
    // Rounding may put it on either side of a kink.
    if (std::abs(y[i] - bounds.low) < 1e-4 || std::abs(y[i] - bounds.high) < 1e-2) gradients[i] = 0;
  }
  const Operand dy = activations.operand("dy", sizes, gradients);
  Values passed = dy.values;
  Values plain(planes);
  Values along(planes);
  for (int64_t i = 0; i < count; ++i) {
    if (tail > 0 && (y[i] <= bounds.low || y[i] >= bounds.high)) passed[i] = 0;
    if (tail > 0) y[i] = std::clamp(y[i], bounds.low, bounds.high);
    plain[i % planes] += passed[i];
    along[i % planes] += passed[i] * unit(i);
  }
  Values dx(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t j = i % planes;
    dx[i] =
        (passed[i] - (own ? (plain[j] + unit(i) * along[j]) / rows : 0)) * weight[j] / std::sqrt(variance[j] + kEps);
  }
  for (int64_t j = 0; j < planes; ++j) {
    gradWeight.values[j] += 0.5 * along[j];
    gradBias.values[j] += 0.5 * plain[j];
  }

  kernels::PlaneNormalization p{x.tensor, weight.tensor, bias.tensor, kEps, own};
  (own ? p.running : p.moments) = {runningMean.tensor, runningVariance.tensor};
  p.momentum = kMomentum;
  p.addend = addend.tensor;
  p.affine = empty({2, planes}, trial.dtype, x.tensor.device());
  if (tail > 0) p.bounds = bounds;
  const Tensor output = kernels::normalizePlanes(p);
  const kernels::PlaneGradients found = kernels::normalizePlanesBackward(dy.tensor, p, tail == 2 ? output : Tensor(),
                                                                         {gradWeight.tensor, gradBias.tensor, 0.5});
  trial.expect("the kept weight", p.affine[0], weight.values);
  trial.expect("the kept bias", p.affine[1], bias.values);
  trial.expect("mean", p.moments.mean, mean);
  trial.expect("variance", p.moments.variance, variance);
  trial.expect("running mean", runningMean.tensor, runningMean.values);
  trial.expect("running variance", runningVariance.tensor, runningVariance.values);
  activations.expect("output", output, y);
  activations.expect("gradInput", found.input, dx);
  if (tail == 2) activations.expect("the addend's gradient", found.addend, passed);
  trial.expect("gradWeight", gradWeight.tensor, gradWeight.values, rows);
  trial.expect("gradBias", gradBias.tensor, gradBias.values, rows);
}

/// a + scale * b, where b may be a row, a column or part of a wider matrix, and Float32 beside BFloat16.
SWEEP(gpuElements) {
  using namespace gpu;
  const Activations activations(trial);
  const int64_t columns =
      trial.size("columns", around({kMapRun, 2 * kMapRun, kBlockThreads, kMapRun * kBlockThreads}, {1}));
  const int64_t rows = trial.size("rows", {1, 3});
  const int64_t form = trial.each("b: 0 whole, 1 a row, 2 a column, 3 with gaps", {0, 1, 2, 3});
  if (!trial.affords(kCostOfElement * 2 * rows * columns)) return;
  const int64_t pitch = form == 2 ? 1 : form == 3 ? (columns / kMapRun + 1) * kMapRun : columns;
  const Shape sizes{form == 1 ? 1 : 2, form == 1 ? 1 : rows + (form == 3 ? 1 : 0), pitch};
  const Operand a = activations.operand("a", {2, rows, columns});
  const Operand b =
      trial.flag("b is wide") ? trial.operand("b", sizes, Layout::RowMajor) : activations.operand("b", sizes);
  const Tensor part = form == 3 ? b.tensor.narrow(1, 0, rows).narrow(2, 0, columns) : b.tensor;
  Values sums = a.values;
  Values copied(sums.size());
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    const int64_t row = form == 1 ? 0 : i / columns / rows * sizes[1] + i / columns % rows;
    copied[i] = b[row * pitch + (form == 2 ? 0 : i % columns)];
    sums[i] -= 3 * copied[i];
  }
  activations.expect("the sum", a.tensor.add(part, -3), sums);
  trial.expect("a copy", empty(a.tensor.sizes(), trial.dtype, part.device()).copy(part), copied);
  activations.expect("a rounded copy", a.tensor.copy(part), copied);
}

/// c += Σ a[term] · b[term], where a's terms do not continue each other in memory.
SWEEP(gpuSummedProduct) {
  using namespace gpu;
  const Activations activations(trial);
  const int64_t edge = trial.each("0 rows, 1 columns, 2 depth", {0, 1, 2});
  const auto side = [&](const char* name, int64_t which, const Sizes& edges) {
    return edge == which ? trial.size(name, around(edges, {1})) : trial.pick(name, {2, 3, 5});
  };
  const int64_t rows = side("rows", 0, {kProductSide, kMostTileRows});
  const int64_t columns = side("columns", 1, {kProductSide, kMostTileColumns});
  const int64_t depth = side(
      "depth", 2, {kProductStep / 2, kProductChunk / 2, kLeastDepthOfSlice, kMostDepthSlices * kLeastDepthOfSlice / 2});
  const int64_t batch = depth > kLeastDepthOfSlice + 1 ? 1 : trial.pick("batch", {1, 2});
  const int64_t terms = edge == 2 ? 2 : trial.pick("terms", {2, 3});
  if (!trial.affords(kCostOfElement * batch * terms * depth * (rows + columns))) return;
  const bool transposed = trial.flag("b is transposed");
  const Operand a = activations.operand("a", {terms, batch, rows, depth});
  const Operand b =
      activations.operand("b", transposed ? Shape{terms, 1, columns, depth} : Shape{terms, 1, depth, columns});
  const bool narrowResult = activations.narrow && trial.flag("c is BFloat16");
  const Shape sizes{batch, rows, columns};
  Operand c = narrowResult ? activations.operand("c", sizes) : trial.destination("c", sizes);
  for (int64_t i = 0; i < sizes.nElement(); ++i) {
    for (int64_t term = 0; term < terms; ++term) {
      for (int64_t k = 0; k < depth; ++k) {
        const int64_t inB = transposed ? i % columns * depth + k : k * columns + i % columns;
        c.values[i] += 0.5 * a[(term * batch * rows + i / columns) * depth + k] * b[term * depth * columns + inB];
      }
    }
  }
  addMatmul(c.tensor, a.tensor, transposed ? b.tensor.transpose(2, 3) : b.tensor, 0.5);
  const auto count = static_cast<double>(terms * depth);
  narrowResult ? activations.expect("c", c.tensor, c.values, count) : trial.expect("c", c.tensor, c.values, count);
}

}  // namespace
}  // namespace sweep
