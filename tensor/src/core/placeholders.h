#pragma once

#include <wick/detail/storage.h>

namespace wick {

/// Zeros on the CPU, charged to this thread's PlaceholderScope. Null if it has none.
Storage* allocatePlaceholder(size_t bytes);
/// Whether `x` lies in such a block and this thread has a scope.
bool isPlaceholder(const Tensor& x);

}  // namespace wick
