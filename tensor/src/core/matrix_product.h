#pragma once

#include "core/loop.h"

namespace wick {

/// The strides of a matrix. In a MatrixProduct one of them is 1 and the other spans it, as a BLAS demands.
struct MatrixStrides {
  int64_t row;
  int64_t column;

  MatrixStrides transposed() const { return {column, row}; }
  bool isRowMajor(int64_t rows, int64_t columns) const {
    return (column == 1 || columns == 1) && (row >= columns || rows == 1);
  }
  bool suitsBlas(int64_t rows, int64_t columns) const {
    return isRowMajor(rows, columns) || transposed().isRowMajor(columns, rows);
  }
  /// The distance between rows if it is row-major, and otherwise between columns.
  int64_t leadingDimension(int64_t rows, int64_t columns) const {
    if (isRowMajor(rows, columns)) return rows == 1 ? columns : row;
    return columns == 1 ? rows : column;
  }
};

/// Dimensions along which a product is repeated, with the strides of a, b and c. A broadcast operand has stride 0.
struct ProductBatch {
  struct Offset {
    int64_t a = 0;
    int64_t b = 0;
    int64_t c = 0;
  };

  int rank = 0;
  int64_t count = 1;
  int64_t sizes[Shape::kMaxRank] = {};
  Offset strides[Shape::kMaxRank];

  /// Adds a dimension outside those so far.
  void add(int64_t size, Offset stride) {
    count *= size;
    if (rank > 0) {
      const Offset& last = strides[rank - 1];
      const int64_t span = sizes[rank - 1];
      if (stride.a == last.a * span && stride.b == last.b * span && stride.c == last.c * span) {
        sizes[rank - 1] *= size;
        return;
      }
    }
    sizes[rank] = size;
    strides[rank++] = stride;
  }

  WICK_PORTABLE Offset at(int64_t index) const {
    Offset offset;
    for (int d = 0; d < rank; ++d) {
      const int64_t position = takeDigit(index, sizes[d]);
      offset.a += position * strides[d].a;
      offset.b += position * strides[d].b;
      offset.c += position * strides[d].c;
    }
    return offset;
  }
};

/// For each step of `batch`: c = scale * (the sum over `summed` of a · b), plus the old c or a bias.
/// a is (rows, depth), b is (depth, columns) and c is (rows, columns). The tensors give dtypes and first elements.
struct MatrixProduct {
  const Tensor* a;
  const Tensor* b;
  const Tensor* c;
  const Tensor* bias = nullptr;  ///< (columns) without gaps; only with a row-major c
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
  MatrixStrides aStrides = {};
  MatrixStrides bStrides = {};
  MatrixStrides cStrides = {};
  ProductBatch batch = {};
  ProductBatch summed = {};
  double scale = 1;
  bool accumulate = false;

  /// The same work, seen as cᵀ = bᵀ · aᵀ.
  MatrixProduct transposed() const {
    MatrixProduct result = *this;
    std::swap(result.a, result.b);
    std::swap(result.rows, result.columns);
    result.aStrides = bStrides.transposed();
    result.bStrides = aStrides.transposed();
    result.cStrides = cStrides.transposed();
    for (ProductBatch::Offset& stride : result.batch.strides) std::swap(stride.a, stride.b);
    for (ProductBatch::Offset& stride : result.summed.strides) std::swap(stride.a, stride.b);
    return result;
  }
};

}  // namespace wick
