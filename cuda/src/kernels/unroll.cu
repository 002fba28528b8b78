// All steps of a small recurrence as one kernel. A step's product on cuBLAS takes far longer to launch than to run.
#include "kernels/launch.h"
#include "kernels/packs.h"
#include "portable/scalar_formulas.h"

#include <algorithm>

namespace wick::gpu {
namespace {

// Each sample reads all the weights at each step. Beyond these, that takes longer than the launches that it saves.
constexpr int64_t kMostWeights = 1 << 18;
constexpr int64_t kMostMultiplyAdds = 1 << 25;
constexpr int kFewestTermsInSlice = 2;

template <class T>
struct StepRows {
  WICK_PORTABLE T* at(int64_t step, int64_t sample) const { return data + step * stepStride + sample * sampleStride; }

  T* data;
  int64_t stepStride;
  int64_t sampleStride;
};

/// A group is a sample. In one phase its lanes share a step's product out, with the depth cut into slices. In the next
/// they add the slices up and apply the formula.
template <class T, class F>
struct RecurrentSteps {
  static constexpr int kOperands = F::kOutputs + F::kInputs;

  int lanes;
  int depth;
  int columns;
  int slices;
  int units;
  int64_t lastStep;  ///< where to start, or 0 to go forward
  bool startsAtZero;
  const T* weights;
  T* partial;  ///< (batch, slices, columns)
  StepRows<T> sums;
  StepRows<T> sources;
  StepRows<T> operands[kOperands];

  WICK_PORTABLE void operator()(int64_t sample, int64_t phase, int lane) const {
    const int64_t step = lastStep > 0 ? lastStep - phase / 2 : phase / 2;
    const bool hasProduct = phase > 1 || !startsAtZero;
    T* own = partial + sample * slices * columns;
    if (phase % 2 == 0) {
      const T* source = sources.at(step, sample);
      for (int i = lane; hasProduct && i < slices * columns; i += lanes) {
        T total = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 16
#endif
        for (int k = i / columns, at = i; k < depth; k += slices, at += slices * columns)
          total += source[k] * weights[at];
        own[i] = total;
      }
      return;
    }
    finishStep(step, sample, lane, hasProduct, own, columns);
  }

  /// `products` has a row of `pitch` elements for each slice.
  WICK_PORTABLE void finishStep(int64_t step, int64_t sample, int lane, bool hasProduct, const T* products,
                                int pitch) const {
    for (int unit = lane; unit < units; unit += lanes) {
      for (int column = unit; hasProduct && column < columns; column += units) {
        T total = sums.at(step, sample)[column];
        for (int slice = 0; slice < slices; ++slice) total += products[slice * pitch + column];
        sums.at(step, sample)[column] = total;
      }
      T x[F::kInputs];
      T y[F::kOutputs];
      for (int i = 0; i < F::kInputs; ++i) x[i] = operands[F::kOutputs + i].at(step, sample)[unit];
      F::apply(x, x, y);  // they have no constants
      for (int i = 0; i < F::kOutputs; ++i) operands[i].at(step, sample)[unit] = y[i];
    }
  }
};

/// The same with a block for each sample, which holds the weights in its shared memory, in rows of `pitch`. A thread
/// has one slice of a pack of columns.
template <class T, class F>
struct StepsOnChip {
  static constexpr int kMostThreads = kMostStepThreads;
  static constexpr int kWidth = kPackBytes / sizeof(T);

  /// The weights, the slices of a step's product, and its source.
  size_t sharedBytes() const { return sizeof(T) * (static_cast<size_t>(s.depth + s.slices) * pitch + s.depth); }

  WICK_DEVICE void operator()(const Thread& thread) const {
    T* const weights = thread.shared<T>();
    T* const products = weights + s.depth * pitch;
    T* const source = products + s.slices * pitch;
    WICK_UNROLLED_BY(8)
    for (int i = thread.index; i < s.depth * pitch; i += thread.count)
      weights[i] = i % pitch < s.columns ? s.weights[i / pitch * s.columns + i % pitch] : 0;
    for (int64_t i = 0; i < steps; ++i) {
      const int64_t step = s.lastStep > 0 ? s.lastStep - i : i;
      const bool hasProduct = i > 0 || !s.startsAtZero;
      if (hasProduct) {
        for (int k = thread.index; k < s.depth; k += thread.count) source[k] = s.sources.at(step, thread.block)[k];
        thread.barrier();
        multiply(thread, products, source, weights);
        thread.barrier();
      }
      s.finishStep(step, thread.block, thread.index, hasProduct, products, pitch);
      thread.barrier();
    }
  }

