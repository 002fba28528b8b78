// What the layers on sequences of frames, images and volumes have in common.
#pragma once

#include "module/checks.h"

#include <wick/nn/windows.h>

namespace wick::nn {

/// Far above any real image, and low enough that sizes, paddings and their products cannot overflow.
constexpr int64_t kLongestSide = int64_t{1} << 30;

/// Images of `rank` dimensions as (batch, planes, image...). One that comes without a batch dimension is given one.
/// With rank 1 they come as (batch, frames, size).
Tensor batched(const Tensor& images, int64_t rank = 2);

/// The way back, for a result: without the batch dimension if `input` had none.
Tensor batchedLike(const Tensor& result, const Value& input);

/// For constructors. The message has Torch7's name for the argument.
void checkWindow(const std::string& layer, const kernels::Window& window);

/// "3x3, stride 2x2, padding 1x1", in the order of Torch7's arguments: time, width, height.
std::string windowLabel(const kernels::Window& window);

}  // namespace wick::nn
