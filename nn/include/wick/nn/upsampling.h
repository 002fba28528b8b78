// Upsampling of frames (batch, frames, size), images (batch, planes, height, width) and volumes.
#pragma once

#include <wick/nn/resampling.h>

namespace wick::nn {

/// Multiplies each side by `scale`. Linear interpolation aligns the corners of the input and of the output.
class WICK_EXPORT Enlargement : public Resampling {
 public:
  void declare(Fields& f) { f.option("scale", scale); }

  int64_t scale;

 protected:
  Enlargement(int64_t rank, bool linear, int64_t scale);

 private:
  int64_t imageRank() const override { return rank_; }
  int64_t outputSize(int64_t /*axis*/, int64_t size) const override { return Shape{size, scale}.nElement(); }
  void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const override;

  int64_t rank_;
  bool linear_;
};

/// Repeats each element of (batch, frames, size).
class WICK_EXPORT TemporalUpSamplingNearest : public Layer<TemporalUpSamplingNearest, Enlargement> {
 public:
  explicit TemporalUpSamplingNearest(int64_t scale) : Layer(1, false, scale) {}
};

/// Interpolates between them.
class WICK_EXPORT TemporalUpSamplingLinear : public Layer<TemporalUpSamplingLinear, Enlargement> {
 public:
  explicit TemporalUpSamplingLinear(int64_t scale) : Layer(1, true, scale) {}
};

/// Repeats each element of (batch, planes, height, width).
class WICK_EXPORT SpatialUpSamplingNearest : public Layer<SpatialUpSamplingNearest, Enlargement> {
 public:
  explicit SpatialUpSamplingNearest(int64_t scale) : Layer(2, false, scale) {}
};

/// Interpolates between them.
class WICK_EXPORT SpatialUpSamplingBilinear : public Layer<SpatialUpSamplingBilinear, Enlargement> {
 public:
  explicit SpatialUpSamplingBilinear(int64_t scale) : Layer(2, true, scale) {}
};

/// Repeats each element of (batch, planes, time, height, width).
class WICK_EXPORT VolumetricUpSamplingNearest : public Layer<VolumetricUpSamplingNearest, Enlargement> {
 public:
  explicit VolumetricUpSamplingNearest(int64_t scale) : Layer(3, false, scale) {}
};

/// Interpolates between them.
class WICK_EXPORT VolumetricUpSamplingTrilinear : public Layer<VolumetricUpSamplingTrilinear, Enlargement> {
 public:
  explicit VolumetricUpSamplingTrilinear(int64_t scale) : Layer(3, true, scale) {}
};

/// With r = upscaleFactor, (planes * r², height, width) becomes (planes, height * r, width * r).
class WICK_EXPORT PixelShuffle : public Layer<PixelShuffle> {
 public:
  explicit PixelShuffle(int64_t upscaleFactor);

  void declare(Fields& f) { f.option("upscaleFactor", upscaleFactor); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t upscaleFactor;
};

}  // namespace wick::nn
