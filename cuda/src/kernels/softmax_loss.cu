// Softmax with its class loss and the gradient of that, with no copy of the scores.
#include "core/softmax_loss_problem.h"
#include "kernels/exponentials.h"
#include "kernels/launch.h"
#include "portable/class_loss.h"

namespace wick::gpu {
namespace {

template <class C>
struct LossTargets {
  LossTargets(const GpuBackend& gpu, const SoftmaxLossProblem& p)
      : labels{gpu.pointer<int64_t>(p.labels), gpu.pointer<C>(p.weights), p.scores.size(-1), p.ignored},
        hard(static_cast<C>(1 - p.smoothing)),
        even(static_cast<C>(p.smoothing / static_cast<double>(p.scores.size(-1)))),
        faultClaim(gpu.stream().faultClaim()),
        fault(gpu.stream().fault()) {}

  WICK_DEVICE void checkLabel(int64_t row) const {
    const int64_t label = labels.values[row];
    if ((label < 0 || label >= labels.classes) && label != labels.ignored && claim(faultClaim))
      *fault = {label, row, labels.classes, IndexRole::Label, true};
  }

  WICK_DEVICE C weightOfClass(int64_t c) const { return labels.weights != nullptr ? labels.weights[c] : 1; }
  WICK_DEVICE bool isSmoothed(int64_t row) const { return even != 0 && labels.values[row] != labels.ignored; }

  portable::Labels<C> labels;
  C hard;  ///< the share of a target that is at its label, and the share that each class has
  C even;
  int* faultClaim;
  Fault* fault;
};

/// Without scores it gives the sum of the labels' weights.
template <class T, int Width>
struct SoftmaxLoss {
  using C = ComputeType<T>;
  static constexpr int kMostThreads = kMostRowLanes;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const C share = gradient != nullptr && average ? 1 / divisor(thread) : 1;
    C loss = 0;
    C weights = 0;
    for (int64_t block = thread.block; block < rowBlocks; block += thread.blocks) {
      const RowShare<Width> own(thread, tiling, block);
      if (own.leads()) {
        targets.checkLabel(own.row);
        weights += targets.labels.weightOf(own.row);
      }
      if (scores == nullptr) continue;
      const Exponentials<C> row(own, scores);
      if (own.exists) loss += lossOf(own, row);
      if (gradient != nullptr) writeGradient(own, row, share);
    }
    loss = sumAmong(thread, thread.count, loss);
    weights = sumAmong(thread, thread.count, weights);
    if (thread.blocks > 1) {
      if (thread.index == 0) {
        partial[thread.block] = loss;
        partial[thread.blocks + thread.block] = weights;
      }
      if (!thread.isLastToArrive(ticket, thread.blocks)) return;
      loss = weights = 0;
      for (unsigned block = thread.index; block < thread.blocks; block += thread.count) {
        loss += loadFresh(partial + block);
        weights += loadFresh(partial + thread.blocks + block);
      }
      loss = sumAmong(thread, thread.count, loss);
      weights = sumAmong(thread, thread.count, weights);
    }
    if (thread.index == 0) *result = scores == nullptr ? weights : average && weights != 0 ? loss / weights : loss;
  }

  WICK_DEVICE C divisor(const Thread& thread) const {
    C weights = 0;
    if (totalWeight != nullptr) {
      weights = *totalWeight;
    } else {
      for (int64_t row = thread.index; row < tiling.rows; row += thread.count) weights += targets.labels.weightOf(row);
      weights = sumAmong(thread, thread.count, weights);
    }
    return weights != 0 ? weights : 1;
  }

