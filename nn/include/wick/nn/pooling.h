// Pooling by a sliding window: Temporal on (batch, frames, size), Spatial on (batch, planes, height, width), and
// Volumetric on (batch, planes, time, height, width). The batch dimension may be left out, and padding is at most half
// the window. In ceil mode a last window that hangs over the edge is kept, unless it would start in the padding.
#pragma once

#include <wick/nn/resampling.h>
#include <wick/nn/windows.h>

namespace wick::nn {

namespace detail {
WICK_EXPORT void checkPooling(const std::type_info& layer, const kernels::Window& window);
}

/// Gives a kind of pooling a window, and a `ceil` and a `floor` that chain.
template <class Derived, class Kind, class Window>
class PoolingOf : public Layer<Derived, Kind>, public Window {
 public:
  Derived& ceil() & { return setCeilMode(true); }
  Derived&& ceil() && { return std::move(ceil()); }
  Derived& floor() & { return setCeilMode(false); }
  Derived&& floor() && { return std::move(floor()); }

  void declare(Fields& f) {
    this->declareWindow(f);
    f.option("ceil_mode", ceil_mode);
    Kind::declare(f);
  }

  bool ceil_mode = false;

 protected:
  explicit PoolingOf(const Window& window) : Window(window) {
    detail::checkPooling(typeid(Derived), window.asWindow());
  }

 private:
  Derived& setCeilMode(bool on) {
    ceil_mode = on;
    return static_cast<Derived&>(*this);
  }
  kernels::Window window() const final {
    kernels::Window window = this->asWindow();
    window.ceilMode = ceil_mode;
    return window;
  }
};

/// The constructors of pooling whose strides default to the window's size.
template <class Derived, class Kind>
class TemporalPoolingOf : public PoolingOf<Derived, Kind, TemporalWindow> {
 public:
  TemporalPoolingOf(int64_t kW, int64_t dW, int64_t padW = 0) : TemporalPoolingOf::PoolingOf({kW, dW, padW}) {}
  explicit TemporalPoolingOf(int64_t kW) : TemporalPoolingOf(kW, kW) {}
};

/// The same for images.
template <class Derived, class Kind>
class SpatialPoolingOf : public PoolingOf<Derived, Kind, SpatialWindow> {
 public:
  SpatialPoolingOf(int64_t kW, int64_t kH, int64_t dW, int64_t dH, int64_t padW = 0, int64_t padH = 0)
      : SpatialPoolingOf::PoolingOf({kW, kH, dW, dH, padW, padH}) {}
  SpatialPoolingOf(int64_t kW, int64_t kH, int64_t dW) : SpatialPoolingOf(kW, kH, dW, kH) {}
  SpatialPoolingOf(int64_t kW, int64_t kH) : SpatialPoolingOf(kW, kH, kW) {}
};

/// The same for volumes.
template <class Derived, class Kind>
class VolumetricPoolingOf : public PoolingOf<Derived, Kind, VolumetricWindow> {
 public:
  VolumetricPoolingOf(int64_t kT, int64_t kW, int64_t kH, int64_t dT, int64_t dW, int64_t dH, int64_t padT = 0,
                      int64_t padW = 0, int64_t padH = 0)
      : VolumetricPoolingOf::PoolingOf({kT, kW, kH, dT, dW, dH, padT, padW, padH}) {}
  VolumetricPoolingOf(int64_t kT, int64_t kW, int64_t kH, int64_t dT, int64_t dW)
      : VolumetricPoolingOf(kT, kW, kH, dT, dW, kH) {}
  VolumetricPoolingOf(int64_t kT, int64_t kW, int64_t kH, int64_t dT) : VolumetricPoolingOf(kT, kW, kH, dT, kW) {}
  VolumetricPoolingOf(int64_t kT, int64_t kW, int64_t kH) : VolumetricPoolingOf(kT, kW, kH, kT) {}
};

/// The largest element of each window.
class WICK_EXPORT MaxPooling : public Module, private FusesReLU {
 public:
  void declare(Fields& f) { f.scratch("choices", choices_); }
  std::string label() const override;
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
  FusesReLU* reluFusion() override;
  BFloat16Use bfloat16Use() const override { return unlessSubclassed(BFloat16Use::Accepted); }

 private:
  int64_t outline(detail::Outline& o, int64_t input) override;
  virtual kernels::Window window() const = 0;

  // A ReLU before it is applied after it, to the few elements that win.
  bool fusesPreviousReLU() const override { return true; }
  Value forwardWithReLU(const Value& input, FusedEpilogue& epilogue) override;
  Value backwardWithReLU(const Value& input, const Value& gradOutput, const Pass& pass,
                         const ClampedRange& range) override;

  Tensor choices_;
};

/// Table{y, x} gives zeros shaped like x, with each element of y added where max pooling of x by this window finds its
/// largest. The gradient of x is zero.
class WICK_EXPORT MaxUnpooling : public Module {
 public:
  void declare(Fields& f) { f.scratch("places", places_); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

 private:
  virtual kernels::Window window() const = 0;

  Tensor places_;
};

/// The mean of each window. Padding counts as zeros, unless `count_include_pad` is false.
class WICK_EXPORT AveragePooling : public Resampling {
 public:
  void declare(Fields& f) { f.option("count_include_pad", count_include_pad); }

  bool count_include_pad = true;

 protected:
  virtual kernels::Window window() const = 0;