  WICK_DEVICE void multiply(const Thread& thread, T* products, const T* source, const T* weights) const {
    for (int first = thread.index * kWidth; first < s.slices * pitch; first += thread.count * kWidth) {
      Pack<T, kWidth> total = {};
      WICK_UNROLLED_BY(4)
      for (int k = first / pitch, at = first; k < s.depth; k += s.slices, at += s.slices * pitch) {
        const auto row = loadStored<kWidth>(weights + at);
        WICK_UNROLLED
        for (int i = 0; i < kWidth; ++i) total.values[i] += source[k] * row.values[i];
      }
      store(products + first, total);
    }
  }

  RecurrentSteps<T, F> s;
  int pitch;
  int64_t steps;
};

/// Returns false if the weights do not fit.
template <class T, class F>
bool launchStepsOnChip(const GpuBackend& gpu, const Unrolling& u, const RecurrentSteps<T, F>& steps) {
  constexpr int kWidth = StepsOnChip<T, F>::kWidth;
  const auto packs = static_cast<int>(partsOfSize(steps.columns, kWidth));
  StepsOnChip<T, F> kernel{steps, packs * kWidth, u.steps()};
  kernel.s.slices =
      std::max(1, std::min({kMostStepSlices, kMostStepThreads / packs, steps.depth / kFewestTermsInSlice}));
  kernel.s.lanes = std::min(kMostStepThreads, std::max(kernel.s.slices * packs, steps.units));
  if (kernel.sharedBytes() > mostSharedBytes(gpu)) return false;
  launchBlocks(gpu, {u.sums.size(1), kernel.s.lanes, kernel.sharedBytes()}, kernel);
  return true;
}

template <class T, class F>
void launchSteps(const GpuBackend& gpu, const Unrolling& u) {
  const Tensor weights = u.weights.contiguous();
  const auto depth = static_cast<int>(weights.size(0));
  const auto columns = static_cast<int>(weights.size(1));
  const int slices = std::max(1, std::min(GpuBackend::kMostLanes / columns, depth / kFewestTermsInSlice));
  const auto rowsOf = [&](const Tensor& x) { return StepRows<T>{gpu.pointer<T>(x), x.stride(0), x.stride(1)}; };
  RecurrentSteps<T, F> kernel{std::min(slices * columns, GpuBackend::kMostLanes),
                              depth,
                              columns,
                              slices,
                              static_cast<int>(u.operands[0]->size(2)),
                              u.stepAt(0),
                              u.startsAtZero,
                              gpu.pointer<T>(weights),
                              nullptr,
                              rowsOf(u.sums),
                              rowsOf(u.sources),
                              {}};
  for (size_t k = 0; k < u.operands.size(); ++k) kernel.operands[k] = rowsOf(*u.operands[k]);
  if (experimentalGpuPaths() && launchStepsOnChip(gpu, u, kernel)) return;
  const Tensor partial = empty({u.sums.size(1), slices, columns}, weights.dtype(), weights.device());
  kernel.partial = gpu.pointer<T>(partial);
  gpu.launchInPhases(u.sums.size(1), 2 * u.steps(), kernel);
}

template <class F>
bool launchStepsOf(const GpuBackend& gpu, const Unrolling& u) {
  withFloatType(u.sums.dtype(), [&]<class T>(T) { launchSteps<T, F>(gpu, u); });
  return true;
}

}  // namespace

bool GpuBackend::unroll(const Unrolling& u) {
  const int64_t weights = u.weights.nElement();
  if (weights > kMostWeights || weights * u.sums.size(1) > kMostMultiplyAdds) return false;
  switch (u.formula) {
    case Formula::LLTMForward: return launchStepsOf<scalar::LLTMForward>(*this, u);
    case Formula::LLTMBackward: return launchStepsOf<scalar::LLTMBackward>(*this, u);
    case Formula::LSTMForward: return launchStepsOf<scalar::LSTMForward>(*this, u);
    case Formula::LSTMBackward: return launchStepsOf<scalar::LSTMBackward>(*this, u);
    case Formula::GRUForward: return launchStepsOf<scalar::GRUForward>(*this, u);
    case Formula::GRUBackward: return launchStepsOf<scalar::GRUBackward>(*this, u);
    default: return false;
  }
}

}  // namespace wick::gpu
