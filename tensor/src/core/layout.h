// How tensors lie in memory.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

Shape rowMajorStrides(const Shape& sizes);

/// The dimensions from the largest stride to the smallest. Those that do not move in memory keep their places.
Shape memoryOrder(const Tensor& x);
/// The order (batch, image..., planes) of a tensor (batch, planes, image...).
Shape channelsLastOrder(int64_t rank);

/// An uninitialised tensor without gaps whose dimensions lie in memory in `order`, the outermost first. An
/// empty order is row-major.
Tensor emptyInOrder(const Shape& sizes, const Shape& order, DType dtype, Device device);
bool isInOrder(const Tensor& x, const Shape& order);
/// `x` itself if it lies in `order` without gaps, and otherwise a copy that does.
Tensor inOrder(const Tensor& x, const Shape& order);

/// How many elements lie from the first to the last of a view. Throws on a negative stride or an overflow.
int64_t reachOf(const Shape& sizes, const Shape& strides);
/// Whether the stretches of memory that the two reach over meet.
bool mayOverlap(const Tensor& a, const Tensor& b);
/// `source`, or a copy of it if writing `destination` would change it.
Tensor apartFrom(const Tensor& source, const Tensor& destination);
/// Throws if several elements of `x` are at one address.
void requireWritable(const char* operation, const Tensor& x);

}  // namespace wick
