// Steps of a training pass that a back end may do in one kernel. Activations may be BFloat16, and parameters, their
// gradients and losses are then Float32.
#pragma once

#include <wick/kernels/class_loss.h>

namespace wick::kernels {

/// gradient += scale * sumTo(x, gradient.sizes()): the gradient of a bias.
WICK_EXPORT void addSumTo(const Tensor& gradient, const Tensor& x, double scale);

/// The backward pass of input * weight, where the weight broadcasts to the input. It adds `scale` times the weight's
/// gradient to `gradWeight`, and returns the input's if that is wanted.
WICK_EXPORT Tensor multiplyBackward(const Tensor& gradWeight, const Tensor& input, const Tensor& gradOutput,
                                    const Tensor& weight, double scale, bool wantsGradInput);

/// `classLoss` as a tensor of rank 0, for which the host does not wait.
WICK_EXPORT Tensor classLossOnDevice(const Tensor& scores, const Tensor& labels, const ClassLossOptions& options);

struct ClassLossAndGradient {
  Tensor loss;  ///< undefined unless the gradient's kernel gave it too
  Tensor gradient;
};
WICK_EXPORT ClassLossAndGradient classLossAndGradient(const Tensor& scores, const Tensor& labels,
                                                      const ClassLossOptions& options);

}  // namespace wick::kernels
