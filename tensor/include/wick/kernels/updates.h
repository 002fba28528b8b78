// Optimizers' updates, each in one pass and in place. All tensors have one shape. Denormal state becomes zero.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

struct SGDStep {
  double learningRate = 0;
  double momentum = 0;
  double weightDecay = 0;
  bool nesterov = false;
};
/// `velocity` is undefined when there is no momentum.
WICK_EXPORT void sgdUpdate(const Tensor& value, const Tensor& gradient, const Tensor& velocity, const SGDStep& step);

struct AdamStep {
  double learningRate = 0;
  double beta1 = 0;
  double beta2 = 0;
  double epsilon = 0;
  double weightDecay = 0;
  int64_t number = 1;      ///< counted from 1, for the bias correction
  bool decoupled = false;  ///< the decay shrinks the value, and stays out of the gradient
};
/// `mean` and `meanSquare` are the running means of the gradient and of its square.
WICK_EXPORT void adamUpdate(const Tensor& value, const Tensor& gradient, const Tensor& mean, const Tensor& meanSquare,
                            const AdamStep& step);

struct RMSpropStep {
  double learningRate = 0;
  double alpha = 0;
  double epsilon = 0;
  double weightDecay = 0;
  double momentum = 0;
  bool centered = false;
};
/// `mean` and `velocity` may both be undefined when there is neither centering nor momentum.
WICK_EXPORT void rmspropUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare,
                               const Tensor& mean, const Tensor& velocity, const RMSpropStep& step);

struct AdagradStep {
  double learningRate = 0;
  double epsilon = 0;
  double weightDecay = 0;
};
/// Adds the gradient's square to `sumOfSquares`.
WICK_EXPORT void adagradUpdate(const Tensor& value, const Tensor& gradient, const Tensor& sumOfSquares,
                               const AdagradStep& step);

struct AdadeltaStep {
  double learningRate = 0;
  double rho = 0;
  double epsilon = 0;
  double weightDecay = 0;
};
/// `meanSquare` and `meanSquareChange` are the running means of the squares of the gradient and of the change.
WICK_EXPORT void adadeltaUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare,
                                const Tensor& meanSquareChange, const AdadeltaStep& step);

}  // namespace wick::kernels
