// Lays a product's batch out for cuBLAS.
#include "kernels/launch.h"
#include "kernels/summed_product.h"
#include "libraries/blas.h"
#include "libraries/blas_lt.h"

namespace wick::gpu {
namespace {

/// The first elements of a, b and c, and their widths in bytes.
struct Matrices {
  char* a;
  char* b;
  char* c;
  int64_t inputWidth;
  int64_t outputWidth;

  WICK_PORTABLE Matrices at(ProductBatch::Offset offset) const {
    return {a + offset.a * inputWidth, b + offset.b * inputWidth, c + offset.c * outputWidth, inputWidth, outputWidth};
  }

  bool areAligned() const {
    return (reinterpret_cast<uintptr_t>(a) | reinterpret_cast<uintptr_t>(b) | reinterpret_cast<uintptr_t>(c)) % 16 == 0;
  }
};

/// Writes the addresses of every a, then of every b, then of every c.
struct ListMatrices {
  void** list;
  Matrices first;
  ProductBatch batch;

  WICK_PORTABLE void operator()(int64_t i) const {
    const Matrices own = first.at(batch.at(i));
    list[i] = own.a;
    list[batch.count + i] = own.b;
    list[2 * batch.count + i] = own.c;
  }
};

/// All of the batch, at one term of the sum. c is row-major.
void multiplyBatch(const GpuBackend& gpu, const MatrixProduct& p, ProductBatch::Offset term = {}) {
  const Matrices first =
      Matrices{gpu.pointer(*p.a), gpu.pointer(*p.b), gpu.pointer(*p.c), static_cast<int64_t>(elementSize(p.a->dtype())),
               static_cast<int64_t>(elementSize(p.c->dtype()))}
          .at(term);
  const Gemm gemm(blasHandleOf(gpu.stream()), p);
  bool aligned = first.areAligned();
  for (int d = 0; d < p.batch.rank; ++d) aligned = aligned && first.at(p.batch.strides[d]).areAligned();

  if (p.batch.rank > 1 && (aligned || !gemm.needsAlignedList())) {
    const int64_t count = p.batch.count;
    const Tensor addresses = empty({3, count}, DType::Int64, p.c->device());
    void** list = gpu.pointer<void*>(addresses);
    gpu.launch(count, 1, ListMatrices{list, first, p.batch});
    gemm.listed(list, list + count, list + 2 * count, count);
    return;
  }
  const int64_t run = p.batch.rank > 0 ? p.batch.sizes[0] : 1;
  for (int64_t step = 0; step < p.batch.count; step += run) {
    const Matrices own = first.at(p.batch.at(step));
    gemm.strided(own.a, own.b, own.c, p.batch.strides[0], run);
  }
}

/// c as the product sees it: (batch..., rows, columns).
Tensor viewOfResult(const MatrixProduct& p) {
  Shape sizes{p.rows, p.columns};
  Shape strides{p.cStrides.row, p.cStrides.column};
  for (int d = 0; d < p.batch.rank; ++d) {
    sizes.insert(0, p.batch.sizes[d]);
    strides.insert(0, p.batch.strides[d].c);
  }
  return p.c->asStrided(sizes, strides, p.c->storageOffset());
}

/// cuBLAS does not sum over a batch. If they fit the workspace, the terms are made side by side and reduced; otherwise
/// each is added in turn. Either way 16-bit terms are added in Float32.
void multiplyAndSum(GpuBackend& gpu, const MatrixProduct& p) {
  const Tensor result = viewOfResult(p);
  const DType dtype = result.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const bool sideBySide =
      result.nElement() * static_cast<int64_t>(elementSize(dtype)) <= workspaceBytes / p.summed.count;
  const Tensor terms = empty({sideBySide ? p.summed.count : 1, result.nElement()}, dtype, result.device());

  MatrixProduct dense = p;
  dense.c = &terms;
  dense.cStrides = {p.columns, 1};
  dense.batch = {};
  const auto addDims = [&](const ProductBatch& dims) {
    for (int d = 0; d < dims.rank; ++d) {
      dense.batch.add(dims.sizes[d], {dims.strides[d].a, dims.strides[d].b, dense.batch.count * p.rows * p.columns});
    }
  };
  addDims(p.batch);
  if (sideBySide) addDims(p.summed);
  for (int64_t term = 0; term < (sideBySide ? 1 : p.summed.count); ++term) {
    dense.accumulate = term > 0;
    multiplyBatch(gpu, dense, p.summed.at(term));
  }
  const Tensor total = sideBySide ? empty(result.sizes(), dtype, result.device()) : terms.view(result.sizes());
  if (sideBySide) gpu.sum(total, {terms}, {1, terms.size(0), terms.size(1)});
  if (p.accumulate) {
    const Tensor before = result.to(dtype);
    gpu.map(Formula::AddScaled, std::array{&total, &total, &before}, {1});
  }
  result.copy(total);
}

}  // namespace

void GpuBackend::multiply(const MatrixProduct& product) {
  MatrixProduct p = product.cStrides.isRowMajor(product.rows, product.columns) ? product : product.transposed();
  if (p.bias != nullptr) {
    if (multiplyWithBias(stream(), p)) return;
    copy(viewOfResult(p), *p.bias);
    p.accumulate = true;
  }
  if (p.summed.count > 1 && multiplySummed(*this, p)) return;
  if (p.summed.count > 1) return multiplyAndSum(*this, p);
  multiplyBatch(*this, p);
}

}  // namespace wick::gpu
