// For the sweeps of kernels that take BFloat16 activations, and that have wide loads for aligned ones.
#pragma once

#include "kernels/tuning.h"
#include "support/sweep.h"

#include <wick/detail/bfloat16.h>

#include <algorithm>
#include <cmath>

namespace sweep {

/// The activations of a trial: in half of those in Float32, BFloat16.
class Activations {
 public:
  explicit Activations(Trial& trial)
      : narrow(trial.dtype == DType::Float32 && trial.each("BFloat16", {0, 1}) == 1),
        width(trial.dtype == DType::Float64 ? 1 : gpu::kPackBytes / (narrow ? 2 : 4)),
        trial_(trial),
        aligned_(trial.pick("aligned", {1, 1, 1, 0}) == 1) {}

  /// Row-major, and mostly aligned.
  Operand operand(const char* name, const Shape& sizes, Values values) const {
    if (narrow)
      values = valuesOf(fromData(std::span<const double>(values), sizes).to(DType::BFloat16).to(DType::Float32));
    Operand x = trial_.operand(name, sizes, std::move(values), Layout::RowMajor);
    const int64_t skip = aligned_ ? 0 : 1;
    const Tensor memory = empty({skip + sizes.nElement()}, narrow ? DType::BFloat16 : trial_.dtype, x.tensor.device());
    x.tensor = memory.narrow(0, skip, sizes.nElement()).view(sizes).copy(x.tensor);
    return x;
  }
  Operand operand(const char* name, const Shape& sizes) const {
    return operand(name, sizes, trial_.random(sizes.nElement()));
  }

  /// A vector of parameters, or else none, which stands for `otherwise`.
  Operand parameter(const char* name, int64_t size, double otherwise) const {
    if (trial_.pick(name, {1, 1, 0}) == 0) return {Values(size, otherwise), {}};
    Operand vector = trial_.operand(name, {size}, Layout::RowMajor);
    if (aligned_) vector.tensor = vector.tensor.clone();
    return vector;
  }

  /// Beyond the trial's tolerance, BFloat16 may be off by one rounding, which is half of its last place.
  void expect(const char* name, const Tensor& found, Values expected, double terms = 1) const {
    if (narrow != isBFloat16(found)) return trial_.expect(name, found, {});
    const Tensor wide = widened(found);
    const Values values = narrow ? valuesOf(wide) : Values();
    for (size_t i = 0; i < values.size() && i < expected.size(); ++i) {
      const double rounding = std::abs(values[i]) / 256;
      if (std::isfinite(values[i] - expected[i]))
        expected[i] += std::clamp(values[i] - expected[i], -rounding, rounding);
    }
    trial_.expect(name, wide, expected, terms);
  }

  /// Lengths of a row: `packs` as single elements, and as wide packs.
  Sizes lengthsOf(const Sizes& packs) const {
    Sizes lengths = packs;
    for (const int64_t count : width > 1 ? packs : Sizes()) lengths.push_back(count * width);
    return lengths;
  }

  const bool narrow;
  const int64_t width;  ///< of a wide pack

 private:
  Trial& trial_;
  bool aligned_;
  wick::detail::RoundedParameters none_;
  wick::detail::BFloat16Scope scope_{&none_};
};

/// What an element costs a fake GPU that is not optimised, in the multiply-adds that `Trial::affords` counts.
constexpr int64_t kCostOfElement = 40;

}  // namespace sweep
