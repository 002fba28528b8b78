#pragma once

#include "core/elements.h"
#include "core/formula.h"

#include <wick/tensor/tensor.h>

namespace wick {

/// The nested loops that visit the elements of some tensors together. The others are broadcast to the first, whose
/// memory order the loops follow. Dimensions that step evenly in all are merged. Dimension 0 is the innermost.
struct Loop {
  explicit Loop(std::span<const Tensor* const> tensors);
  Loop(std::initializer_list<const Tensor*> tensors) : Loop(std::span(tensors.begin(), tensors.size())) {}

  int64_t count() const;

  /// Adds to `offsets` each operand's offset at step `index` of the dimensions from `firstDim` on.
  void locate(int64_t index, int firstDim, int64_t* offsets) const;

  int operands;
  int rank = 0;  ///< at least 2: unused dimensions have size 1
  int64_t sizes[Shape::kMaxRank];
  int64_t strides[Shape::kMaxRank][kMostOperands];
};

/// a / b for a >= 0 and b > 0. Dividing 32 bits is several times as fast, above all on a GPU.
WICK_PORTABLE int64_t quotient(int64_t a, int64_t b) {
  return ((a | b) >> 32) == 0 ? static_cast<uint32_t>(a) / static_cast<uint32_t>(b) : a / b;
}

/// Returns `index` modulo `size`, and leaves the quotient in `index`.
WICK_PORTABLE int64_t takeDigit(int64_t& index, int64_t size) {
  const int64_t whole = index;
  index = quotient(whole, size);
  return whole - index * size;
}

/// A Loop cut down to `Count` operands, for a kernel that is given one element's index.
template <int Count>
struct Offsets {
  explicit Offsets(const Loop& loop) : rank(loop.rank == 2 && loop.sizes[1] == 1 ? 1 : loop.rank) {
    for (int d = 0; d < rank; ++d) {
      sizes[d] = loop.sizes[d];
      for (int i = 0; i < Count; ++i) strides[d][i] = loop.strides[d][i];
    }
  }

  WICK_PORTABLE void locate(int64_t index, int64_t (&offsets)[Count]) const {
    for (int i = 0; i < Count; ++i) offsets[i] = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int d = 0; d < rank; ++d) {
      const int64_t position = d == rank - 1 ? index : takeDigit(index, sizes[d]);
      for (int i = 0; i < Count; ++i) offsets[i] += position * strides[d][i];
    }
  }

  int rank;
  int64_t sizes[Shape::kMaxRank] = {};
  int64_t strides[Shape::kMaxRank][Count] = {};
};

}  // namespace wick
