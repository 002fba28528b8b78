#include "core/layout.h"
#include "ops/operands.h"

#include <wick/kernels/updates.h>

#include <cmath>

namespace wick::kernels {
namespace {

void check(const char* operation, const Tensor& gradient, std::initializer_list<const Tensor*> written) {
  for (const Tensor* x : written) {
    requireWritable(operation, *x);
    requireFloats(operation, {x, &gradient});
    requireShape(operation, "the gradient", gradient, x->sizes());
  }
}

}  // namespace

void sgdUpdate(const Tensor& value, const Tensor& gradient, const Tensor& velocity, const SGDStep& step) {
  if (!velocity.defined()) {
    check("sgdUpdate", gradient, {&value});
    return mapInto(Formula::SGD, {&value, &value, &gradient}, {step.learningRate, step.weightDecay});
  }
  check("sgdUpdate", gradient, {&value, &velocity});
  mapInto(Formula::SGDWithMomentum, {&value, &velocity, &value, &gradient, &velocity},
          {step.learningRate, step.weightDecay, step.momentum, step.nesterov ? 1.0 : 0.0,
           step.nesterov ? step.momentum : 1.0});
}

void adamUpdate(const Tensor& value, const Tensor& gradient, const Tensor& mean, const Tensor& meanSquare,
                const AdamStep& step) {
  check("adamUpdate", gradient, {&value, &mean, &meanSquare});
  const auto number = static_cast<double>(step.number);
  const double decay = step.decoupled ? 1 - step.learningRate * step.weightDecay : step.weightDecay;
  mapInto(step.decoupled ? Formula::AdamW : Formula::Adam,
          {&value, &mean, &meanSquare, &value, &gradient, &mean, &meanSquare},
          {step.learningRate / (1 - std::pow(step.beta1, number)), decay, step.beta1, 1 - step.beta1, step.beta2,
           1 - step.beta2, 1 / std::sqrt(1 - std::pow(step.beta2, number)), step.epsilon});
}

void rmspropUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare, const Tensor& mean,
                   const Tensor& velocity, const RMSpropStep& step) {
  check("rmspropUpdate", gradient, {&value, &meanSquare});
  const Constants constants{step.learningRate, step.weightDecay,          step.alpha,   1 - step.alpha,
                            step.epsilon,      step.centered ? 1.0 : 0.0, step.momentum};
  if (!step.centered && step.momentum == 0 && !mean.defined() && !velocity.defined())
    return mapInto(Formula::RMSprop, {&value, &meanSquare, &value, &gradient, &meanSquare}, constants);
  check("rmspropUpdate", gradient, {&mean, &velocity});
  mapInto(Formula::RMSpropWithAverages,
          {&value, &meanSquare, &mean, &velocity, &value, &gradient, &meanSquare, &mean, &velocity}, constants);
}

void adagradUpdate(const Tensor& value, const Tensor& gradient, const Tensor& sumOfSquares, const AdagradStep& step) {
  check("adagradUpdate", gradient, {&value, &sumOfSquares});
  mapInto(Formula::Adagrad, {&value, &sumOfSquares, &value, &gradient, &sumOfSquares},
          {step.learningRate, step.weightDecay, step.epsilon});
}

void adadeltaUpdate(const Tensor& value, const Tensor& gradient, const Tensor& meanSquare,
                    const Tensor& meanSquareChange, const AdadeltaStep& step) {
  check("adadeltaUpdate", gradient, {&value, &meanSquare, &meanSquareChange});
  mapInto(Formula::Adadelta,
          {&value, &meanSquare, &meanSquareChange, &value, &gradient, &meanSquare, &meanSquareChange},
          {step.learningRate, step.weightDecay, step.rho, 1 - step.rho, step.epsilon});
}

}  // namespace wick::kernels
