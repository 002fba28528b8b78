#pragma once

#include "core/thread_pool.h"
#include "cpu/map.h"

namespace wick {

/// `sums` is (parts, rows, stride), of which each row uses `length`. Adds all parts to the first, in their order.
template <class T>
void addUpParts(T* sums, int parts, int64_t rows, int64_t length, int64_t stride) {
  if (parts == 1) return;
  const int64_t rowStrides[] = {stride, stride, stride};
  parallelFor(rows, grainFor(parts * length), [&](int64_t begin, int64_t end) {
    T* total = sums + begin * stride;
    for (int part = 1; part < parts; ++part) {
      run(MapJob{Formula::AddScaled,
                 dtypeOf<T>(),
                 3,
                 end - begin,
                 length,
                 {total, total, total + part * rows * stride},
                 rowStrides,
                 kUnitStrides.data()},
          {1});
    }
  });
}

}  // namespace wick