  /// This thread's part of the row's.
  WICK_DEVICE C lossOf(const RowShare<Width>& own, const Exponentials<C>& row) const {
    const C logTotal = std::log(row.total);
    const auto surprise = [&](C score) { return logTotal - (score - row.largest); };
    C loss = 0;
    if (const C weight = own.leads() ? targets.labels.weightOf(own.row) : 0; weight != 0)
      loss = targets.hard * weight * surprise(convert<C>(scores[own.start + targets.labels.values[own.row]]));
    if (!targets.isSmoothed(own.row)) return loss;
    own.forEachPack([&](int64_t column) {
      const auto values = load<Width>(scores + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        if (const C share = targets.even * targets.weightOfClass(column + i); share != 0)
          loss += share * surprise(values[i]);
      }
    });
    return loss;
  }

  WICK_DEVICE void writeGradient(const RowShare<Width>& own, const Exponentials<C>& row, C share) const {
    C classWeights = 0;
    if (targets.even != 0) {
      own.forEachPack([&](int64_t column) {
        for (int i = 0; i < Width; ++i) classWeights += targets.weightOfClass(column + i);
      });
      classWeights = own.sum(classWeights);
    }
    if (!own.exists) return;
    const int64_t label = targets.labels.values[own.row];
    const C atLabel = targets.hard * targets.labels.weightOf(own.row) * share;
    const C atEach = targets.isSmoothed(own.row) ? targets.even * share : 0;
    const C mass = atLabel + atEach * classWeights;
    const C factor = mass / row.total;
    own.forEachPack([&](int64_t column) {
      auto values = load<Width>(scores + own.start + column);
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        // A row that counts for nothing may hold NaN.
        values[i] = mass != 0 ? std::exp(values[i] - row.largest) * factor : 0;
        if (column + i == label) values[i] -= atLabel;
        if (atEach != 0) values[i] -= atEach * targets.weightOfClass(column + i);
      }
      store(gradient + own.start + column, values);
    });
  }

  C* result;
  T* gradient;
  const T* scores;
  LossTargets<C> targets;
  bool average;
  const C* totalWeight;  ///< null if each block adds it up
  RowTiling tiling;
  int64_t rowBlocks = 0;
  C* partial = nullptr;
  unsigned* ticket = nullptr;
};

template <class T, int Width>
void launchLoss(const GpuBackend& gpu, Device device, SoftmaxLoss<T, Width> kernel) {
  Grid grid = kernel.tiling.grid();
  kernel.rowBlocks = grid.blocks;
  grid.blocks = std::min(grid.blocks, kMostLossBlocks);
  const Workspace<ComputeType<T>> partial(gpu, device, grid.blocks > 1 ? 2 * grid.blocks : 0);
  kernel.partial = partial.data();
  kernel.ticket = gpu.stream().tickets();
  launchBlocks(gpu, grid, kernel);
}

}  // namespace

bool GpuBackend::softmaxLoss(const SoftmaxLossProblem& problem) {
  if (!experimentalGpuPaths()) return false;
  const Tensor& loss = problem.loss;
  const Tensor& gradient = problem.gradient;
  const Tensor& scores = problem.scores;
  const int64_t rows = problem.labels.nElement();
  withPacks({&scores, &gradient}, scores.size(-1), [&]<class T, int Width>(T, PackWidth<Width>) {
    using C = ComputeType<T>;
    // The sums over a block need a whole warp.
    const auto tilingFor = [&](int64_t length) { return RowTiling(rows, length, Width, kMostRowLanes, kWarp); };
    const LossTargets<C> targets(*this, problem);
    const bool weighsFirst = gradient.defined() && problem.average && rows > kMostLabelsForEachBlock;
    const Workspace<C> totalWeight(*this, loss.device(), weighsFirst ? 1 : 0);
    if (weighsFirst)
      launchLoss<T, Width>(*this, loss.device(),
                           {totalWeight.data(), nullptr, nullptr, targets, true, nullptr, tilingFor(Width)});
    launchLoss<T, Width>(*this, loss.device(),
                         {pointer<C>(loss), pointer<T>(gradient), pointer<T>(scores), targets, problem.average,
                          totalWeight.data(), tilingFor(scores.size(-1))});
  });
  return true;
}

}  // namespace wick::gpu
