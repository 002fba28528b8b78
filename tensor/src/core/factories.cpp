#include "core/allocator.h"
#include "core/backend.h"
#include "core/layout.h"
#include "core/placeholders.h"

#include <wick/tensor/factories.h>

#include <cmath>

namespace wick {

Tensor empty(const Shape& sizes, DType dtype, Device device) {
  static constexpr Shape kRowMajor;
  return emptyInOrder(sizes, kRowMajor, dtype, device);
}

Tensor full(const Shape& sizes, double value, DType dtype, Device device) {
  Tensor result = empty(sizes, dtype, device);
  if (value != 0 || std::signbit(value) || !isPlaceholder(result)) result.fill(value);
  return result;
}

Tensor zeros(const Shape& sizes, DType dtype, Device device) { return full(sizes, 0, dtype, device); }
Tensor ones(const Shape& sizes, DType dtype, Device device) { return full(sizes, 1, dtype, device); }

Tensor eye(int64_t size, DType dtype, Device device) {
  Tensor result = zeros({size, size}, dtype, device);
  result.asStrided({size}, {size + 1}, 0).fill(1);
  return result;
}

Tensor emptyLike(const Tensor& other) { return empty(other.sizes(), other.dtype(), other.device()); }
Tensor zerosLike(const Tensor& other) { return zeros(other.sizes(), other.dtype(), other.device()); }
Tensor onesLike(const Tensor& other) { return ones(other.sizes(), other.dtype(), other.device()); }

Tensor arange(double start, double end, double step, DType dtype, Device device) {
  const double count = std::ceil((end - start) / step);
  require(std::isfinite(count) && std::isfinite(step), "arange: cannot count from ", start, " to ", end,
          " in steps of ", step);
  const DType made = !isFloating(dtype) ? DType::Int64 : dtype == DType::Float64 ? dtype : DType::Float32;
  const Tensor result = empty({convert<int64_t>(std::max(count, 0.0))}, made, device);
  if (count > 0) backendOf(result).sequence(result, start, step);
  return result.to(dtype);
}

Tensor arange(double start, double end, DType dtype, Device device) { return arange(start, end, 1, dtype, device); }
Tensor arange(double end, DType dtype, Device device) { return arange(0, end, 1, dtype, device); }

Tensor fromBlob(void* data, DType dtype, const Shape& sizes, const Shape& strides) {
  const bool none = sizes.nElement() == 0;
  const Shape steps = strides.empty() ? rowMajorStrides(sizes) : strides;
  size_t bytes = 0;
  require(!__builtin_mul_overflow(static_cast<size_t>(reachOf(sizes, steps)), elementSize(dtype), &bytes),
          "fromBlob: the shape ", sizes, " is too large: its number of bytes overflows 64 bits");
  require(none || data != nullptr, "fromBlob: the pointer is null");
  require(reinterpret_cast<uintptr_t>(data) % elementSize(dtype) == 0, "fromBlob: the pointer is not aligned for ",
          dtype);
  // The header is that of an empty block from the cache.
  Storage* storage = cpuBackend().allocate(0);
  if (!none) storage->data = data;
  storage->bytes = bytes;
  return TensorAccess::adopt(storage, dtype, sizes, steps);
}

Tensor fromData(const void* data, size_t count, DType dtype, const Shape& sizes) {
  require(count == static_cast<size_t>(sizes.nElement()), "fromData: the shape ", sizes, " holds ", sizes.nElement(),
          " elements, but there are ", count);
  require(count == 0 || data != nullptr, "fromData: the pointer is null");
  Tensor result = empty(sizes, dtype);
  if (count > 0) cpuBackend().upload(result, data);
  return result;
}

}  // namespace wick
