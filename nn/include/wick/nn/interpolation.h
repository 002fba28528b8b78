// PyTorch's Upsample, for frames (batch, frames, size), images (batch, planes, height, width) and volumes. The output
// may also be smaller than the input; there is no antialiasing.
#pragma once

#include <wick/nn/resampling.h>

namespace wick::nn {

/// The base of UpsampleTo and UpsampleBy.
class WICK_EXPORT Interpolation : public Resampling {
 public:
  /// "nearest", "nearest-exact", "linear" (also called "bilinear" and "trilinear") or, for images, "bicubic".
  std::string mode;
  /// Puts the first and the last elements of the output on those of the input. Otherwise it is their outer edges that
  /// coincide. It is an error with the nearest modes.
  bool alignCorners;

 protected:
  Interpolation(int64_t rank, std::string mode, bool alignCorners);
  void declareShared(Fields& f);

 private:
  /// The distance between neighbours of the output, in elements of the input, unless the corners are aligned.
  virtual double spacing(int64_t axis, int64_t size) const = 0;
  int64_t outputSize(int64_t axis, int64_t size) const override = 0;
  void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const override;
};

/// Gives the output `size`: {frames}, {height, width} or {time, height, width}.
class WICK_EXPORT UpsampleTo : public Layer<UpsampleTo, Interpolation> {
 public:
  explicit UpsampleTo(const Shape& size, std::string mode = "nearest", bool alignCorners = false);
  explicit UpsampleTo(std::initializer_list<int64_t> size) : UpsampleTo(Shape(size)) {}
  void declare(Fields& f);

  Shape size;

 private:
  int64_t imageRank() const override { return size.rank(); }
  int64_t outputSize(int64_t axis, int64_t /*inputSize*/) const override { return size[axis]; }
  double spacing(int64_t axis, int64_t inputSize) const override;
};

/// Multiplies each side by its entry of `scale`, and rounds down. The entries are in the order of UpsampleTo's.
class WICK_EXPORT UpsampleBy : public Layer<UpsampleBy, Interpolation> {
 public:
  explicit UpsampleBy(const std::vector<double>& scale, std::string mode = "nearest", bool alignCorners = false);
  explicit UpsampleBy(std::initializer_list<double> scale) : UpsampleBy(std::vector<double>(scale)) {}
  void declare(Fields& f);

  std::vector<double> scale;

 private:
  int64_t imageRank() const override { return std::ssize(scale); }
  int64_t outputSize(int64_t axis, int64_t size) const override;
  double spacing(int64_t axis, int64_t /*size*/) const override { return 1 / scale[axis]; }
};

}  // namespace wick::nn
