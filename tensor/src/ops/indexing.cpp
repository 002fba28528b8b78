#include "core/layout.h"
#include "ops/operands.h"
#include "ops/widening.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

namespace wick {
namespace {

Shape withSize(Shape sizes, int64_t dim, int64_t size) {
  sizes[dim] = size;
  return sizes;
}

void requireAlike(const char* operation, const Tensor& first, const Tensor& other) {
  requireSameDevice(operation, first, other);
  if (!dtypesAgree(first.dtype(), other.dtype())) requireSameDType(operation, first, other);
}

/// The vector `index`, repeated to pick whole slices of `x` along `dim`.
Tensor sliceIndices(const char* operation, const Tensor& x, int64_t dim, const Tensor& index) {
  require(index.dim() == 1, operation, ": the index must be a vector, but its shape is ", index.sizes());
  const Tensor indices = checkedIndices(operation, index, x, {x.size(dim)});
  Shape strides = x.sizes();
  for (int64_t d = 0; d < x.dim(); ++d) strides[d] = d == dim ? 1 : 0;
  return indices.asStrided(withSize(x.sizes(), dim, index.size(0)), strides, indices.storageOffset());
}

Tensor elementIndices(const char* operation, const Tensor& x, int64_t dim, const Tensor& index) {
  bool fits = index.dim() == x.dim();
  for (int64_t d = 0; fits && d < x.dim(); ++d) fits = d == dim || index.size(d) <= x.size(d);
  require(fits, operation, ": an index of shape ", index.sizes(), " does not fit in the shape ", x.sizes(),
          " apart from dimension ", dim);
  return checkedIndices(operation, index, x, {x.size(dim)});
}

Tensor pick(const Tensor& x, int64_t dim, const Tensor& indices) {
  Tensor result = empty(indices.sizes(), x.dtype(), x.device());
  if (result.nElement() > 0) backendOf(x).gather(result, x, dim, indices);
  return result;
}

/// Widens a piece of the destination at a time. The back end passes over the indices that lie outside that piece.
void addInPieces(const Tensor& destination, int64_t dim, const Tensor& indices, const Tensor& source, double scale) {
  constexpr int64_t kMostPasses = 16;  // over the source
  for (Piece to(destination, dim, destination.size(dim) / kMostPasses + 1); to.exists(); to.advance()) {
    const Tensor sums = to.of(destination).to(DType::Int64);
    const Tensor terms = to.across(source, dim);
    for (Piece from(terms); from.exists(); from.advance()) {
      backendOf(sums).scatterAdd(from.across(sums, dim), dim, from.of(to.across(indices, dim)) - to.start(dim),
                                 from.of(terms).to(DType::Int64), scale);
    }
    to.of(destination).copy(sums);
  }
}

void addAt(const char* operation, const Tensor& destination, int64_t dim, const Tensor& indices, const Tensor& source,
           double scale) {
  requireWritable(operation, destination);
  requireSameDevice(operation, destination, source);
  requireSameDType(operation, destination, source);
  requireShape(operation, "the source", source, indices.sizes());
  refuse16Bits(operation, destination);
  requireWhole(operation, destination, isWhole(scale));
  if (source.nElement() == 0) return;
  // Operands that are the destination itself would change under the kernel.
  const Tensor places = apartFrom(indices, destination);
  const Tensor terms = apartFrom(source, destination);
  if (destination.dtype() == wideOf(destination.dtype()))
    return backendOf(destination).scatterAdd(destination, dim, places, terms, scale);
  const Tensor reached = destination.asStrided(withSize(indices.sizes(), dim, destination.size(dim)),
                                               destination.strides(), destination.storageOffset());
  if (scale == 1 || scale == -1) return addInPieces(reached, dim, places, terms, scale);
  const Tensor sums = reached.to(DType::Int64);
  backendOf(sums).scatterAdd(sums, dim, places, terms.to(DType::Int64), scale);
  requireFit(operation, destination, fitsIn(destination.dtype(), sums));
  reached.copy(sums);
}

}  // namespace

Tensor cat(std::span<const Tensor> tensors, int64_t dim) {
  require(!tensors.empty(), "cat: there are no tensors");
  const Tensor& first = tensors[0];
  const int64_t d = first.wrapDim(dim);
  int64_t total = 0;
  for (const Tensor& part : tensors) {
    requireAlike("cat", first, part);
    require(part.dim() == first.dim() && withSize(part.sizes(), d, first.size(d)) == first.sizes(), "cat: the shapes ",
            first.sizes(), " and ", part.sizes(), " differ in another dimension than ", dim);
    require(!__builtin_add_overflow(total, part.size(d), &total), "cat: the joined size overflows 64 bits");
  }
  Tensor result = empty(withSize(first.sizes(), d, total), first.dtype(), first.device());
  int64_t start = 0;
  for (const Tensor& part : tensors) {
    result.narrow(d, start, part.size(d)).copy(part);
    start += part.size(d);
  }
  return result;
}

Tensor stack(std::span<const Tensor> tensors, int64_t dim) {
  require(!tensors.empty(), "stack: there are no tensors");
  const Tensor one = tensors[0].unsqueeze(dim);
  const int64_t d = one.wrapDim(dim);
  Tensor result = empty(withSize(one.sizes(), d, std::ssize(tensors)), one.dtype(), one.device());
  for (int64_t i = 0; i < std::ssize(tensors); ++i) {
    requireAlike("stack", tensors[0], tensors[i]);
    requireShape("stack", "every tensor", tensors[i], tensors[0].sizes());
    result.select(d, i).copy(tensors[i]);
  }
  return result;
}

Tensor indexSelect(const Tensor& x, int64_t dim, const Tensor& index) {
  return pick(x, x.wrapDim(dim), sliceIndices("indexSelect", x, x.wrapDim(dim), index));
}

void indexAdd(const Tensor& destination, int64_t dim, const Tensor& index, const Tensor& source, double scale) {
  const int64_t d = destination.wrapDim(dim);
  addAt("indexAdd", destination, d, sliceIndices("indexAdd", destination, d, index), source, scale);
}

Tensor gather(const Tensor& x, int64_t dim, const Tensor& index) {
  return pick(x, x.wrapDim(dim), elementIndices("gather", x, x.wrapDim(dim), index));
}

void scatterAdd(const Tensor& destination, int64_t dim, const Tensor& index, const Tensor& source) {
  const int64_t d = destination.wrapDim(dim);
  addAt("scatterAdd", destination, d, elementIndices("scatterAdd", destination, d, index), source, 1);
}

}  // namespace wick
