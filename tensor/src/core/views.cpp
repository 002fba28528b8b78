#include "core/layout.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>

#include <algorithm>
#include <optional>

namespace wick {
namespace {

/// `wanted` with its -1 worked out.
Shape resolve(const char* operation, const Tensor& x, const Shape& wanted) {
  require(x.defined(), operation, ": the tensor is undefined");
  Shape sizes = wanted;
  int64_t* unknown = std::find(sizes.begin(), sizes.end(), -1);
  if (unknown != sizes.end()) {
    *unknown = 1;
    require(std::find(sizes.begin(), sizes.end(), -1) == sizes.end() && sizes.nElement() > 0, operation, ": the -1 in ",
            wanted, " is ambiguous");
    *unknown = x.nElement() / sizes.nElement();
  }
  require(sizes.nElement() == x.nElement(), operation, ": the ", x.nElement(), " elements of shape ", x.sizes(),
          " do not fit the shape ", wanted);
  return sizes;
}

/// Strides that show the elements of `x` in the same order under `sizes`, if there are any.
std::optional<Shape> stridesFor(const Tensor& x, const Shape& sizes) {
  if (x.isContiguous()) return rowMajorStrides(sizes);
  // From the inside out, each new dimension is cut from a run: old dimensions that step evenly through memory.
  Shape strides = sizes;
  int64_t old = x.dim() - 1;
  int64_t left = 1;
  int64_t stride = 1;
  for (int64_t d = sizes.rank() - 1; d >= 0; --d) {
    for (; left % sizes[d] != 0; --old) {
      if (x.sizes()[old] == 1) continue;
      if (left == 1) stride = x.strides()[old];
      if (x.strides()[old] != stride * left) return std::nullopt;
      left *= x.sizes()[old];
    }
    strides[d] = stride;
    stride *= sizes[d];
    left /= sizes[d];
  }
  return strides;
}

}  // namespace

Tensor Tensor::view(const Shape& sizes) const {
  const Shape resolved = resolve("view", *this, sizes);
  const std::optional<Shape> strides = stridesFor(*this, resolved);
  require(strides.has_value(), "view: the shape ", sizes_, " with strides ", strides_, " cannot be seen as ", sizes,
          " without a copy. Use reshape.");
  return restrided(resolved, *strides, offset_);
}

Tensor Tensor::reshape(const Shape& sizes) const {
  const Shape resolved = resolve("reshape", *this, sizes);
  const std::optional<Shape> strides = stridesFor(*this, resolved);
  return strides ? restrided(resolved, *strides, offset_) : clone().view(resolved);
}

Tensor Tensor::narrow(int64_t dim, int64_t start, int64_t length) const {
  const int64_t d = wrapDim(dim);
  require(start >= 0 && length >= 0 && start <= sizes_[d] - length, "narrow: ", length, " elements from ", start,
          " do not fit in dimension ", dim, " of the shape ", sizes_);
  Tensor result = restrided(sizes_, strides_, offset_);
  result.sizes_[d] = length;
  if (result.nElement() > 0) result.offset_ += start * strides_[d];
  return result;
}

Tensor Tensor::select(int64_t dim, int64_t index) const {
  const int64_t d = wrapDim(dim);
  require(index >= -sizes_[d] && index < sizes_[d], "select: index ", index, " is out of range for dimension ", dim,
          " of the shape ", sizes_);
  Tensor result = narrow(d, index < 0 ? index + sizes_[d] : index, 1);
  result.sizes_.erase(d);
  result.strides_.erase(d);
  return result;
}

Tensor Tensor::transpose(int64_t a, int64_t b) const {
  Tensor result = *this;
  std::swap(result.sizes_[wrapDim(a)], result.sizes_[wrapDim(b)]);
  std::swap(result.strides_[wrapDim(a)], result.strides_[wrapDim(b)]);
  return result;
}

Tensor Tensor::t() const {
  require(dim() == 2, "t: the tensor must be a matrix, but its shape is ", sizes_);
  return transpose(0, 1);
}

Tensor Tensor::permute(const Shape& dims) const {
  Tensor result = restrided(sizes_, strides_, offset_);
  unsigned seen = 0;
  for (int64_t i = 0; i < dims.rank(); ++i) {
    const int64_t d = wrapDim(dims[i]);
    seen |= 1U << d;
    result.sizes_[i] = sizes_[d];
    result.strides_[i] = strides_[d];
  }
  require(dims.rank() == dim() && seen + 1 == 1U << dim(), "permute: ", dims, " must name each dimension of the shape ",
          sizes_, " once");
  return result;
}

Tensor Tensor::expand(const Shape& sizes) const {
  const int64_t lead = sizes.rank() - dim();
  Shape expanded = sizes;
  Shape strides = sizes;
  for (int64_t d = 0; lead >= 0 && d < sizes.rank(); ++d) {
    if (d >= lead && sizes[d] == -1) expanded[d] = sizes_[d - lead];
    strides[d] = d >= lead && expanded[d] == sizes_[d - lead] ? strides_[d - lead] : 0;
  }
  require(broadcastsTo(sizes_, expanded), "expand: the shape ", sizes_, " does not broadcast to ", sizes);
  expanded.nElement();  // refuses negative sizes and overflow
  return restrided(expanded, strides, offset_);
}

Tensor Tensor::squeeze(int64_t dim) const { return size(dim) == 1 ? select(dim, 0) : *this; }

Tensor Tensor::unsqueeze(int64_t dim) const {
  require(dim >= -this->dim() - 1 && dim <= this->dim(), "unsqueeze: the shape ", sizes_, " has no place ", dim);
  const int64_t d = dim < 0 ? dim + this->dim() + 1 : dim;
  Tensor result = restrided(sizes_, strides_, offset_);
  result.sizes_.insert(d, 1);
  result.strides_.insert(d, d < this->dim() ? sizes_[d] * strides_[d] : 1);
  return result;
}

Tensor Tensor::asStrided(const Shape& sizes, const Shape& strides, int64_t storageOffset) const {
  require(defined(), "asStrided: the tensor is undefined");
  const auto available = static_cast<int64_t>(storage_->bytes / elementSize(dtype_));
  require(storageOffset >= 0 && reachOf(sizes, strides) <= available - storageOffset, "asStrided: the shape ", sizes,
          " with strides ", strides, " at offset ", storageOffset, " leaves a storage of ", available, " elements");
  return restrided(sizes, strides, storageOffset);
}

}  // namespace wick
