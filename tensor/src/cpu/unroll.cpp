// The steps of a recurrence, on weights that are packed once for them all.
#include "cpu/unroll.h"

#include "cpu/cpu_backend.h"
#include "cpu/map.h"
#include "cpu/tiled_product.h"

namespace wick {
namespace {

template <class T>
class Stepper {
 public:
  explicit Stepper(const Unrolling& u) : u_(u), weights_(packPanels(u.weights)) {
    for (size_t i = 0; i < u.operands.size(); ++i) rowStrides_[i] = u.operands[i]->stride(1);
  }

  /// Step number `i` of the samples [first, end), for the sums from `column` up to `columnEnd`.
  void multiply(int64_t i, int64_t first, int64_t end, int64_t column, int64_t columnEnd) const {
    if (i == 0 && u_.startsAtZero) return;
    const int64_t depth = u_.weights.sizes()[0];
    run(TiledProduct<T>{.rows = end - first,
                        .columns = columnEnd - column,
                        .depth = depth,
                        .a = at(u_.sources, i, first),
                        .aRows = u_.sources.strides()[1],
                        .aDepths = 1,
                        .b = addressOf<T>(weights_) + column * depth,
                        .bDepths = 1,
                        .c = at(u_.sums, i, first) + column,
                        .cRows = u_.sums.strides()[1],
                        .accumulate = true,
                        .packed = true});
  }

  void map(int64_t i, int64_t first, int64_t end) const {
    MapJob job{u_.formula,
               dtypeOf<T>(),
               static_cast<int>(u_.operands.size()),
               end - first,
               u_.operands[0]->sizes()[2],
               {},
               rowStrides_,
               kUnitStrides.data()};
    for (int k = 0; k < job.operands; ++k) job.data[k] = at(*u_.operands[k], i, first);
    run(job, {});
  }

 private:
  T* at(const Tensor& x, int64_t i, int64_t sample) const {
    return addressOf<T>(x) + u_.stepAt(i) * x.strides()[0] + sample * x.strides()[1];
  }

  const Unrolling& u_;
  Tensor weights_;
  int64_t rowStrides_[kMostOperands] = {};
};

template <class T>
void unrollAs(const Unrolling& u) {
  const Stepper<T> stepper(u);
  const int64_t batch = u.sums.size(1);
  const int64_t columns = u.sums.size(2);
  const int64_t weights = u.weights.nElement();
  const int parts =
      partsFor(batch, std::max(kFewestSamplesInPart, grainFor(weights * u.steps(), kMultiplyAddsPerPart)));
  if (weights * static_cast<int64_t>(sizeof(T)) <= kMostBytesForEachCore) {
    return parallelParts(parts, batch, [&](int /*part*/, int64_t first, int64_t end) {
      for (int64_t i = 0; i < u.steps(); ++i) {
        stepper.multiply(i, first, end, 0, columns);
        stepper.map(i, first, end);
      }
    });
  }
  // Each thread keeps its own columns of the weights.
  const int64_t tile = tileWidths(dtypeOf<T>()).tile;
  for (int64_t i = 0; i < u.steps(); ++i) {
    parallelFor(ceilDiv(columns, tile), 1, [&](int64_t first, int64_t end) {
      // Every other step starts from the end, with the panels that the step before has left in L2.
      for (int64_t done = 0; done < end - first; ++done) {
        const int64_t column = (i % 2 == 0 ? first + done : end - 1 - done) * tile;
        stepper.multiply(i, 0, batch, column, std::min(column + tile, columns));
      }
    });
    parallelFor(batch, grainFor(u.operands[0]->size(2) * std::ssize(u.operands)),
                [&](int64_t first, int64_t end) { stepper.map(i, first, end); });
  }
}

}  // namespace

bool CpuBackend::unroll(const Unrolling& unrolling) {
  if (unrolling.steps() < kFewestStepsToPack) return false;
  withFloatType(unrolling.sums.dtype(), [&]<class T>(T) { unrollAs<T>(unrolling); });
  return true;
}

}  // namespace wick
