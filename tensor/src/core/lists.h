// Work on a list of tensors, which a back end does in one launch.
#pragma once

#include "core/formula.h"

#include <wick/detail/storage.h>
#include <wick/tensor/cached_allocator.h>

#include <vector>

namespace wick {

/// One parameter's update, on row-major tensors of one size. The formula takes the value, the gradient and the state,
/// and gives the value and the state.
struct ListedUpdate {
  static constexpr int kMostTensors = 5;

  Formula formula;
  DType dtype;
  int64_t count;
  int tensors;
  Storage* blocks[kMostTensors];  ///< in the order of the formula's inputs
  char* data[kMostTensors];
  Constants constants;
};

/// Whether two of them write to one element, and so must run one after the other.
bool valuesOverlap(std::span<const ListedUpdate> updates);

struct ByteRange {
  char* begin;
  char* end;
};
using ByteRanges = std::vector<ByteRange, detail::CachedAllocator<ByteRange>>;
/// The memory of row-major tensors, in ranges that do not touch each other.
ByteRanges mergedRangesOf(std::span<const Tensor* const> tensors);

}  // namespace wick
