#pragma once

#include <wick/nn/attention.h>

namespace wick::nn {

/// The number of steps of its own sequence that attention remembers.
inline int64_t stepsIn(const detail::KeyValueCache& cache) {
  return cache.keys.defined() && !cache.keySource.defined() ? cache.keys.size(2) : 0;
}

/// The cache with these steps after its own. Keys and values are (batch, nKeyHeads, time, headSize), and `padding` is
/// (batch, time) or undefined. It may share memory with `cache`, whose own steps stay as they are.
detail::KeyValueCache extended(const detail::KeyValueCache& cache, const Tensor& keys, const Tensor& values,
                               const Tensor& padding);

}  // namespace wick::nn
