// New tensors. They are row-major. Negative sizes, and more bytes than there are, throw.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// The elements are not initialised.
WICK_EXPORT Tensor empty(const Shape& sizes, DType dtype = DType::Float32, Device device = {});
/// Every element is 0, 1 or `value`.
WICK_EXPORT Tensor zeros(const Shape& sizes, DType dtype = DType::Float32, Device device = {});
WICK_EXPORT Tensor ones(const Shape& sizes, DType dtype = DType::Float32, Device device = {});
WICK_EXPORT Tensor full(const Shape& sizes, double value, DType dtype = DType::Float32, Device device = {});
/// The identity matrix.
WICK_EXPORT Tensor eye(int64_t size, DType dtype = DType::Float32, Device device = {});

/// With the shape, dtype and device of `other`.
WICK_EXPORT Tensor emptyLike(const Tensor& other);
WICK_EXPORT Tensor zerosLike(const Tensor& other);
WICK_EXPORT Tensor onesLike(const Tensor& other);

/// start, start + step, ... up to but without `end`.
WICK_EXPORT Tensor arange(double start, double end, double step, DType dtype = DType::Float32, Device device = {});
WICK_EXPORT Tensor arange(double start, double end, DType dtype = DType::Float32, Device device = {});
WICK_EXPORT Tensor arange(double end, DType dtype = DType::Float32, Device device = {});

/// A view of the caller's memory, which must outlive it and its views. Without strides it is row-major.
WICK_EXPORT Tensor fromBlob(void* data, DType dtype, const Shape& sizes, const Shape& strides = {});
template <class T>
Tensor fromBlob(T* data, const Shape& sizes, const Shape& strides = {}) {
  return fromBlob(data, dtypeOf<T>(), sizes, strides);
}

/// A copy of `count` elements. Throws unless `sizes` holds exactly as many.
WICK_EXPORT Tensor fromData(const void* data, size_t count, DType dtype, const Shape& sizes);
template <class T>
Tensor fromData(std::span<const T> values, const Shape& sizes) {
  return fromData(values.data(), values.size(), dtypeOf<T>(), sizes);
}
template <class T>
Tensor fromData(std::initializer_list<T> values, const Shape& sizes) {
  return fromData(values.begin(), values.size(), dtypeOf<T>(), sizes);
}
/// From a vector, an array or a span.
template <class Range>
auto fromData(const Range& values, const Shape& sizes) -> decltype(std::data(values), Tensor()) {
  using T = std::remove_reference_t<decltype(*std::data(values))>;
  return fromData(std::data(values), std::size(values), dtypeOf<T>(), sizes);
}

}  // namespace wick
