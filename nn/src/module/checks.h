// Checks and shapes that layers have in common. The pass that called the layer adds its path to the message.
#pragma once

#include <wick/detail/bfloat16.h>
#include <wick/detail/message.h>
#include <wick/nn/value.h>
#include <wick/tensor.h>

namespace wick::nn {

/// For constructors.
inline void requirePositive(const char* layer, const char* name, int64_t value) {
  require(value > 0, layer, ": ", name, " must be positive, but it is ", value);
}

inline const Shape& checkedSize(const char* layer, const Shape& size) {
  require(!size.empty(), layer, ": size must have at least one dimension");
  for (const int64_t length : size) requirePositive(layer, "each size", length);
  return size;
}

inline void requireNotNegative(const char* layer, const char* name, double value) {
  require(value >= 0, layer, ": ", name, " must not be negative, but it is ", value);
}

/// Throws unless `x` has the dtype and the device of a parameter.
inline void requireLike(const Tensor& x, const Tensor& parameter) {
  require(x.device() == parameter.device(), "the input is on ", x.device(), ", but the layer is on ",
          parameter.device(), ". Move one with to(device).");
  require(dtypesAgree(x.dtype(), parameter.dtype()), "the input is ", x.dtype(), ", but the layer is ",
          parameter.dtype(), ". Convert one with to(dtype).");
}

inline void requireFloating(const Tensor& x) {
  require(isFloating(x.dtype()), "the input must be Float32 or Float64, but it is ", x.dtype(),
          ". Convert it with to(dtype).");
}

inline const Tensor& floats(const Value& input) {
  requireFloating(input);
  return input.tensor();
}

inline void requireTableOf(const Value& input, size_t count, const char* form) {
  if (!input.isTable() || input.size() != count) fail("the input must be ", form, ", but it is ", shapeOf(input));
}

/// Throws unless the input is a table of tensors with one shape and one dtype.
inline void requireAlikeTensors(const Value& input) {
  if (!input.isTable() || input.size() == 0) fail("the input must be a table of tensors, but it is ", shapeOf(input));
  const Tensor& first = input[0].tensor();
  for (const Value& entry : input.table()) {
    if (entry.sizes() != first.sizes()) fail("the tensors must have one shape, but the input is ", shapeOf(input));
    require(dtypesAgree(entry.tensor().dtype(), first.dtype()), "the tensors must have one dtype, but there are ",
            first.dtype(), " and ", entry.tensor().dtype());
  }
}

inline void requireAlikePair(const Value& input) {
  requireTableOf(input, 2, "Table{a, b}");
  requireAlikeTensors(input);
  requireFloating(input[0]);
}

/// For scratch, which a direct call of updateGradInput may find empty.
inline void requireSaved(bool saved) { require(saved, "updateGradInput needs updateOutput first"); }

/// Torch7's rule for a dimension of one sample: an input with one dimension more than `nInputDims` is a batch.
inline int64_t pastBatch(int64_t dimension, const Value& x, int64_t nInputDims) {
  return dimension >= 0 && nInputDims > 0 && x.tensor().dim() == nInputDims + 1 ? dimension + 1 : dimension;
}

/// The shape of `x` without its last dimension, which it must have.
inline Shape withoutLast(const Tensor& x) {
  Shape sizes = x.sizes();
  sizes.erase(x.wrapDim(-1));
  return sizes;
}

/// The shape in which a vector broadcasts over the planes of (batch, planes, ...).
inline Shape perPlane(const Tensor& x, int64_t planes) {
  Shape sizes{planes};
  for (int64_t d = 2; d < x.dim(); ++d) sizes.push_back(1);
  return sizes;
}

}  // namespace wick::nn
