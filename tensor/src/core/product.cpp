// Turns tensors into a MatrixProduct, with as few and as large matrices as their strides allow.
#include "core/product.h"

#include "core/backend.h"

#include <wick/detail/bfloat16.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <utility>

namespace wick {
namespace {

MatrixStrides matrixStrides(const Tensor& x) { return {x.strides()[x.dim() - 2], x.strides().back()}; }
bool suitsBlas(const Tensor& x) { return matrixStrides(x).suitsBlas(x.sizes()[x.dim() - 2], x.sizes().back()); }

/// A row-major copy, in which broadcast batch dimensions stay broadcast.
Tensor compacted(const Tensor& x) {
  Tensor distinct = x;
  for (int64_t d = 0; d < x.dim() - 2; ++d) {
    if (x.stride(d) == 0) distinct = distinct.narrow(d, 0, 1);
  }
  return distinct.clone().expand(x.sizes());
}

struct BatchDim {
  int64_t size;
  int64_t stride;
};

/// The batch dimension that is `back` places before the matrix.
BatchDim batchDim(const Tensor& x, int64_t back) {
  const int64_t d = x.dim() - 2 - back;
  return d < 0 || x.sizes()[d] == 1 ? BatchDim{1, 0} : BatchDim{x.sizes()[d], x.strides()[d]};
}

/// Makes `side` longer by a batch dimension, if that continues it in both of the matrices that have this side.
bool fold(MatrixProduct& p, int64_t MatrixProduct::*side, int64_t size, int64_t& firstStride, int64_t firstStep,
          int64_t& secondStride, int64_t secondStep) {
  const int64_t length = p.*side;
  if (length > 1 && (firstStep != length * firstStride || secondStep != length * secondStride)) return false;
  const int64_t oldFirst = std::exchange(firstStride, firstStep / length);
  const int64_t oldSecond = std::exchange(secondStride, secondStep / length);
  p.*side *= size;
  if (p.aStrides.suitsBlas(p.rows, p.depth) && p.bStrides.suitsBlas(p.depth, p.columns) &&
      (p.bias != nullptr ? p.cStrides.isRowMajor(p.rows, p.columns) : p.cStrides.suitsBlas(p.rows, p.columns))) {
    return true;
  }
  p.*side = length;
  firstStride = oldFirst;
  secondStride = oldSecond;
  return false;
}

void addBatchDim(MatrixProduct& p, int64_t size, ProductBatch::Offset step) {
  if (step.c == 0) {
    if (!fold(p, &MatrixProduct::depth, size, p.aStrides.column, step.a, p.bStrides.row, step.b))
      p.summed.add(size, step);
    return;
  }
  if (step.b == 0 && fold(p, &MatrixProduct::rows, size, p.aStrides.row, step.a, p.cStrides.row, step.c)) return;
  if (step.a == 0 && p.bias == nullptr &&
      fold(p, &MatrixProduct::columns, size, p.bStrides.column, step.b, p.cStrides.column, step.c)) {
    return;
  }
  p.batch.add(size, step);
}

void multiplyAlike(const Tensor& c, const Tensor& a, const Tensor& b, const ProductOptions& options) {
  if (!suitsBlas(a)) return multiplyAlike(c, compacted(a), b, options);
  if (!suitsBlas(b)) return multiplyAlike(c, a, compacted(b), options);
  if (!suitsBlas(c)) {
    const Tensor dense = options.accumulate ? c.clone() : emptyLike(c);
    multiplyAlike(dense, a, b, options);
    c.copy(dense);
    return;
  }

  MatrixProduct p{&a,
                  &b,
                  &c,
                  options.bias,
                  a.size(-2),
                  b.size(-1),
                  a.size(-1),
                  matrixStrides(a),
                  matrixStrides(b),
                  matrixStrides(c)};
  p.scale = options.scale;
  p.accumulate = options.accumulate;
  for (int64_t back = 1; back <= std::max({a.dim(), b.dim(), c.dim()}) - 2; ++back) {
    const BatchDim inA = batchDim(a, back);
    const BatchDim inB = batchDim(b, back);
    const BatchDim inC = batchDim(c, back);
    const int64_t size = std::max({inA.size, inB.size, inC.size});
    if (size > 1) addBatchDim(p, size, {inA.stride, inB.stride, inC.stride});
  }
  backendOf(c).multiply(p);
}

void multiplyRounded(const Tensor& c, const Tensor& a, const Tensor& b, ProductOptions options) {
  const bool native = backendOf(c).takesBFloat16(Kernel::Product);
  const auto rounded = [&](const Tensor& x) { return native ? narrowed(x) : widened(narrowed(x)); };
  Tensor bias;
  if (options.bias != nullptr) {
    bias = isBFloat16(c) ? rounded(*options.bias) : widened(*options.bias);
    options.bias = &bias;
  }
  if (native || !isBFloat16(c)) return multiplyAlike(c, rounded(a), rounded(b), options);
  const Tensor wide = options.accumulate ? c.to(DType::Float32) : empty(c.sizes(), DType::Float32, c.device());
  multiplyAlike(wide, rounded(a), rounded(b), options);
  c.copy(wide);
}

}  // namespace

void multiplyInto(const Tensor& c, const Tensor& a, const Tensor& b, const ProductOptions& options) {
  if (c.nElement() == 0) return;
  if (a.nElement() == 0 || b.nElement() == 0) {
    if (!options.accumulate) options.bias != nullptr ? c.copy(*options.bias) : c.zero();
    return;
  }
  if (isBFloat16(a) || isBFloat16(b) || isBFloat16(c)) return multiplyRounded(c, a, b, options);
  multiplyAlike(c, a, b, options);
}

}  // namespace wick
