// Both gradients of rows times a weight, in one pass over the rows.
#include "core/allocator.h"
#include "cpu/cpu_backend.h"
#include "cpu/partial_sums.h"
#include "cpu/tuning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/multiply_backward.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wick::HWY_NAMESPACE {
namespace {

/// At most kSumStripColumns columns of rows that are `stride` apart. `dx` may be null.
template <class T>
void multiplyStripBackward(T* dx, T* sums, const T* x, const T* dy, const T* weight, int64_t rows, int64_t columns,
                           int64_t stride) {
  constexpr int64_t kRowsAtOnce = kSumRowsAtOnce / 4;  // three tensors share the ways of L1
  double totals[kSumStripColumns];
  std::fill_n(totals, columns, 0.0);
  for (int64_t block = 0; block < rows; block += kTermsPerBlock) {
    for (int64_t first = block; first < std::min(block + kTermsPerBlock, rows); first += kRowsAtOnce) {
      const int64_t end = std::min(first + kRowsAtOnce, rows) * stride;
      for (int64_t column = 0; column < columns; column += kLanes<T>) {
        const int64_t count = columns - column;
        const Vector<T> factor = load(weight + column, count);
        Vector<T> sum = first == block ? Vector<T>(0) : load(sums + column, count);
        for (int64_t at = first * stride + column; at < end; at += stride) {
          const Vector<T> gradient = load(dy + at, count);
          sum = multiplyAdd(load(x + at, count), gradient, sum);
          if (dx != nullptr) store(gradient * factor, dx + at, count);
        }
        store(sum, sums + column, count);
      }
    }
    for (int64_t column = 0; column < columns; ++column) totals[column] += sums[column];
  }
  for (int64_t column = 0; column < columns; ++column) sums[column] = static_cast<T>(totals[column]);
}

template <class T>
void multiplyBackwardAs(const Tensor& dx, const Tensor& dw, const Tensor& x, const Tensor& dy, const Tensor& weight,
                        double scale) {
  const int64_t columns = weight.nElement();
  const int64_t rows = x.nElement() / columns;
  const int threads = partsFor(x.nElement(), kElementsPerPart);
  // Threads share the columns if each can have a strip. Otherwise they share the rows, each with sums of its own.
  const bool byColumns = columns >= threads * kSumStripColumns;
  const auto parts = static_cast<int>(byColumns ? threads : std::min<int64_t>(threads, rows));
  const int64_t room = roundUp(columns, kElementsAtSeam);
  const Scratch<T> sums(byColumns ? room : parts * room);
  parallelParts(parts, byColumns ? room / kElementsAtSeam : rows, [&](int part, int64_t begin, int64_t end) {
    const int64_t endColumn = byColumns ? std::min(end * kElementsAtSeam, columns) : columns;
    for (int64_t column = byColumns ? begin * kElementsAtSeam : 0; column < endColumn; column += kSumStripColumns) {
      const int64_t at = (byColumns ? 0 : begin * columns) + column;
      multiplyStripBackward(dx.defined() ? addressOf<T>(dx) + at : nullptr,
                            &sums[(byColumns ? 0 : part * room) + column], addressOf<T>(x) + at, addressOf<T>(dy) + at,
                            addressOf<T>(weight) + column, byColumns ? rows : end - begin,
                            std::min(kSumStripColumns, endColumn - column), columns);
    }
  });
  if (!byColumns) addUpParts(sums.data(), parts, 1, columns, room);
  addRows(addressOf<T>(dw), columns, sums.data(), columns, 1, columns, scale);
}

}  // namespace

void multiplyRowsBackward(const Tensor& dx, const Tensor& dw, const Tensor& x, const Tensor& dy, const Tensor& weight,
                          double scale) {
  (x.dtype() == DType::Float32 ? multiplyBackwardAs<float> : multiplyBackwardAs<double>)(dx, dw, x, dy, weight, scale);
}

}  // namespace wick::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wick {

HWY_EXPORT(multiplyRowsBackward);

bool CpuBackend::multiplyBackward(const Tensor& gradInput, const Tensor& gradWeight, const Tensor& input,
                                  const Tensor& gradOutput, const Tensor& weight, double scale) {
  // Short rows would leave most lanes empty, where the separate passes run several rows as one.
  if (weight.nElement() < kFewestColumnsToFuse) return false;
  HWY_DYNAMIC_DISPATCH(multiplyRowsBackward)(gradInput, gradWeight, input, gradOutput, weight, scale);
  return true;
}

}  // namespace wick
#endif
