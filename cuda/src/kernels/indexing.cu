#include "core/indexed_loop.h"
#include "kernels/launch.h"

namespace wick::gpu {
namespace {

struct CheckIndices {
  const int64_t* indices;
  IndexRange range;
  int* faultClaim;
  Fault* fault;

  WICK_PORTABLE void operator()(int64_t i) const {
    if (!range.allows(indices[i]) && claim(faultClaim)) *fault = {indices[i], i, range.limit, range.role, true};
  }
};

/// An element of the dense tensor, and the one that its index picks.
template <class T>
struct Picks {
  Picks(const GpuBackend& gpu, const IndexedLoop& plan, const Tensor& dense, const Tensor& indices,
        const Tensor& indexed)
      : offsets(plan.loop),
        dense(gpu.pointer<T>(dense)),
        indices(gpu.pointer<int64_t>(indices)),
        indexed(gpu.pointer<T>(indexed)),
        limit(plan.limit),
        stride(plan.stride) {}

  /// Null for an index that is out of range.
  WICK_PORTABLE T* find(int64_t i, T*& element) const {
    int64_t at[3];
    offsets.locate(i, at);
    element = dense + at[0];
    const int64_t index = indices[at[1]];
    return index >= 0 && index < limit ? indexed + at[2] + index * stride : nullptr;
  }

  Offsets<3> offsets;
  T* dense;
  const int64_t* indices;
  T* indexed;
  int64_t limit;
  int64_t stride;
};

template <class T>
struct Gather {
  Picks<T> picks;

  WICK_PORTABLE void operator()(int64_t i) const {
    T* element = nullptr;
    const T* picked = picks.find(i, element);
    *element = picked != nullptr ? *picked : T{};
  }
};

template <class T>
struct ScatterAdd {
  Picks<T> picks;
  T scale;

  WICK_PORTABLE void operator()(int64_t i) const {
    T* element = nullptr;
    if (T* picked = picks.find(i, element)) addAtomically(picked, scale * *element);
  }
};

}  // namespace

void GpuBackend::checkIndices(const Tensor& indices, IndexRange range) {
  launch(indices.nElement(), 1,
         CheckIndices{pointer<int64_t>(indices), range, stream().faultClaim(), stream().fault()});
}

void GpuBackend::gather(const Tensor& to, const Tensor& from, int64_t dim, const Tensor& indices) {
  const IndexedLoop plan(to, indices, from, dim);
  withBitsType(to.dtype(),
               [&]<class T>(T) { launch(to.nElement(), 1, Gather<T>{Picks<T>(*this, plan, to, indices, from)}); });
}

void GpuBackend::scatterAdd(const Tensor& to, int64_t dim, const Tensor& indices, const Tensor& from, double scale) {
  const IndexedLoop plan(from, indices, to, dim);
  withArithmeticType(to.dtype(), [&]<class T>(T) {
    launch(from.nElement(), 1, ScatterAdd<T>{Picks<T>(*this, plan, from, indices, to), convert<T>(scale)});
  });
}

}  // namespace wick::gpu
