// BFloat16 activations beside Float32 parameters. Not installed.
#pragma once

#include <wick/tensor/cached_allocator.h>
#include <wick/tensor/tensor.h>

#include <vector>

namespace wick {

inline bool isBFloat16(const Tensor& x) { return x.dtype() == DType::BFloat16; }
/// The dtype of the parameters, statistics and sums that go with activations of this one.
constexpr DType parameterType(DType dtype) { return dtype == DType::BFloat16 ? DType::Float32 : dtype; }

/// BFloat16 as Float32, in the same order in memory. Any other tensor is returned as it is.
WICK_EXPORT Tensor widened(const Tensor& x);
/// Float32 as BFloat16, likewise. For one of the scope's parameters it is a view of the copy, so do not write to it.
WICK_EXPORT Tensor narrowed(const Tensor& x);

namespace detail {

/// BFloat16 copies of some parameters as they are at this moment, all made by one kernel.
class WICK_EXPORT RoundedParameters {
 public:
  using List = std::vector<Tensor, CachedAllocator<Tensor>>;

  RoundedParameters() = default;
  /// It leaves out those that are not row-major Float32 on the device of the first.
  explicit RoundedParameters(List parameters);

  /// Undefined unless `x` is a view of one of the parameters.
  Tensor copyOf(const Tensor& x) const;

 private:
  List parameters_;  ///< vectors, by ascending address
  List copies_;
};

/// While one with parameters is this thread's innermost, arithmetic, products, sums and `cat` take BFloat16, also
/// beside Float32. A sum is Float32, and an element-wise result or a product is BFloat16 if an operand is.
class WICK_EXPORT BFloat16Scope {
 public:
  /// With null, BFloat16 is only for storage, as it is outside any scope.
  explicit BFloat16Scope(const RoundedParameters* parameters);
  BFloat16Scope(const BFloat16Scope&) = delete;
  BFloat16Scope& operator=(const BFloat16Scope&) = delete;
  ~BFloat16Scope();

  static const RoundedParameters* current();

 private:
  const RoundedParameters* outer_;
};

}  // namespace detail

/// Whether the operations take the two together.
inline bool dtypesAgree(DType a, DType b) {
  return a == b || (parameterType(a) == parameterType(b) && detail::BFloat16Scope::current() != nullptr);
}

}  // namespace wick
