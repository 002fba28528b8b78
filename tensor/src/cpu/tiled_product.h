// The one register-tiled product behind small matrix products, convolution and locally connected layers. It finds its
// operands through tables of offsets, so a window's patches are read where they lie and never copied out.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick {

/// c(i, j) = scale * Σ a(i, k) * b(k, j), plus the old c(i, j) or bias[j], where
///
///   a(i, k) = a[aRows[i] + aDepths[k]]     b(k, j) = b[bDepths[k] + j * bColumnStride]     c(i, j) = c[cRows[i] + j]
///
/// With `accumulate`, rows of c may overlap. Without tables, offsets are multiples of a stride.
template <class T>
struct TiledProduct {
  struct Offsets {
    Offsets(const int64_t* table) : table(table) {}
    Offsets(int64_t stride) : stride(stride) {}

    const int64_t* table = nullptr;
    int64_t stride = 0;
  };

  int64_t rows;
  int64_t columns;
  int64_t depth;
  const T* a;
  Offsets aRows;
  Offsets aDepths;
  const T* b;
  Offsets bDepths;
  int64_t bColumnStride = 1;
  T* c;
  Offsets cRows;
  bool accumulate = false;
  T scale = 1;
  const T* bias = nullptr;
  bool packed = false;  ///< b comes from `packPanels`, and its strides are not read

  /// The product is done `count` times, with the operands this many elements further on each time.
  struct Repeats {
    int64_t count = 1;
    int64_t a = 0;
    int64_t b = 0;
    int64_t c = 0;
  } repeats = {};
  /// Memory that the caller will use next. Each tile fetches a share of it into L2.
  std::span<const T> upcoming[2] = {};
};

/// On the calling thread. No size is 0.
void run(const TiledProduct<float>& product);
void run(const TiledProduct<double>& product);

/// Of this processor's tiles, in elements.
struct TileWidths {
  int64_t vector;
  int64_t tile;
};
WICK_EXPORT TileWidths tileWidths(DType dtype);

/// A copy of b in the order in which the tiles read it, for a b that many products use. The last dimension of `b` is
/// its columns, and the others together are its depth. The panel of a column that starts a tile is at column * depth.
Tensor packPanels(const Tensor& b);

/// Every instruction set's tile divides these, so cutting a product at their multiples leaves no partial tile.
constexpr int64_t kTileRowMultiple = 24;
constexpr int64_t kTileColumnMultiple = 64;

}  // namespace wick
