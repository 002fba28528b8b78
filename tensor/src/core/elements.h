// The C++ type of each dtype, and conversion between them. This compiles for the CPU and for a GPU.
#pragma once

#include <wick/tensor/dtype.h>

#include <cstring>

#ifdef __CUDACC__
#define WICK_PORTABLE __host__ __device__ inline
#else
#define WICK_PORTABLE inline
#endif

namespace wick {

struct Half {
  uint16_t bits;
};
struct BrainFloat {
  uint16_t bits;
};

template <class To, class From>
WICK_PORTABLE To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

WICK_PORTABLE float widen(BrainFloat x) { return bitCast<float>(uint32_t{x.bits} << 16); }

WICK_PORTABLE float widen(Half x) {
  const uint32_t sign = (x.bits & 0x8000U) << 16;
  const uint32_t magnitude = x.bits & 0x7FFFU;
  if (magnitude >= 0x7C00) return bitCast<float>(sign | 0x7F800000U | (magnitude << 13));
  if (magnitude >= 0x0400) return bitCast<float>(sign | ((magnitude << 13) + ((127U - 15) << 23)));
  return bitCast<float>(sign | bitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

/// Drops the low `count` bits, rounding to nearest and ties to even.
WICK_PORTABLE uint32_t roundOff(uint32_t bits, uint32_t count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

WICK_PORTABLE BrainFloat toBrainFloat(float x) {
  const auto bits = bitCast<uint32_t>(x);
  return {static_cast<uint16_t>((bits & 0x7FFFFFFFU) > 0x7F800000U ? 0x7FC0 : roundOff(bits, 16))};
}

WICK_PORTABLE Half toHalf(float x) {
  const uint32_t magnitude = bitCast<uint32_t>(x) & 0x7FFFFFFFU;
  const uint32_t exponent = magnitude >> 23;
  uint32_t bits = 0;
  if (magnitude > 0x7F800000U) {
    bits = 0x7E00;
  } else if (exponent >= 127 + 16) {
    bits = 0x7C00;
  } else if (exponent >= 127 - 14) {
    bits = roundOff(magnitude - ((127U - 15) << 23), 13);
  } else if (exponent >= 127 - 25) {
    bits = roundOff((magnitude & 0x7FFFFFU) | 0x800000U, 126 - exponent);
  }
  return {static_cast<uint16_t>(bits | ((bitCast<uint32_t>(x) >> 16) & 0x8000U))};
}

template <class To, class From>
WICK_PORTABLE To convert(From x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (!std::is_arithmetic_v<From>) {
    return convert<To>(widen(x));
  } else if constexpr (std::is_same_v<To, Half>) {
    return toHalf(static_cast<float>(x));
  } else if constexpr (std::is_same_v<To, BrainFloat>) {
    return toBrainFloat(static_cast<float>(x));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // A cast of what does not fit is undefined, so saturate.
    constexpr auto kHighest = static_cast<To>(std::is_signed_v<To> ? (uint64_t{1} << (8 * sizeof(To) - 1)) - 1 : 255);
    constexpr auto kLowest = static_cast<To>(std::is_signed_v<To> ? -kHighest - 1 : 0);
    if (x >= static_cast<From>(kHighest)) return kHighest;
    if (x <= static_cast<From>(kLowest)) return kLowest;
    return x == x ? static_cast<To>(x) : 0;
  } else {
    return static_cast<To>(x);
  }
}

// Each of these calls `body` with a value of the element type: `[&]<class T>(T) { ... }`.

template <class Body>
decltype(auto) withElementType(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::Float64: return body(double{});
    case DType::Float16: return body(Half{});
    case DType::BFloat16: return body(BrainFloat{});
    case DType::Int64: return body(int64_t{});
    case DType::Int32: return body(int32_t{});
    case DType::UInt8: return body(uint8_t{});
    case DType::Float32: break;
  }
  return body(float{});
}

[[noreturn]] WICK_EXPORT void failNoKernelFor(DType dtype);

/// Float32 or Float64. It throws on any other dtype.
template <class Body>
decltype(auto) withFloatType(DType dtype, const Body& body) {
  if (dtype != DType::Float32 && dtype != DType::Float64) failNoKernelFor(dtype);
  return dtype == DType::Float64 ? body(double{}) : body(float{});
}

/// Float32, Float64 or BFloat16.
template <class Body>
decltype(auto) withActivationType(DType dtype, const Body& body) {
  return dtype == DType::BFloat16 ? body(BrainFloat{}) : withFloatType(dtype, body);
}

/// The type of the arithmetic on activations of type T, and of their parameters.
template <class T>
using ComputeType = std::conditional_t<std::is_same_v<T, BrainFloat>, float, T>;

/// Float32, Float64 or Int64, the types that arithmetic is done in.
template <class Body>
decltype(auto) withArithmeticType(DType dtype, const Body& body) {
  return dtype == DType::Int64 ? body(int64_t{}) : withFloatType(dtype, body);
}

/// A type of the same size, for moving elements without looking at them.
template <class Body>
decltype(auto) withBitsType(DType dtype, const Body& body) {
  switch (elementSize(dtype)) {
    case 8: return body(double{});
    case 4: return body(float{});
    case 2: return body(Half{});
    default: return body(uint8_t{});
  }
}

}  // namespace wick
