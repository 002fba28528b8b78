// Each formula has one kernel here, which computes in Float32. Whether an operand is stored as BFloat16 is a branch
// that all threads take alike: a kernel for each mix would multiply the time to compile and the size of the library.
#include "kernels/wide_map.h"

#include "kernels/packs.h"
#include "portable/scalar_formulas.h"

#include <optional>

namespace wick::gpu {
namespace {

/// Steps of recurrences and of optimizers have more, and have kernels of their own where they matter.
constexpr int kMostWideOperands = 8;

/// A Loop in 32 bits. A thread has a run of neighbouring elements of the innermost dimension.
struct WideLoop {
  template <int Count>
  WICK_DEVICE uint32_t locate(uint32_t index, uint32_t (&offsets)[Count]) const {
    uint32_t rest = rank > 1 ? index / sizes[0] : 0;
    const uint32_t first = (index - rest * sizes[0]) * run;
    WICK_UNROLLED
    for (int i = 0; i < Count; ++i) offsets[i] = first * strides[0][i];
    WICK_UNROLLED_BY(1)
    for (int d = 1; d < rank; ++d) {
      const uint32_t outer = d + 1 < rank ? rest / sizes[d] : 0;
      WICK_UNROLLED
      for (int i = 0; i < Count; ++i) offsets[i] += (rest - outer * sizes[d]) * strides[d][i];
      rest = outer;
    }
    return length - first < run ? length - first : run;
  }

  WICK_DEVICE bool isNarrow(int operand) const { return ((narrow >> operand) & 1U) != 0; }
  template <class T>
  WICK_DEVICE T* at(int operand, uint32_t offset) const {
    return static_cast<T*>(data[operand]) + offset;
  }

  uint32_t threads;
  uint32_t run;     ///< kMapRun if every operand's runs are packs, and otherwise 1
  uint32_t length;  ///< of the innermost dimension in elements; `sizes` has it in runs
  uint32_t narrow;  ///< a bit for each operand that is BFloat16
  int rank;
  uint32_t sizes[Shape::kMaxRank];
  uint32_t strides[Shape::kMaxRank][kMostWideOperands];
  void* data[kMostWideOperands];
};

std::optional<WideLoop> wideLoopOf(const GpuBackend& gpu, Operands operands) {
  if (operands.size() > kMostWideOperands) return {};
  const Loop loop(operands);
  if (loop.count() > INT32_MAX) return {};
  WideLoop wide{};
  wide.rank = loop.rank == 2 && loop.sizes[1] == 1 ? 1 : loop.rank;
  bool packs = true;
  for (int i = 0; i < loop.operands; ++i) {
    const DType dtype = operands[i]->dtype();
    if (dtype != DType::Float32 && dtype != DType::BFloat16) return {};
    wide.narrow |= dtype == DType::BFloat16 ? 1U << i : 0;
    wide.data[i] = gpu.pointer(*operands[i]);
    packs = packs && reinterpret_cast<uintptr_t>(wide.data[i]) % (kMapRun * elementSize(dtype)) == 0;
    int64_t reach = 0;
    for (int d = 0; d < wide.rank; ++d) {
      packs = packs && (d == 0 ? loop.strides[d][i] == 1 : loop.strides[d][i] % kMapRun == 0);
      reach += (loop.sizes[d] - 1) * loop.strides[d][i];
      wide.sizes[d] = static_cast<uint32_t>(loop.sizes[d]);
      wide.strides[d][i] = static_cast<uint32_t>(loop.strides[d][i]);
    }
    if (reach > INT32_MAX) return {};
  }
  if (!packs && wide.narrow == 0) return {};
  wide.run = packs ? kMapRun : 1;
  wide.length = wide.sizes[0];
  wide.sizes[0] = static_cast<uint32_t>(partsOfSize(wide.length, wide.run));
  wide.threads = static_cast<uint32_t>(loop.count() / wide.length * wide.sizes[0]);
  return wide;
}

template <class F>
struct WideMap {
  static constexpr int kOperands = F::kOutputs + F::kInputs;
  static constexpr int kMostThreads = kBlockThreads;

  WICK_DEVICE void operator()(const Thread& thread) const {
    const uint32_t index = thread.block * thread.count + thread.index;
    if (index >= loop.threads) return;
    uint32_t offsets[kOperands];
    const uint32_t count = loop.locate(index, offsets);
    if (count == kMapRun) return mapPack(offsets);
    WICK_UNROLLED_BY(1)
    for (uint32_t element = 0; element < count; ++element) mapElement(offsets, element);
  }

