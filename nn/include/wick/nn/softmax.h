// Layers that turn scores into probabilities, or their logarithms.
#pragma once

#include <wick/nn/activations.h>

namespace wick::nn {

/// exp(x) / Σ exp(x), along the last dimension.
class WICK_EXPORT SoftMax : public Layer<SoftMax, Activation> {
 public:
  SoftMax();
};

/// The softmax of -x.
class WICK_EXPORT SoftMin : public Layer<SoftMin, Activation> {
 public:
  SoftMin();
};

/// x - log Σ exp(x), along the last dimension.
class WICK_EXPORT LogSoftMax : public Layer<LogSoftMax, Activation> {
 public:
  LogSoftMax();
};

/// Along the planes of (batch, planes, height, width) or (batch, planes). The batch dimension may be left out.
class WICK_EXPORT SpatialSoftMax : public Layer<SpatialSoftMax, Activation> {
 public:
  SpatialSoftMax();
};

/// The logarithm of SpatialSoftMax.
class WICK_EXPORT SpatialLogSoftMax : public Layer<SpatialLogSoftMax, Activation> {
 public:
  SpatialLogSoftMax();
};

}  // namespace wick::nn
