#pragma once

#include <wick/kernels/resample.h>
#include <wick/nn/module.h>

namespace wick::nn {

/// The base of average pooling, padding and upsampling. Along each dimension of an image in turn, it makes each slice
/// of the output a weighted sum of slices of the input. The batch dimension may be left out.
class WICK_EXPORT Resampling : public Module {
 public:
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 protected:
  using Terms = std::vector<kernels::ResampleTerm, wick::detail::CachedAllocator<kernels::ResampleTerm>>;

 private:
  /// 1 for (batch, frames, size), 2 for (batch, planes, height, width) and 3 for (batch, planes, time, height, width).
  virtual int64_t imageRank() const = 0;
  /// Axes count the image's dimensions, and `size` is the input's. Throws if that does not suit the layer.
  virtual int64_t outputSize(int64_t axis, int64_t size) const = 0;
  /// Appends the terms of slice `to` of the output.
  virtual void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const = 0;

  Terms termsFor(int64_t axis, int64_t size) const;
};

}  // namespace wick::nn