  WICK_DEVICE void mapPack(const uint32_t (&offsets)[kOperands]) const {
    // Nothing is widened until all is loaded, so that the loads are in flight together.
    Pack<float, kMapRun> wide[F::kInputs] = {};
    Pack<uint32_t, kMapRun / 2> pairs[F::kInputs] = {};
    WICK_UNROLLED
    for (int i = 0; i < F::kInputs; ++i) {
      const int k = F::kOutputs + i;
      if (loop.isNarrow(k)) {
        pairs[i] = loadStored<kMapRun / 2>(reinterpret_cast<const uint32_t*>(loop.at<BrainFloat>(k, offsets[k])));
      } else {
        wide[i] = loadStored<kMapRun>(loop.at<float>(k, offsets[k]));
      }
    }
    Pack<float, kMapRun> results[F::kOutputs];
    WICK_UNROLLED
    for (int element = 0; element < kMapRun; ++element) {
      float x[F::kInputs];
      float y[F::kOutputs];
      WICK_UNROLLED
      for (int i = 0; i < F::kInputs; ++i) {
        const uint32_t pair = pairs[i][element / 2];
        const float widened = bitCast<float>(element % 2 == 0 ? pair << 16 : pair & 0xFFFF0000U);
        x[i] = loop.isNarrow(F::kOutputs + i) ? widened : wide[i][element];
      }
      F::apply(x, constants, y);
      WICK_UNROLLED
      for (int i = 0; i < F::kOutputs; ++i) results[i][element] = y[i];
    }
    WICK_UNROLLED
    for (int i = 0; i < F::kOutputs; ++i) {
      if (loop.isNarrow(i)) {
        store(loop.at<BrainFloat>(i, offsets[i]), results[i]);
      } else {
        store(loop.at<float>(i, offsets[i]), results[i]);
      }
    }
  }

  WICK_DEVICE void mapElement(const uint32_t (&offsets)[kOperands], uint32_t element) const {
    float x[F::kInputs];
    float y[F::kOutputs];
    WICK_UNROLLED
    for (int i = 0; i < F::kInputs; ++i) {
      const int k = F::kOutputs + i;
      x[i] = loop.isNarrow(k) ? widen(loop.at<BrainFloat>(k, offsets[k])[element])
                              : loop.at<float>(k, offsets[k])[element];
    }
    F::apply(x, constants, y);
    WICK_UNROLLED
    for (int i = 0; i < F::kOutputs; ++i) {
      if (loop.isNarrow(i)) {
        loop.at<BrainFloat>(i, offsets[i])[element] = roundTo<BrainFloat>(y[i]);
      } else {
        loop.at<float>(i, offsets[i])[element] = y[i];
      }
    }
  }

  WideLoop loop;
  float constants[kMostConstants];
};

struct Unchanged : OnFloats<1> {
  static WICK_DEVICE void apply(const float* in, const float* /*constants*/, float* out) { *out = *in; }
};

template <class F>
void launchWide(const GpuBackend& gpu, const WideLoop& loop, const Constants& constants) {
  if constexpr (F::kOutputs + F::kInputs <= kMostWideOperands) {
    WideMap<F> kernel{loop, {}};
    for (int i = 0; i < kMostConstants; ++i) kernel.constants[i] = convert<float>(constants[i]);
    launchBlocks(gpu, {partsOfSize(loop.threads, kBlockThreads), powerOfTwoFor(loop.threads, kBlockThreads)}, kernel);
  }
}

}  // namespace

bool mapWide(const GpuBackend& gpu, Formula formula, Operands operands, const Constants& constants) {
  const std::optional<WideLoop> loop = experimentalGpuPaths() ? wideLoopOf(gpu, operands) : std::nullopt;
  if (loop) scalar::withFormula(formula, [&]<class F>(F) { launchWide<F>(gpu, *loop, constants); });
  return loop.has_value();
}

bool copyWide(const GpuBackend& gpu, const Tensor& to, const Tensor& from) {
  // Through Float32, a NaN would not keep its bits.
  if (!experimentalGpuPaths() || (to.dtype() == DType::BFloat16 && from.dtype() == DType::BFloat16)) return false;
  const std::optional<WideLoop> loop = wideLoopOf(gpu, std::array{&to, &from});
  if (loop) launchWide<Unchanged>(gpu, *loop, {});
  return loop.has_value();
}

bool GpuBackend::mapBFloat16(Formula formula, Operands operands, const Constants& constants) {
  return mapWide(*this, formula, operands, constants);
}

}  // namespace wick::gpu
