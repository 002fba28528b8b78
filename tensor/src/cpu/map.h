#pragma once

#include "core/formula.h"

#include <wick/tensor/tensor.h>

namespace wick {

/// A formula's operands as rectangles of one size. Strides are in elements, and there is one for each operand.
struct MapJob {
  Formula formula;
  DType dtype;  ///< Float32 or Float64
  int operands;
  int64_t rows;
  int64_t columns;
  void* data[kMostOperands];
  const int64_t* rowStrides;
  const int64_t* columnStrides;
};

/// Strides of 1.
constexpr auto kUnitStrides = [] {
  std::array<int64_t, kMostOperands> strides{};
  for (int64_t& stride : strides) stride = 1;
  return strides;
}();

/// On the calling thread.
void run(const MapJob& job, const Constants& constants);

/// to += scale * from, for tensors of one shape and dtype that do not overlap.
void addInto(const Tensor& to, const Tensor& from, double scale = 1);

}  // namespace wick
