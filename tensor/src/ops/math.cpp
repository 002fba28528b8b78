#include "ops/operands.h"
#include "ops/widening.h"

#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>
#include <wick/tensor/math.h>

#include <algorithm>

namespace wick {
namespace {

Tensor triangle(const char* operation, const Tensor& x, int64_t diagonal, bool lower) {
  refuse16Bits(operation, x);
  require(x.dim() >= 2, operation, ": the tensor must have at least two dimensions, but its shape is ", x.sizes());
  if (x.nElement() == 0) return emptyLike(x);
  const auto positions = [&](int64_t dim) {
    return arange(static_cast<double>(x.size(dim)), DType::Int64, x.device());
  };
  const Tensor columns = positions(-1);
  const Tensor edge = positions(-2).unsqueeze(1) + std::clamp(diagonal, -x.size(-2), x.size(-1));
  return where(lower ? columns <= edge : columns >= edge, x, zeros({}, x.dtype(), x.device()));
}

}  // namespace

Tensor log1p(const Tensor& x) { return mapAs("log1p", floatingOf(x.dtype()), Formula::Log1p, {&x}); }
Tensor expm1(const Tensor& x) { return mapAs("expm1", floatingOf(x.dtype()), Formula::Expm1, {&x}); }
Tensor erf(const Tensor& x) { return mapAs("erf", floatingOf(x.dtype()), Formula::Erf, {&x}); }

Tensor softPlus(const Tensor& x, double beta) {
  require(beta != 0, "softPlus: beta must not be 0");
  return mapAs("softPlus", floatingOf(x.dtype()), Formula::SoftPlus, {&x}, {beta});
}

Tensor atan2(const Tensor& y, const Tensor& x) {
  return mapAs("atan2", floatingOf(promote("atan2", y, x)), Formula::Atan2, {&y, &x});
}

Tensor logSumExp(const Tensor& x) {
  refuse16Bits("logSumExp", x);
  return logSumExp(x.reshape({x.nElement()}), 0);
}

Tensor logSumExp(const Tensor& x, int64_t dim, bool keepDim) { return logSumExp(x, Shape{dim}, keepDim); }

Tensor logSumExp(const Tensor& x, const Shape& dims, bool keepDim) {
  refuse16Bits("logSumExp", x);
  const DType dtype = floatingOf(x.dtype());
  if (x.nElement() == 0) return log(sum(x, dims, keepDim));
  Tensor largest = x;
  for (const int64_t dim : dims) largest = max(largest, dim, true);
  // Taking an infinity from itself would give NaN.
  const Tensor shift = mapAs("logSumExp", dtype, Formula::FiniteOrZero, {&largest});
  Tensor result = log(sum(mapAs("logSumExp", dtype, Formula::ExpOfDifference, {&x, &shift}), dims, keepDim));
  result += shift.reshape(result.sizes());
  return result;
}

std::vector<Tensor> split(const Tensor& x, int64_t length, int64_t dim) {
  const int64_t size = x.size(dim);
  require(length > 0 || (length == 0 && size == 0), "split: the length must be positive, but it is ", length);
  if (length >= size) return {x};
  std::vector<Tensor> parts;
  parts.reserve(size / length + 1);
  for (int64_t start = 0; start < size; start += length)
    parts.push_back(x.narrow(dim, start, std::min(length, size - start)));
  return parts;
}

std::vector<Tensor> split(const Tensor& x, std::span<const int64_t> lengths, int64_t dim) {
  std::vector<Tensor> parts;
  parts.reserve(lengths.size());
  int64_t start = 0;
  for (const int64_t length : lengths) {
    require(length >= 0, "split: a length must not be negative, but one is ", length);
    if (length > x.size(dim) - start) break;
    parts.push_back(x.narrow(dim, start, length));
    start += length;
  }
  require(parts.size() == lengths.size() && start == x.size(dim), "split: the lengths must add up to ", x.size(dim),
          ", the size of dimension ", dim, " of the shape ", x.sizes());
  return parts;
}

Tensor flip(const Tensor& x, int64_t dim) { return flip(x, Shape{dim}); }

Tensor flip(const Tensor& x, const Shape& dims) {
  Tensor result = dims.empty() ? x.clone() : x;
  for (const int64_t dim : dims) {
    const int64_t d = x.wrapDim(dim);
    require(std::count_if(dims.begin(), dims.end(), [&](int64_t other) { return x.wrapDim(other) == d; }) == 1,
            "flip: the dimensions ", dims, " name one twice");
    result = indexSelect(result, d, arange(static_cast<double>(x.size(d) - 1), -1, -1, DType::Int64, x.device()));
  }
  return result;
}

Tensor tril(const Tensor& x, int64_t diagonal) { return triangle("tril", x, diagonal, true); }
Tensor triu(const Tensor& x, int64_t diagonal) { return triangle("triu", x, diagonal, false); }

}  // namespace wick
