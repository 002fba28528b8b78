#pragma once

#include "module/checks.h"

namespace wick::nn {

/// As Int64 on the device of `x`, whose first two dimensions are time and batch in either order. Throws unless there is
/// one for each sample, from 0 to the number of steps.
inline Tensor checkedLengths(const Tensor& lengths, const Tensor& x, int64_t timeDim) {
  require(lengths.sizes() == Shape{x.size(1 - timeDim)} && !isFloating(lengths.dtype()),
          "the lengths must be an integer for each sample of ", x.sizes(), ", but they are ", lengths.dtype(), " ",
          lengths.sizes());
  try {
    // Picking checks the range without waiting for a GPU.
    return indexSelect(arange(static_cast<double>(x.size(timeDim) + 1), DType::Int64, x.device()), 0,
                       lengths.to(x.device()));
  } catch (const Error& error) {
    fail("each length must be from 0 to ", x.size(timeDim), ": ", error.what());
  }
}

}  // namespace wick::nn
