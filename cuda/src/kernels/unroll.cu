// All steps of a small recurrence as one kernel. A step's product on cuBLAS takes far longer to launch than to run.
#include "kernels/launch.h"
#include "portable/scalar_formulas.h"

namespace wick::gpu {
namespace {

// Each sample reads all the weights at each step. Beyond these, that takes longer than the launches that it saves.
constexpr int64_t kMostWeights = 1 << 18;
constexpr int64_t kMostMultiplyAdds = 1 << 25;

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
    for (int unit = lane; unit < units; unit += lanes) {
      for (int column = unit; hasProduct && column < columns; column += units) {
        T total = sums.at(step, sample)[column];
        for (int slice = 0; slice < slices; ++slice) total += own[slice * columns + column];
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

template <class T, class F>
void launchSteps(const GpuBackend& gpu, const Unrolling& u) {
  constexpr int kFewestTermsInSlice = 2;
  const Tensor weights = u.weights.contiguous();
  const auto depth = static_cast<int>(weights.size(0));
  const auto columns = static_cast<int>(weights.size(1));
  const int slices = std::max(1, std::min(GpuBackend::kMostLanes / columns, depth / kFewestTermsInSlice));
  const Tensor partial = empty({u.sums.size(1), slices, columns}, weights.dtype(), weights.device());
  const auto rowsOf = [&](const Tensor& x) { return StepRows<T>{gpu.pointer<T>(x), x.stride(0), x.stride(1)}; };
  RecurrentSteps<T, F> kernel{std::min(slices * columns, GpuBackend::kMostLanes),
                              depth,
                              columns,
                              slices,
                              static_cast<int>(u.operands[0]->size(2)),
                              u.stepAt(0),
                              u.startsAtZero,
                              gpu.pointer<T>(weights),
                              gpu.pointer<T>(partial),
                              rowsOf(u.sums),
                              rowsOf(u.sources),
                              {}};
  for (size_t k = 0; k < u.operands.size(); ++k) kernel.operands[k] = rowsOf(*u.operands[k]);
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
