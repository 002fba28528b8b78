#pragma once

#include <wick/export.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

namespace wick {

/// Layers compute in Float32 and Float64. The 16-bit types are for storage, conversion, and `matmul` on a GPU.
enum class DType { Float32, Float64, Float16, BFloat16, Int64, Int32, UInt8 };

/// Bytes in one element.
constexpr size_t elementSize(DType dtype) {
  switch (dtype) {
    case DType::Float64:
    case DType::Int64: return 8;
    case DType::Float32:
    case DType::Int32: return 4;
    case DType::Float16:
    case DType::BFloat16: return 2;
    case DType::UInt8: break;
  }
  return 1;
}

constexpr bool isFloating(DType dtype) {
  return dtype != DType::Int64 && dtype != DType::Int32 && dtype != DType::UInt8;
}

/// The dtype of a C++ type: float, double, int64_t, int32_t or uint8_t.
template <class Element>
constexpr DType dtypeOf() {
  using T = std::remove_cv_t<Element>;
  if constexpr (std::is_same_v<T, float>) {
    return DType::Float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::Float64;
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return DType::UInt8;
  } else {
    static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4,
                  "an element is a float, double, int64_t, int32_t or uint8_t");
    return sizeof(T) == 8 ? DType::Int64 : DType::Int32;
  }
}

/// "Float32".
WICK_EXPORT std::string toText(DType dtype);
WICK_EXPORT std::ostream& operator<<(std::ostream& out, DType dtype);

}  // namespace wick
