// Pooling to a fixed size, by windows that together cover the input. The shapes are those of <wick/nn/pooling.h>.
#pragma once

#include <wick/nn/resampling.h>

namespace wick::nn {

/// The mean of each window.
class WICK_EXPORT AdaptiveAveragePooling : public Resampling {
 public:
  void declare(Fields& /*f*/) {}

 protected:
  /// The output's size along each dimension of an image.
  virtual Shape targetSizes() const = 0;

 private:
  int64_t imageRank() const override { return targetSizes().rank(); }
  int64_t outputSize(int64_t axis, int64_t /*size*/) const override { return targetSizes()[axis]; }
  void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const override;
};

/// The largest element of each window.
class WICK_EXPORT AdaptiveMaxPooling : public Module {
 public:
  void declare(Fields& f) { f.scratch("winners", winners_); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 protected:
  virtual Shape targetSizes() const = 0;

 private:
  Value winners_;
};

namespace detail {
WICK_EXPORT void checkTargetSizes(const Shape& sizes);
}

/// Gives a kind of pooling the output (batch, W, size).
template <class Derived, class Kind>
class TemporalAdaptiveOf : public Layer<Derived, Kind> {
 public:
  explicit TemporalAdaptiveOf(int64_t W) : W(W) { detail::checkTargetSizes({W}); }
  void declare(Fields& f) {
    f.option("W", W);
    Kind::declare(f);
  }

  int64_t W;

 private:
  Shape targetSizes() const override { return {W}; }
};

/// Gives a kind of pooling the output (batch, planes, H, W).
template <class Derived, class Kind>
class SpatialAdaptiveOf : public Layer<Derived, Kind> {
 public:
  SpatialAdaptiveOf(int64_t W, int64_t H) : W(W), H(H) { detail::checkTargetSizes({H, W}); }
  void declare(Fields& f) {
    f.option("W", W);
    f.option("H", H);
    Kind::declare(f);
  }

  int64_t W, H;

 private:
  Shape targetSizes() const override { return {H, W}; }
};

/// Gives a kind of pooling the output (batch, planes, T, H, W).
template <class Derived, class Kind>
class VolumetricAdaptiveOf : public Layer<Derived, Kind> {
 public:
  VolumetricAdaptiveOf(int64_t T, int64_t W, int64_t H) : T(T), W(W), H(H) { detail::checkTargetSizes({T, H, W}); }
  void declare(Fields& f) {
    f.option("T", T);
    f.option("W", W);
    f.option("H", H);
    Kind::declare(f);
  }

  int64_t T, W, H;

 private:
  Shape targetSizes() const override { return {T, H, W}; }
};

/// The means, as (batch, W, size).
class WICK_EXPORT TemporalAdaptiveAveragePooling
    : public TemporalAdaptiveOf<TemporalAdaptiveAveragePooling, AdaptiveAveragePooling> {
 public:
  using TemporalAdaptiveOf::TemporalAdaptiveOf;
};

/// The means, as (batch, planes, H, W).
class WICK_EXPORT SpatialAdaptiveAveragePooling
    : public SpatialAdaptiveOf<SpatialAdaptiveAveragePooling, AdaptiveAveragePooling> {
 public:
  using SpatialAdaptiveOf::SpatialAdaptiveOf;
};

/// The means, as (batch, planes, T, H, W).
class WICK_EXPORT VolumetricAdaptiveAveragePooling
    : public VolumetricAdaptiveOf<VolumetricAdaptiveAveragePooling, AdaptiveAveragePooling> {
 public:
  using VolumetricAdaptiveOf::VolumetricAdaptiveOf;
};

/// The maxima, as (batch, W, size).
class WICK_EXPORT TemporalAdaptiveMaxPooling
    : public TemporalAdaptiveOf<TemporalAdaptiveMaxPooling, AdaptiveMaxPooling> {
 public:
  using TemporalAdaptiveOf::TemporalAdaptiveOf;
};

/// The maxima, as (batch, planes, H, W).
class WICK_EXPORT SpatialAdaptiveMaxPooling : public SpatialAdaptiveOf<SpatialAdaptiveMaxPooling, AdaptiveMaxPooling> {
 public:
  using SpatialAdaptiveOf::SpatialAdaptiveOf;
};

/// The maxima, as (batch, planes, T, H, W).
class WICK_EXPORT VolumetricAdaptiveMaxPooling
    : public VolumetricAdaptiveOf<VolumetricAdaptiveMaxPooling, AdaptiveMaxPooling> {
 public:
  using VolumetricAdaptiveOf::VolumetricAdaptiveOf;
};

}  // namespace wick::nn
