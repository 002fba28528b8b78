#include "core/indexed_loop.h"
#include "cpu/blocks.h"
#include "cpu/cpu_backend.h"

namespace wick {
namespace {

/// Calls `body(dense, indexed, count)` for runs of neighbouring elements: whole rows where one index picks a row.
template <class T, class Body>
void forRuns(const IndexedLoop& plan, const Block& block, T* dense, const int64_t* indices, T* indexed,
             const Body& body) {
  const int64_t* steps = plan.loop.strides[0];
  const int64_t* rowSteps = plan.loop.strides[1];
  const int64_t run = steps[0] == 1 && steps[1] == 0 && steps[2] == 1 ? block.columns : 1;
  for (int64_t row = 0; row < block.rows; ++row) {
    for (int64_t column = 0; column < block.columns; column += run) {
      const auto at = [&](int i) { return block.offsets[i] + row * rowSteps[i] + column * steps[i]; };
      const int64_t index = indices[at(1)];
      if (index >= 0 && index < plan.limit) body(dense + at(0), indexed + at(2) + index * plan.stride, run);
    }
  }
}

}  // namespace

void CpuBackend::checkIndices(const Tensor& indices, IndexRange range) {
  const int64_t* values = addressOf<int64_t>(indices);
  for (int64_t i = 0, count = indices.nElement(); i < count; ++i) {
    if (!range.allows(values[i])) failOutOfRange(range.role, values[i], i, range.limit);
  }
}

void CpuBackend::gather(const Tensor& to, const Tensor& from, int64_t dim, const Tensor& indices) {
  const IndexedLoop plan(to, indices, from, dim);
  withBitsType(to.dtype(), [&]<class T>(T) {
    forBlocks(plan.loop, [&](const Block& block) {
      forRuns(plan, block, addressOf<T>(to), addressOf<int64_t>(indices), addressOf<T>(from),
              [](T* dense, const T* indexed, int64_t count) { std::memcpy(dense, indexed, count * sizeof(T)); });
    });
  });
}

void CpuBackend::scatterAdd(const Tensor& to, int64_t dim, const Tensor& indices, const Tensor& from, double scale) {
  const IndexedLoop plan(from, indices, to, dim);
  withArithmeticType(to.dtype(), [&]<class T>(T) {
    // On one thread, since indices may repeat.
    forBlocksIn(plan.loop, 0, plan.loop.count(), [&](const Block& block) {
      forRuns(plan, block, addressOf<T>(from), addressOf<int64_t>(indices), addressOf<T>(to),
              [factor = convert<T>(scale)](const T* dense, T* indexed, int64_t count) {
                for (int64_t i = 0; i < count; ++i) indexed[i] += factor * dense[i];
              });
    });
  });
}

}  // namespace wick
