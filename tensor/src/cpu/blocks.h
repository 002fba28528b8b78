#pragma once

#include "core/loop.h"
#include "core/thread_pool.h"
#include "cpu/tuning.h"

namespace wick {

/// A rectangle in a Loop's two innermost dimensions: columns step along dimension 0, and rows along dimension 1.
struct Block {
  int64_t rows;
  int64_t columns;
  int64_t offsets[kMostOperands];  ///< of each operand's first element
};

/// Calls `body(block)` for rectangles that cover steps [begin, end) of the loop.
template <class Body>
void forBlocksIn(const Loop& loop, int64_t begin, int64_t end, const Body& body) {
  const int64_t width = loop.sizes[0];
  while (begin < end) {
    int64_t row = begin;
    const int64_t column = takeDigit(row, width);
    Block block{1, std::min(width - column, end - begin), {}};
    if (block.columns == width)
      block.rows = std::min(quotient(end - begin, width), loop.sizes[1] - takeDigit(row, loop.sizes[1]));
    loop.locate(begin, 0, block.offsets);
    body(block);
    begin += block.rows * block.columns;
  }
}

/// Likewise for the whole loop, on the pool.
template <class Body>
void forBlocks(const Loop& loop, const Body& body) {
  const int64_t count = loop.count();
  parallelFor(ceilDiv(count, kElementsAtSeam), kElementsPerPart / kElementsAtSeam, [&](int64_t begin, int64_t end) {
    forBlocksIn(loop, begin * kElementsAtSeam, std::min(end * kElementsAtSeam, count), body);
  });
}

}  // namespace wick
