// Copies and sums of many short pieces of memory, such as the rows of a window.
#pragma once

#include <cstdint>

namespace wick {

/// Piece i lies at `spread + offsets[i]`, and at `together + i * stride`.
template <class T>
struct Pieces {
  int64_t count;
  int64_t length;
  T* spread;
  const int64_t* offsets;
  T* together;
  int64_t stride;
};

/// On the calling thread. `gatherPieces` copies from `spread`, and `scatterAddPieces` adds to it, where pieces may
/// overlap.
void gatherPieces(const Pieces<float>& pieces);
void gatherPieces(const Pieces<double>& pieces);
void scatterAddPieces(const Pieces<float>& pieces);
void scatterAddPieces(const Pieces<double>& pieces);

}  // namespace wick
