// Sums in one launch, and the backward pass of a product with a row of weights.
#include "kernels/columns.h"

namespace wick::gpu {
namespace {

template <class T, int Width>
struct SumOfTerms {
  using C = ComputeType<T>;
  using Total = Sums<C, 1>;
  static constexpr int kWidth = Width;

  WICK_DEVICE void gather(const Strip& strip, Total (&totals)[Width]) const {
    const auto shift = loadSinglyOr<Width>(center, strip.index, 0);
    WICK_UNROLLED_BY(kRowsInFlight)
    for (int row = 0; row < strip.count; ++row) {
      const auto terms = load<Width>(x + strip.at(row));
      const auto factors = y != nullptr ? load<Width>(y + strip.at(row)) : terms;
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        const C term = terms[i] - shift[i];
        totals[i].values[0] += term * (square ? term : y != nullptr ? factors[i] : 1);
      }
    }
  }

  WICK_DEVICE void finish(int64_t index, const Total& total) const {
    to[index] = adds ? to[index] + scale * total.values[0] : total.values[0];
  }

  C* to;
  const T* x;
  const T* y;
  const C* center;
  bool square;
  bool adds;
  C scale;
};

template <class T, int Width>
struct GradientsOfProduct {
  using C = ComputeType<T>;
  using Total = Sums<C, 1>;
  static constexpr int kWidth = Width;

  WICK_DEVICE void gather(const Strip& strip, Total (&totals)[Width]) const {
    const auto gain = loadSinglyOr<Width>(weight, strip.column, 1);
    for (int row = 0; row < strip.count; ++row) {
      const auto x = load<Width>(input + strip.at(row));
      auto gradient = load<Width>(gradOutput + strip.at(row));
      WICK_UNROLLED
      for (int i = 0; i < Width; ++i) {
        totals[i].values[0] += x[i] * gradient[i];
        gradient[i] *= gain[i];
      }
      if (gradInput != nullptr) store(gradInput + strip.at(row), gradient);
    }
  }

  WICK_DEVICE void finish(int64_t index, const Total& total) const { gradWeight[index] += scale * total.values[0]; }

  T* gradInput;
  C* gradWeight;
  const T* input;
  const T* gradOutput;
  const C* weight;
  C scale;
};

void sumInBlocks(const GpuBackend& gpu, const Tensor& to, const SumTerms& terms, Extent extent, bool adds,
                 double scale) {
  withPacks({&terms.x, &terms.y}, extent.inner, [&]<class T, int Width>(T, PackWidth<Width>) {
    using C = ComputeType<T>;
    passDownColumns(gpu, to.device(), extent,
                    SumOfTerms<T, Width>{gpu.pointer<C>(to), gpu.pointer<T>(terms.x), gpu.pointer<T>(terms.y),
                                         gpu.pointer<C>(terms.center), terms.square, adds, static_cast<C>(scale)});
  });
}

}  // namespace

void GpuBackend::sum(const Tensor& to, const SumTerms& terms, Extent extent) {
  const bool fewTerms = extent.length <= kMostTermsForOneThread;
  if (terms.x.dtype() == DType::BFloat16 || (experimentalGpuPaths() && isFloating(to.dtype()) && !fewTerms))
    return sumInBlocks(*this, to, terms, extent, false, 1);
  PortableBackend::sum(to, terms, extent);
}

bool GpuBackend::addSum(const Tensor& to, const SumTerms& terms, Extent extent, double scale) {
  if (!experimentalGpuPaths()) return false;
  sumInBlocks(*this, to, terms, extent, true, scale);
  return true;
}

bool GpuBackend::multiplyBackward(const Tensor& gradInput, const Tensor& gradWeight, const Tensor& input,
                                  const Tensor& gradOutput, const Tensor& weight, double scale) {
  if (!experimentalGpuPaths()) return false;
  const Extent extent{1, input.nElement() / weight.nElement(), weight.nElement()};
  withPacks({&input, &gradOutput, &gradInput}, extent.inner, [&]<class T, int Width>(T, PackWidth<Width>) {
    using C = ComputeType<T>;
    passDownColumns(*this, input.device(), extent,
                    GradientsOfProduct<T, Width>{pointer<T>(gradInput), pointer<C>(gradWeight), pointer<T>(input),
                                                 pointer<T>(gradOutput), pointer<C>(weight), static_cast<C>(scale)});
  });
  return true;
}

}  // namespace wick::gpu
