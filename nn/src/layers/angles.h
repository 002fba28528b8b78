#pragma once

#include <wick/tensor.h>

#include <cmath>

namespace wick::nn {

/// t / base^(2i / size) for `count` positions t from `first` on, and each i with 2i below `size`. They are Float64,
/// since late positions have angles of thousands of radians.
inline Tensor positionAngles(int64_t first, int64_t count, int64_t size, double base, Device device) {
  const Tensor steps = arange(static_cast<double>(first), static_cast<double>(first + count), DType::Float64, device);
  const Tensor evens = arange(0, static_cast<double>(size), 2, DType::Float64, device);
  return steps.unsqueeze(1) * exp(evens * (-std::log(base) / static_cast<double>(size)));
}

}  // namespace wick::nn
