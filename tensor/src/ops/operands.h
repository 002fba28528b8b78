// Checks and conversions that the operations share.
#pragma once

#include "core/backend.h"
#include "ops/bfloat16.h"

namespace wick {

/// Throws unless every defined operand is Float32 or Float64, with the dtype and device of the first.
void requireFloats(const char* operation, std::initializer_list<const Tensor*> operands);
void requireSameDevice(const char* operation, const Tensor& a, const Tensor& b);
void requireSameDType(const char* operation, const Tensor& a, const Tensor& b);
void requireShape(const char* operation, const char* name, const Tensor& x, const Shape& sizes);

/// Throws if `x` is undefined, or has a dtype that is only for storage.
void refuse16Bits(const char* operation, const Tensor& x);
/// Likewise, but it lets BFloat16 pass inside a BFloat16Scope.
inline void requireComputable(const char* operation, const Tensor& x) {
  if (!computesInBFloat16(x)) refuse16Bits(operation, x);
}

/// The dtype of a result. Throws if the two do not go together.
DType promote(const char* operation, const Tensor& a, const Tensor& b);
/// Row-major Int64 indices, which are checked against `range`.
Tensor checkedIndices(const char* operation, const Tensor& indices, const Tensor& partner, IndexRange range);

/// Runs a formula into outputs that exist. Nothing is checked, but there may be no elements.
void mapInto(Formula formula, std::initializer_list<const Tensor*> operands, const Constants& constants = {});
/// An uninitialised tensor of the shape that `inputs` broadcast to. With `mayFollow`, it lies in memory like the first
/// input of that shape, if that has its dtype. Otherwise it is row-major.
Tensor emptyResult(std::initializer_list<const Tensor*> inputs, DType dtype, bool mayFollow);
/// Runs a formula of one output on inputs of one dtype, or on BFloat16 and Float32 ones. The result has the first
/// input's dtype, and lies in memory like the first input of full size.
Tensor map(Formula formula, std::initializer_list<const Tensor*> inputs, const Constants& constants = {});

/// Sums over the dimensions whose bits are set, leaving them with size 1. `terms.center` broadcasts to `terms.x`. A sum
/// of BFloat16 is Float32.
Tensor sumOver(const SumTerms& terms, unsigned dims);

}  // namespace wick