 private:
  int64_t imageRank() const override { return window().size.rank(); }
  int64_t outputSize(int64_t axis, int64_t size) const override;
  void addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const override;
};

/// (Σ x^pnorm)^(1 / pnorm) over each window. Where that is 0, so is its gradient.
class WICK_EXPORT LPPooling : public AveragePooling {
 public:
  void declare(Fields& f) { f.scratch("result", result_); }
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  double pnorm = 2;

 protected:
  void setNorm(double p);

 private:
  Tensor result_;
};

/// MaxPooling of (batch, frames, size).
class WICK_EXPORT TemporalMaxPooling : public TemporalPoolingOf<TemporalMaxPooling, MaxPooling> {
 public:
  using TemporalPoolingOf::TemporalPoolingOf;
};

/// MaxPooling of (batch, planes, height, width).
class WICK_EXPORT SpatialMaxPooling : public SpatialPoolingOf<SpatialMaxPooling, MaxPooling> {
 public:
  using SpatialPoolingOf::SpatialPoolingOf;
};

/// MaxPooling of (batch, planes, time, height, width).
class WICK_EXPORT VolumetricMaxPooling : public VolumetricPoolingOf<VolumetricMaxPooling, MaxPooling> {
 public:
  using VolumetricPoolingOf::VolumetricPoolingOf;
};

/// Undoes a TemporalMaxPooling with the same arguments.
class WICK_EXPORT TemporalMaxUnpooling : public TemporalPoolingOf<TemporalMaxUnpooling, MaxUnpooling> {
 public:
  using TemporalPoolingOf::TemporalPoolingOf;
};

/// Undoes a SpatialMaxPooling with the same arguments.
class WICK_EXPORT SpatialMaxUnpooling : public SpatialPoolingOf<SpatialMaxUnpooling, MaxUnpooling> {
 public:
  using SpatialPoolingOf::SpatialPoolingOf;
};

/// Undoes a VolumetricMaxPooling with the same arguments.
class WICK_EXPORT VolumetricMaxUnpooling : public VolumetricPoolingOf<VolumetricMaxUnpooling, MaxUnpooling> {
 public:
  using VolumetricPoolingOf::VolumetricPoolingOf;
};

/// AveragePooling of (batch, frames, size).
class WICK_EXPORT TemporalAveragePooling : public TemporalPoolingOf<TemporalAveragePooling, AveragePooling> {
 public:
  using TemporalPoolingOf::TemporalPoolingOf;
};

/// AveragePooling of (batch, planes, time, height, width).
class WICK_EXPORT VolumetricAveragePooling : public VolumetricPoolingOf<VolumetricAveragePooling, AveragePooling> {
 public:
  using VolumetricPoolingOf::VolumetricPoolingOf;
};

/// AveragePooling of (batch, planes, height, width). As in Torch7, its strides default to 1.
class WICK_EXPORT SpatialAveragePooling : public SpatialPoolingOf<SpatialAveragePooling, AveragePooling> {
 public:
  SpatialAveragePooling(int64_t kW, int64_t kH, int64_t dW = 1, int64_t dH = 1, int64_t padW = 0, int64_t padH = 0)
      : SpatialPoolingOf(kW, kH, dW, dH, padW, padH) {}

  /// Makes `count_include_pad` false.
  SpatialAveragePooling& setCountExcludePad() &;
  SpatialAveragePooling&& setCountExcludePad() && { return std::move(setCountExcludePad()); }
};

/// LPPooling of (batch, frames, size).
class WICK_EXPORT TemporalLPPooling : public TemporalPoolingOf<TemporalLPPooling, LPPooling> {
 public:
  TemporalLPPooling(double pnorm, int64_t kW, int64_t dW);
  TemporalLPPooling(double pnorm, int64_t kW) : TemporalLPPooling(pnorm, kW, kW) {}
  void declare(Fields& f);
};

/// LPPooling of (batch, planes, height, width). As in Torch7, `nInputPlane` is not used.
class WICK_EXPORT SpatialLPPooling : public SpatialPoolingOf<SpatialLPPooling, LPPooling> {
 public:
  SpatialLPPooling(int64_t nInputPlane, double pnorm, int64_t kW, int64_t kH, int64_t dW, int64_t dH);
  SpatialLPPooling(int64_t nInputPlane, double pnorm, int64_t kW, int64_t kH)
      : SpatialLPPooling(nInputPlane, pnorm, kW, kH, kW) {}
  SpatialLPPooling(int64_t nInputPlane, double pnorm, int64_t kW, int64_t kH, int64_t dW)
      : SpatialLPPooling(nInputPlane, pnorm, kW, kH, dW, kH) {}
  void declare(Fields& f);

  int64_t nInputPlane;
};

/// LPPooling of (batch, planes, time, height, width).
class WICK_EXPORT VolumetricLPPooling : public VolumetricPoolingOf<VolumetricLPPooling, LPPooling> {
 public:
  VolumetricLPPooling(double pnorm, int64_t kT, int64_t kW, int64_t kH, int64_t dT, int64_t dW, int64_t dH);
  VolumetricLPPooling(double pnorm, int64_t kT, int64_t kW, int64_t kH) : VolumetricLPPooling(pnorm, kT, kW, kH, kT) {}
  VolumetricLPPooling(double pnorm, int64_t kT, int64_t kW, int64_t kH, int64_t dT)
      : VolumetricLPPooling(pnorm, kT, kW, kH, dT, kW) {}
  VolumetricLPPooling(double pnorm, int64_t kT, int64_t kW, int64_t kH, int64_t dT, int64_t dW)
      : VolumetricLPPooling(pnorm, kT, kW, kH, dT, dW, kH) {}
  void declare(Fields& f);
};

}  // namespace wick::nn
