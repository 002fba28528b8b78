#include "core/layout.h"

#include "core/backend.h"
#include "core/placeholders.h"

namespace wick {

Shape rowMajorStrides(const Shape& sizes) {
  Shape strides = sizes;
  int64_t stride = 1;
  for (int64_t d = sizes.rank() - 1; d >= 0; --d) {
    strides[d] = stride;
    stride *= std::max<int64_t>(sizes[d], 1);
  }
  return strides;
}

Shape memoryOrder(const Tensor& x) {
  const Shape& strides = x.strides();
  const auto moves = [&](int64_t d) { return x.sizes()[d] > 1 && strides[d] != 0; };
  Shape order = strides;
  for (int64_t i = 0; i < order.rank(); ++i) {
    order[i] = i;
    if (!moves(i)) continue;
    for (int64_t place = i, before = i - 1; before >= 0; --before) {
      if (!moves(order[before])) continue;
      if (strides[order[before]] >= strides[i]) break;
      std::swap(order[before], order[place]);
      place = before;
    }
  }
  return order;
}

Shape channelsLastOrder(int64_t rank) {
  Shape order{0};
  for (int64_t d = 2; d < rank; ++d) order.push_back(d);
  order.push_back(1);
  return order;
}

Tensor emptyInOrder(const Shape& sizes, const Shape& order, DType dtype, Device device) {
  size_t bytes = 0;
  require(!__builtin_mul_overflow(static_cast<size_t>(sizes.nElement()), elementSize(dtype), &bytes), "the shape ",
          sizes, " is too large: its number of bytes overflows 64 bits");
  Storage* placeholder = device.isCpu() ? allocatePlaceholder(bytes) : nullptr;
  Tensor result = TensorAccess::adopt(placeholder != nullptr ? placeholder : backendFor(device).allocate(bytes), dtype,
                                      sizes, sizes);
  // Written in place: a copy of numbers that were just stored one by one would have to wait for them.
  Shape& strides = TensorAccess::strides(result);
  int64_t stride = 1;
  for (int64_t i = sizes.rank() - 1; i >= 0; --i) {
    const int64_t d = order.empty() ? i : order[i];
    strides[d] = stride;
    stride *= std::max<int64_t>(sizes[d], 1);
  }
  return result;
}

bool isInOrder(const Tensor& x, const Shape& order) {
  int64_t stride = 1;
  for (int64_t i = x.dim() - 1; i >= 0; --i) {
    const int64_t size = x.sizes()[order[i]];
    if (size != 1 && x.strides()[order[i]] != stride) return x.nElement() == 0;
    stride *= size;
  }
  return true;
}

Tensor inOrder(const Tensor& x, const Shape& order) {
  if (isInOrder(x, order)) return x;
  Tensor result = emptyInOrder(x.sizes(), order, x.dtype(), x.device());
  backendOf(x).copy(result, x);
  return result;
}

int64_t reachOf(const Shape& sizes, const Shape& strides) {
  require(sizes.rank() == strides.rank(), "the shape ", sizes, " and the strides ", strides, " differ in length");
  int64_t reach = 1;
  for (int64_t d = 0; d < sizes.rank(); ++d) {
    int64_t step = 0;
    require(strides[d] >= 0, "the strides ", strides, " must not be negative");
    require(!__builtin_mul_overflow(std::max<int64_t>(sizes[d], 1) - 1, strides[d], &step) &&
                !__builtin_add_overflow(reach, step, &reach),
            "the shape ", sizes, " with strides ", strides, " overflows 64 bits");
  }
  return sizes.nElement() == 0 ? 0 : reach;
}

bool mayOverlap(const Tensor& a, const Tensor& b) {
  if (a.device() != b.device()) return false;
  const auto endOf = [](const Tensor& x) {
    int64_t reach = 1;
    for (int64_t d = 0; d < x.dim(); ++d) reach += (x.sizes()[d] - 1) * x.strides()[d];
    return reinterpret_cast<uintptr_t>(addressOf(x)) + reach * elementSize(x.dtype());
  };
  return reinterpret_cast<uintptr_t>(addressOf(a)) < endOf(b) && reinterpret_cast<uintptr_t>(addressOf(b)) < endOf(a);
}

Tensor apartFrom(const Tensor& source, const Tensor& destination) {
  return mayOverlap(source, destination) ? source.clone() : source;
}

void requireWritable(const char* operation, const Tensor& x) {
  require(x.defined(), operation, ": the destination is undefined");
  if (x.isContiguous()) return;
  const Shape order = memoryOrder(x);
  int64_t reach = 1;
  for (int64_t i = x.dim() - 1; i >= 0; --i) {
    const int64_t size = x.sizes()[order[i]];
    const int64_t stride = x.strides()[order[i]];
    require(size == 1 || stride >= reach, operation, ": cannot write to an expanded or self-overlapping tensor (shape ",
            x.sizes(), ", strides ", x.strides(), "). Clone it first.");
    reach += (size - 1) * stride;
  }
}

}  // namespace wick
