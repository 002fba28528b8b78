// Padding of frames (batch, frames, size), images (batch, planes, height, width) and volumes. A negative amount crops,
// and one amount serves all sides.
#pragma once

#include <wick/nn/resampling.h>

namespace wick::nn {

/// The base of them all.
class WICK_EXPORT ImagePadding : public Resampling {
 protected:
  enum class Fill {
    Zero,
    Reflection,   ///< mirrors about the edge, which is not repeated; the padding must be smaller than the image
    Replication,  ///< repeats the edge
    Circular,     ///< continues from the opposite edge
  };

 private:
  virtual Fill fill() const = 0;
  /// Before and after, for each dimension of an image.
  virtual Shape amounts() const = 0;

  int64_t imageRank() const override { return amounts().rank() / 2; }
  int64_t outputSize(int64_t axis, int64_t size) const override;
  void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const override;
};

/// The amounts for (batch, frames, size).
class WICK_EXPORT TemporalPadding : public ImagePadding {
 public:
  TemporalPadding(int64_t pad_l, int64_t pad_r) : pad_l(pad_l), pad_r(pad_r) {}
  explicit TemporalPadding(int64_t pad_l) : TemporalPadding(pad_l, pad_l) {}
  void declare(Fields& f);

  int64_t pad_l, pad_r;

 private:
  Shape amounts() const override { return {pad_l, pad_r}; }
};

/// The amounts for (batch, planes, height, width).
class WICK_EXPORT SpatialPadding : public ImagePadding {
 public:
  SpatialPadding(int64_t pad_l, int64_t pad_r, int64_t pad_t, int64_t pad_b)
      : pad_l(pad_l), pad_r(pad_r), pad_t(pad_t), pad_b(pad_b) {}
  explicit SpatialPadding(int64_t pad_l) : SpatialPadding(pad_l, pad_l, pad_l, pad_l) {}
  void declare(Fields& f);

  int64_t pad_l, pad_r, pad_t, pad_b;

 private:
  Shape amounts() const override { return {pad_t, pad_b, pad_l, pad_r}; }
};

/// The amounts for (batch, planes, time, height, width).
class WICK_EXPORT VolumetricPadding : public ImagePadding {
 public:
  VolumetricPadding(int64_t pleft, int64_t pright, int64_t ptop, int64_t pbottom, int64_t pfront, int64_t pback)
      : pleft(pleft), pright(pright), ptop(ptop), pbottom(pbottom), pfront(pfront), pback(pback) {}
  explicit VolumetricPadding(int64_t pleft) : VolumetricPadding(pleft, pleft, pleft, pleft, pleft, pleft) {}
  void declare(Fields& f);

  int64_t pleft, pright, ptop, pbottom, pfront, pback;

 private:
  Shape amounts() const override { return {pfront, pback, ptop, pbottom, pleft, pright}; }
};

/// Puts zeros around (batch, frames, size).
class WICK_EXPORT TemporalZeroPadding : public Layer<TemporalZeroPadding, TemporalPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Zero; }
};

/// Mirrors it about its edges. Throws unless the padding is smaller than the input.
class WICK_EXPORT TemporalReflectionPadding : public Layer<TemporalReflectionPadding, TemporalPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Reflection; }
};

/// Repeats its edges.
class WICK_EXPORT TemporalReplicationPadding : public Layer<TemporalReplicationPadding, TemporalPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Replication; }
};

/// Puts zeros around (batch, planes, height, width).
class WICK_EXPORT SpatialZeroPadding : public Layer<SpatialZeroPadding, SpatialPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Zero; }
};

/// Mirrors it about its edges. Throws unless the padding is smaller than the input.
class WICK_EXPORT SpatialReflectionPadding : public Layer<SpatialReflectionPadding, SpatialPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Reflection; }
};

/// Repeats its edges.
class WICK_EXPORT SpatialReplicationPadding : public Layer<SpatialReplicationPadding, SpatialPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Replication; }
};

/// Puts zeros around (batch, planes, time, height, width).
class WICK_EXPORT VolumetricZeroPadding : public Layer<VolumetricZeroPadding, VolumetricPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Zero; }
};

/// Mirrors it about its edges. Throws unless the padding is smaller than the input.
class WICK_EXPORT VolumetricReflectionPadding : public Layer<VolumetricReflectionPadding, VolumetricPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Reflection; }
};

/// Repeats its edges.
class WICK_EXPORT VolumetricReplicationPadding : public Layer<VolumetricReplicationPadding, VolumetricPadding> {
  using Layer::Layer;
  Fill fill() const override { return Fill::Replication; }
};

/// Puts |pad| slices of `value` into `dim`: `index` slices from its start if `pad` is negative, and else from its end.
/// With `nInputDim`, an input of one dimension more is a batch.
class WICK_EXPORT Padding : public Layer<Padding> {
 public:
  Padding(int64_t dim, int64_t pad, int64_t nInputDim = 0, double value = 0, int64_t index = 0);
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  int64_t dim, pad, nInputDim;
  double value;
  int64_t index;
};

}  // namespace wick::nn
