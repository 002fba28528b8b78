#pragma once

#include "core/thread_pool.h"
#include "cpu/map.h"

namespace wick {

/// to += scale * from, for `rows` rows of `length` elements that are the strides apart. On the calling thread.
template <class T>
void addRows(T* to, int64_t toStride, T* from, int64_t fromStride, int64_t rows, int64_t length, double scale = 1) {
  const int64_t strides[] = {toStride, toStride, fromStride};
  run(MapJob{Formula::AddScaled, dtypeOf<T>(), 3, rows, length, {to, to, from}, strides, kUnitStrides.data()}, {scale});
}

/// `sums` is (parts, rows, stride), of which each row uses `length`. Adds all parts to the first, in their order.
template <class T>
void addUpParts(T* sums, int parts, int64_t rows, int64_t length, int64_t stride) {
  if (parts == 1) return;
  parallelFor(rows, grainFor(parts * length), [&](int64_t begin, int64_t end) {
    T* total = sums + begin * stride;
    for (int part = 1; part < parts; ++part)
      addRows(total, stride, total + part * rows * stride, stride, end - begin, length);
  });
}

}  // namespace wick
