#include "core/layout.h"
#include "ops/operands.h"
#include "ops/widening.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/reductions.h>

#include <utility>

namespace wick {
namespace {

constexpr unsigned kAllDims = ~0U;

bool has(unsigned dims, int64_t d) { return ((dims >> d) & 1U) != 0; }

unsigned maskOf(const Tensor& x, const Shape& dims) {
  unsigned mask = 0;
  for (const int64_t dim : dims) {
    require(!has(mask, x.wrapDim(dim)), "the dimensions ", dims, " name one twice");
    mask |= 1U << x.wrapDim(dim);
  }
  return mask;
}

/// The dimensions of `x` along which `sizes` is broadcast.
unsigned broadcastMask(const char* operation, const Tensor& x, const Shape& sizes) {
  require(broadcastsTo(sizes, x.sizes()), operation, ": the shape ", sizes, " does not broadcast to ", x.sizes());
  const int64_t lead = x.dim() - sizes.rank();
  unsigned mask = 0;
  for (int64_t d = 0; d < x.dim(); ++d) {
    if (d < lead || sizes[d - lead] == 1) mask |= 1U << d;
  }
  return mask;
}

Tensor without(const Tensor& kept, unsigned dims, bool keepDim) {
  if (keepDim) return kept;
  Shape sizes;
  for (int64_t d = 0; d < kept.dim(); ++d) {
    if (!has(dims, d)) sizes.push_back(kept.sizes()[d]);
  }
  return kept.view(sizes);
}

double countOver(const Tensor& x, unsigned dims) {
  double count = 1;
  for (int64_t d = 0; d < x.dim(); ++d) count *= has(dims, d) ? static_cast<double>(x.sizes()[d]) : 1;
  return count;
}

/// `sumOver` for any dtype. Integers are summed exactly as Int64, and their squares as Float32.
Tensor totalOver(const char* operation, const SumTerms& terms, unsigned dims) {
  const Tensor& x = terms.x;
  requireComputable(operation, x);
  const DType dtype = terms.square ? floatingOf(x.dtype()) : wideOf(x.dtype());
  if (x.dtype() == dtype) return sumOver(terms, dims);

  const auto ofPiece = [&](const Piece& piece) {
    const Tensor center = terms.center.defined() ? piece.of(terms.center) : Tensor();
    return sumOver({.x = piece.of(x).to(dtype), .center = center, .square = terms.square}, dims);
  };
  Shape sizes = x.sizes();
  for (int64_t d = 0; d < x.dim(); ++d) sizes[d] = has(dims, d) ? 1 : sizes[d];
  const Tensor total = zeros(sizes, terms.square ? DType::Float64 : dtype, x.device());
  for (Piece piece(x); piece.exists(); piece.advance()) piece.of(total) += ofPiece(piece).to(total.dtype());
  return total.to(dtype);
}

Tensor meanOver(const Tensor& x, unsigned dims) { return totalOver("mean", {x}, dims) / countOver(x, dims); }

Tensor varianceOver(const Tensor& x, unsigned dims) {
  requireComputable("var", x);
  // The sum of Int64 elements could overflow.
  const Tensor center = meanOver(x.dtype() == DType::Int64 ? x.to(DType::Float32) : x, dims);
  return totalOver("var", {.x = x, .center = center, .square = true}, dims) / std::max(countOver(x, dims) - 1, 0.0);
}

}  // namespace

// A back end sums one run of neighbouring dimensions. This takes the innermost run in memory, and then the rest.
Tensor sumOver(const SumTerms& terms, unsigned dims) {
  const Tensor& x = terms.x;
  if (needsWidening(x, Kernel::Sum) || (terms.y.defined() && terms.y.dtype() != x.dtype()))
    return sumOver({widened(x), widened(terms.y), terms.center, terms.square}, dims);
  Shape sizes = x.sizes();
  if (x.nElement() == 0) {
    for (int64_t d = 0; d < x.dim(); ++d) sizes[d] = has(dims, d) ? 1 : sizes[d];
    return zeros(sizes, parameterType(x.dtype()), x.device());
  }

  const Shape order = memoryOrder(x);
  Extent extent{1, 1, 1};
  bool more = false;
  for (int64_t place = x.dim() - 1; place >= 0; --place) {
    const int64_t d = order[place];
    if (has(dims, d) && extent.outer == 1) {
      extent.length *= std::exchange(sizes[d], 1);
    } else {
      (extent.length == 1 ? extent.inner : extent.outer) *= sizes[d];
      more = more || (has(dims, d) && sizes[d] > 1);
    }
  }

  Tensor result = emptyInOrder(sizes, order, parameterType(x.dtype()), x.device());
  if (isInOrder(x, order) && !terms.y.defined() && !terms.center.defined()) {
    backendOf(x).sum(result, terms, extent);
  } else {
    backendOf(x).sum(result,
                     {inOrder(x, order), terms.y.defined() ? inOrder(terms.y, order) : Tensor(),
                      terms.center.defined() ? inOrder(terms.center.expand(sizes), order) : Tensor(), terms.square},
                     extent);
  }
  if (more) result = sumOver({result}, dims);
  return result;
}

Tensor sum(const Tensor& x) { return totalOver("sum", {x}, kAllDims).view({}); }
Tensor sum(const Tensor& x, int64_t dim, bool keepDim) { return sum(x, Shape{dim}, keepDim); }
Tensor sum(const Tensor& x, const Shape& dims, bool keepDim) {
  const unsigned mask = maskOf(x, dims);
  return without(totalOver("sum", {x}, mask), mask, keepDim);
}

Tensor sumTo(const Tensor& x, const Shape& sizes) {
  return totalOver("sumTo", {x}, broadcastMask("sumTo", x, sizes)).view(sizes);
}

Tensor sumProductTo(const Tensor& x, const Tensor& y, const Shape& sizes) {
  requireFloatsOrMixed("sumProductTo", {&x, &y});
  requireShape("sumProductTo", "y", y, x.sizes());
  return sumOver({x, y}, broadcastMask("sumProductTo", x, sizes)).view(sizes);
}

Tensor mean(const Tensor& x) { return meanOver(x, kAllDims).view({}); }
Tensor mean(const Tensor& x, int64_t dim, bool keepDim) { return mean(x, Shape{dim}, keepDim); }
Tensor mean(const Tensor& x, const Shape& dims, bool keepDim) {
  const unsigned mask = maskOf(x, dims);
  return without(meanOver(x, mask), mask, keepDim);
}

Tensor var(const Tensor& x) { return varianceOver(x, kAllDims).view({}); }
Tensor var(const Tensor& x, int64_t dim, bool keepDim) {
  const unsigned mask = maskOf(x, {dim});
  return without(varianceOver(x, mask), mask, keepDim);
}

Tensor norm(const Tensor& x) { return sqrt(totalOver("norm", {.x = x, .square = true}, kAllDims).view({})); }

}  // namespace wick
