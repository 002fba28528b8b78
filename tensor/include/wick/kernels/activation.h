// Activations and their gradients.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::kernels {

// Each of these takes the gradient of the function's result, and that result.
WICK_EXPORT Tensor reluBackward(const Tensor& gradOutput, const Tensor& output);
WICK_EXPORT Tensor tanhBackward(const Tensor& gradOutput, const Tensor& output);
WICK_EXPORT Tensor sigmoidBackward(const Tensor& gradOutput, const Tensor& output);
WICK_EXPORT Tensor softmaxBackward(const Tensor& gradOutput, const Tensor& output, int64_t dim = -1);
WICK_EXPORT Tensor logSoftmaxBackward(const Tensor& gradOutput, const Tensor& output, int64_t dim = -1);

/// A function of each element whose gradient is taken from its input. <wick/nn/activations.h> has the equations.
struct Curve {
  enum class Kind {
    ELU,
    LeakyReLU,
    Threshold,
    HardTanh,
    HardShrink,
    SoftShrink,
    TanhShrink,
    SoftPlus,
    SoftSign,
    GELU,
    TanhGELU,
    SiLU,
    Hardswish,
    Hardsigmoid,
    Mish,
    SELU
  };

  Kind kind;
  double a = 0;  ///< the arguments of the layer of that name, in order
  double b = 0;
};
/// The curve at each element, and its gradient. Both have the input's shape.
WICK_EXPORT Tensor activate(const Tensor& input, const Curve& curve);
WICK_EXPORT Tensor activateBackward(const Tensor& gradOutput, const Tensor& input, const Curve& curve);

/// x where it is positive, and x * slope elsewhere. `slope` broadcasts to the input.
WICK_EXPORT Tensor rectify(const Tensor& input, const Tensor& slope);
WICK_EXPORT Tensor rectifyBackward(const Tensor& gradOutput, const Tensor& input, const Tensor& slope);

}  // namespace wick::kernels
