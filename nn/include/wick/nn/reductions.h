// Layers that take one dimension away. A negative one counts from the end. With `nInputDims` it is a dimension of one
// sample, and an input with one dimension more than that is a batch.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// The base of them all. A pass throws if the input has no such dimension.
class WICK_EXPORT Reduction : public Module {
 public:
  explicit Reduction(int64_t dimension = 0, int64_t nInputDims = 0) : dimension(dimension), nInputDims(nInputDims) {}
  void declare(Fields& f);

  int64_t dimension, nInputDims;

 protected:
  int64_t dimOf(const Value& input) const;
};

/// Σ x, or with `sizeAverage` the mean. Without `squeeze` the dimension stays, with size 1.
class WICK_EXPORT Sum : public Layer<Sum, Reduction> {
 public:
  explicit Sum(int64_t dimension = 0, int64_t nInputDims = 0, bool sizeAverage = false, bool squeeze = true)
      : Layer(dimension, nInputDims), sizeAverage(sizeAverage), squeeze(squeeze) {}
  void declare(Fields& f);
  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;

  bool sizeAverage, squeeze;
};

/// Σ x / count.
class WICK_EXPORT Mean : public Layer<Mean, Sum> {
 public:
  explicit Mean(int64_t dimension = 0, int64_t nInputDims = 0) : Layer(dimension, nInputDims, true) {}
  void declare(Fields& f) { Reduction::declare(f); }
};

/// The largest. The first of equals gets the gradient.
class WICK_EXPORT Max : public Layer<Max, Reduction> {
 public:
  using Layer::Layer;

  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

/// The smallest, likewise.
class WICK_EXPORT Min : public Layer<Min, Reduction> {
 public:
  using Layer::Layer;

  Value updateOutput(const Value& input) override;
  Value updateGradInput(const Value& input, const Value& gradOutput) override;
};

}  // namespace wick::nn
