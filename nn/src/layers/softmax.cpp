#include "module/checks.h"

#include <wick/nn/softmax.h>
#include <wick/tensor/arithmetic.h>
#include <wick/tensor/reductions.h>

namespace wick::nn {
namespace {

int64_t planeDim(const Tensor& x) {
  require(x.dim() >= 1 && x.dim() <= 4, "the input must have 1 to 4 dimensions, but its shape is ", x.sizes());
  return x.dim() % 2 == 0 ? 1 : 0;
}

}  // namespace

SoftMax::SoftMax()
    : Layer([](const Tensor& x) { return softmax(x); },
            [](const Tensor& dy, const Tensor& y) { return kernels::softmaxBackward(dy, y); }) {}

SoftMin::SoftMin()
    : Layer([](const Tensor& x) { return softmax(-x); },
            [](const Tensor& dy, const Tensor& y) { return -kernels::softmaxBackward(dy, y); }) {}

LogSoftMax::LogSoftMax()
    : Layer([](const Tensor& x) { return logSoftmax(x); },
            [](const Tensor& dy, const Tensor& y) { return kernels::logSoftmaxBackward(dy, y); }) {}

SpatialSoftMax::SpatialSoftMax()
    : Layer([](const Tensor& x) { return softmax(x, planeDim(x)); },
            [](const Tensor& dy, const Tensor& y) { return kernels::softmaxBackward(dy, y, planeDim(y)); }) {}

SpatialLogSoftMax::SpatialLogSoftMax()
    : Layer([](const Tensor& x) { return logSoftmax(x, planeDim(x)); },
            [](const Tensor& dy, const Tensor& y) { return kernels::logSoftmaxBackward(dy, y, planeDim(y)); }) {}

}  // namespace wick::nn
