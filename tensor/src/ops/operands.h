// Checks and conversions that the operations share.
#pragma once

#include "core/backend.h"

namespace wick {

/// Throws unless every defined operand is Float32 or Float64, with the dtype and device of the first.
void requireFloats(const char* operation, std::initializer_list<const Tensor*> operands);
void requireSameDevice(const char* operation, const Tensor& a, const Tensor& b);
void requireSameDType(const char* operation, const Tensor& a, const Tensor& b);
void requireShape(const char* operation, const char* name, const Tensor& x, const Shape& sizes);

/// `x` in a dtype that back ends compute in: integers become Int64. The 16-bit types are refused.
Tensor widened(const char* operation, const Tensor& x);
/// Likewise, but integers become Float32.
Tensor floating(const char* operation, const Tensor& x);
/// Row-major Int64 indices, which are checked against `range`.
Tensor checkedIndices(const char* operation, const Tensor& indices, const Tensor& partner, IndexRange range);

/// Runs a formula into outputs that exist. Nothing is checked, but there may be no elements.
void mapInto(Formula formula, std::initializer_list<const Tensor*> operands, const Constants& constants = {});
/// Runs a formula of one output on inputs of one dtype. The result lies in memory like the first input of full size.
Tensor map(Formula formula, std::initializer_list<const Tensor*> inputs, const Constants& constants = {});

/// Sums over the dimensions whose bits are set, leaving them with size 1. `terms.center` broadcasts to `terms.x`.
Tensor sumOver(const SumTerms& terms, unsigned dims);

}  // namespace wick
