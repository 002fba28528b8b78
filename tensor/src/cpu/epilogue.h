#pragma once

#include <limits>

namespace wick {

/// What a kernel does to a sum while it is still in a register: clamp(sum + bias + addend). NaN passes the clamp.
template <class T>
struct Epilogue {
  const T* bias = nullptr;    ///< one for each column, and readable up to a whole vector
  const T* addend = nullptr;  ///< it lies as the result does
  T low = -std::numeric_limits<T>::infinity();
  T high = std::numeric_limits<T>::infinity();
};

}  // namespace wick
