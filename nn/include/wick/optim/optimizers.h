// The update rules, as PyTorch computes them. Below, g = gradient + weightDecay * value.
#pragma once

#include <wick/optim/optimizer.h>

namespace wick::optim {

struct SGDOptions {
  double learningRate = 1e-3;
  double momentum = 0;
  bool nesterov = false;
  double weightDecay = 0;
};

/// v = momentum * v + g; value -= learningRate * (v, or g + momentum * v).
class WICK_EXPORT SGD : public Optimizer {
 public:
  explicit SGD(nn::Module& module, const SGDOptions& options = {});

 private:
  void update(const Parameter& parameter) override;
  size_t stateCount(const Parameter& parameter) const override { return parameter.momentum != 0 ? 1 : 0; }

  SGDOptions options_;
};

struct AdamOptions {
  double learningRate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weightDecay = 0;  ///< added to the gradient
};

/// Adam (Kingma and Ba, 2015).
class WICK_EXPORT Adam : public Optimizer {
 public:
  explicit Adam(nn::Module& module, const AdamOptions& options = {}) : Adam(module, options, false) {}

 private:
  friend class AdamW;
  Adam(nn::Module& module, const AdamOptions& options, bool decoupled);

  void update(const Parameter& parameter) override;
  void checkGroup(const GroupOptions& options) const override;

  AdamOptions options_;
  bool decoupled_;
};

struct AdamWOptions {
  double learningRate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weightDecay = 1e-2;
};

/// Adam on the plain gradient, after value *= 1 - learningRate * weightDecay (Loshchilov and Hutter, 2019).
class WICK_EXPORT AdamW : public Adam {
 public:
  explicit AdamW(nn::Module& module, const AdamWOptions& options = {});
};

struct RMSpropOptions {
  double learningRate = 1e-2;
  double alpha = 0.99;
  double epsilon = 1e-8;
  double weightDecay = 0;
  double momentum = 0;
  bool centered = false;  ///< take the square of g's running mean from s
};

/// s = alpha * s + (1 - alpha) * g²; v = momentum * v + g / (√s + epsilon); value -= learningRate * v.
class WICK_EXPORT RMSprop : public Optimizer {
 public:
  explicit RMSprop(nn::Module& module, const RMSpropOptions& options = {});

 private:
  void update(const Parameter& parameter) override;
  size_t stateCount(const Parameter& parameter) const override;

  RMSpropOptions options_;
};

struct AdagradOptions {
  double learningRate = 1e-2;
  double learningRateDecay = 0;
  double weightDecay = 0;
  double initialAccumulator = 0;  ///< where s starts
  double epsilon = 1e-10;
};

/// s += g²; value -= learningRate / (1 + earlier steps * learningRateDecay) * g / (√s + epsilon).
class WICK_EXPORT Adagrad : public Optimizer {
 public:
  explicit Adagrad(nn::Module& module, const AdagradOptions& options = {});

 private:
  void update(const Parameter& parameter) override;

  AdagradOptions options_;
};

struct AdadeltaOptions {
  double learningRate = 1;
  double rho = 0.9;
  double epsilon = 1e-6;
  double weightDecay = 0;
};

/// With running means s of g² and u of d²: d = g * √((u + epsilon) / (s + epsilon)); value -= learningRate * d.
class WICK_EXPORT Adadelta : public Optimizer {
 public:
  explicit Adadelta(nn::Module& module, const AdadeltaOptions& options = {});

 private:
  void update(const Parameter& parameter) override;

  AdadeltaOptions options_;
};

/// Scales the trainable parameters' gradients so that their joint norm is at most `maxNorm`, counting a tied one once.
/// Returns the norm from before. If that is not finite, the gradients are left alone.
WICK_EXPORT double clipGradNorm(nn::Module& module, double maxNorm);
/// The same, but the norm is a tensor of rank 0 on the gradients' device, so that the host need not wait for a GPU.
WICK_EXPORT Tensor clipGradNormOnDevice(nn::Module& module, double maxNorm);
/// Clamps each element of those gradients to ±`limit`.
WICK_EXPORT void clipGradValue(nn::Module& module, double limit);

}  // namespace wick::optim
