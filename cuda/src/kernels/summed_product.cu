#include "kernels/summed_product.h"

#include "kernels/tiled_product.h"

namespace wick::gpu {
namespace {

/// The terms follow each other in depth. The result is a T, or a C beside 16-bit operands.
template <class T>
struct SummedTerms {
  using C = std::conditional_t<std::is_same_v<T, double>, double, float>;

  struct Instance {
    WICK_DEVICE int64_t rowOffset(int64_t row) const { return row * of.p.aStrides.row; }
    WICK_DEVICE int64_t columnOffset(int64_t column) const { return column * of.p.bStrides.column; }
    WICK_DEVICE void depthOffsets(int64_t k, int64_t& inA, int64_t& inB) const {
      const int64_t inTerm = takeDigit(k, of.p.depth);
      const ProductBatch::Offset term = of.p.summed.at(k);
      inA = term.a + inTerm * of.p.aStrides.column;
      inB = term.b + inTerm * of.p.bStrides.row;
    }

    WICK_DEVICE void store(int64_t row, int64_t column, C value) const {
      const int64_t at = first + row * of.p.cStrides.row + column * of.p.cStrides.column;
      of.resultIsWide ? update(static_cast<C*>(of.c)[at], value) : update(static_cast<T*>(of.c)[at], value);
    }

    template <class Result>
    WICK_DEVICE void update(Result& result, C value) const {
      result = convert<Result>(of.scale * value + (of.p.accumulate ? convert<C>(result) : 0));
    }

    const SummedTerms& of;
    int64_t depth;
    const T* a;
    const T* b;
    int64_t first;
  };

  WICK_DEVICE Instance instance(int64_t index) const {
    const ProductBatch::Offset offset = p.batch.at(index);
    return {*this, p.depth * p.summed.count, a + offset.a, b + offset.b, offset.c};
  }

  MatrixProduct p;  ///< for its sizes and strides: its tensors are the host's
  const T* a;
  const T* b;
  void* c;
  bool resultIsWide;
  C scale;
};

/// cuBLAS adds each term to the result.
void multiplyTermByTerm(GpuBackend& gpu, const MatrixProduct& p) {
  for (int64_t term = 0; term < p.summed.count; ++term) {
    const ProductBatch::Offset offset = p.summed.at(term);
    const Tensor a = p.a->asStrided({}, {}, p.a->storageOffset() + offset.a);
    const Tensor b = p.b->asStrided({}, {}, p.b->storageOffset() + offset.b);
    MatrixProduct one = p;
    one.a = &a;
    one.b = &b;
    one.bias = nullptr;
    one.summed = {};
    one.accumulate = p.accumulate || term > 0;
    gpu.multiply(one);
  }
}

}  // namespace

bool multiplySummed(GpuBackend& gpu, const MatrixProduct& p) {
  if (!experimentalGpuPaths()) return false;
  const bool resultIsWide = elementSize(p.c->dtype()) > 2;
  if (p.batch.count * p.rows * p.columns >= partsOfSize(kLargeProductTerm, p.depth)) {
    // A 16-bit result would be rounded after each term.
    if (resultIsWide) multiplyTermByTerm(gpu, p);
    return resultIsWide;
  }
  ProductTiling tiling(p.batch.count, p.rows, p.columns, p.depth * p.summed.count);
  tiling.aRunsInDepth = p.aStrides.column == 1 && p.depth > 1;
  tiling.bRunsInDepth = p.bStrides.row == 1 && p.depth > 1;
  const auto run = [&]<class T>(T) {
    using C = typename SummedTerms<T>::C;
    multiplyInTiles(gpu, p.c->device(), tiling,
                    SummedTerms<T>{p, gpu.pointer<T>(*p.a), gpu.pointer<T>(*p.b), gpu.pointer(*p.c), resultIsWide,
                                   static_cast<C>(p.scale)});
  };
  p.a->dtype() == DType::Float16 ? run(Half{}) : withActivationType(p.a->dtype(), run);
  return true;
}

}  // namespace wick::gpu
