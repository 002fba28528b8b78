#pragma once

#include "core/loop.h"

namespace wick {

/// The loop of a gather or a scatter. Its operands are the dense tensor, the indices and the indexed tensor; the last
/// stands still along `dim`, where the index says how far to go.
struct IndexedLoop {
  IndexedLoop(const Tensor& dense, const Tensor& indices, const Tensor& indexed, int64_t dim)
      : loop(plan(dense, indices, indexed.narrow(dim, 0, 1))), limit(indexed.size(dim)), stride(indexed.stride(dim)) {}

  Loop loop;
  int64_t limit;
  int64_t stride;

 private:
  static Loop plan(const Tensor& dense, const Tensor& indices, const Tensor& first) {
    return {&dense, &indices, &first};
  }
};

}  // namespace wick
