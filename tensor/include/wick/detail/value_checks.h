// Checks of a criterion's input for which the host does not wait. On a GPU the Error comes at the thread's next wait.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::detail {

WICK_EXPORT void requireProbabilities(const Tensor& x);
WICK_EXPORT void requireVariances(const Tensor& x);

}  // namespace wick::detail
