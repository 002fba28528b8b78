// Operations that walk one dimension: extremes, top-k, running sums and softmax.
#include "ops/operands.h"
#include "ops/widening.h"

#include <wick/tensor/arithmetic.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>
#include <wick/tensor/reductions.h>

namespace wick {
namespace {

Extent extentAlong(const Shape& sizes, int64_t dim) {
  Extent extent{1, sizes[dim], 1};
  for (int64_t d = 0; d < sizes.rank(); ++d) {
    if (d != dim) (d < dim ? extent.outer : extent.inner) *= sizes[d];
  }
  return extent;
}

/// Which elements to take along a dimension.
struct Choice {
  int64_t dim;
  int64_t count;
  bool largest;
  bool nanWins;  ///< as in `min`, which takes one element; in `topk`, NaN counts as the largest
  bool needsIndices = true;
};

TopK emptyBest(const Tensor& x, const Choice& choice, bool withIndices) {
  Shape sizes = x.sizes();
  sizes[choice.dim] = choice.count;
  return {empty(sizes, x.dtype(), x.device()), withIndices ? empty(sizes, DType::Int64, x.device()) : Tensor()};
}

/// Takes no more elements than there are.
TopK bestAtOnce(const Tensor& input, Choice choice) {
  const Tensor x = input.to(wideOf(input.dtype())).contiguous();
  choice.count = std::min(choice.count, x.size(choice.dim));
  TopK best = emptyBest(x, choice, true);
  if (best.values.nElement() == 0) return best;
  const Extent extent = extentAlong(x.sizes(), choice.dim);
  if (choice.nanWins) {
    backendOf(x).extreme(best.values, best.indices, x, extent, choice.largest);
  } else {
    backendOf(x).topK(best.values, best.indices, x, extent, choice.count, choice.largest);
  }
  return best;
}

TopK bestOf(const Tensor& x, const Choice& choice) {
  if (x.dtype() == wideOf(x.dtype())) return bestAtOnce(x, choice);
  const int64_t d = choice.dim;
  TopK best = emptyBest(x, choice, choice.needsIndices);
  for (Piece piece(x, d, 4 * choice.count); piece.exists() && choice.count > 0; piece.advance()) {
    const Tensor values = piece.across(best.values, d);
    const Tensor indices = choice.needsIndices ? piece.across(best.indices, d) : Tensor();
    TopK found = bestAtOnce(piece.of(x), choice);
    if (piece.start(d) > 0) {
      // The best of the earlier pieces come first, so that the first of equals still wins.
      const TopK merged = bestAtOnce(cat({values.to(DType::Int64), found.values}, d), choice);
      found.values = merged.values;
      if (indices.defined())
        found.indices = gather(cat({indices, found.indices + piece.start(d)}, d), d, merged.indices);
    }
    values.copy(found.values);
    if (indices.defined()) indices.copy(found.indices);
  }
  return best;
}

Tensor extreme(const char* operation, const Tensor& x, int64_t dim, bool keepDim, bool largest, Tensor TopK::*wanted) {
  refuse16Bits(operation, x);
  const int64_t d = x.wrapDim(dim);
  require(x.size(d) > 0, operation, ": there are no elements to choose from");
  const Tensor best = bestOf(x, {d, 1, largest, true, wanted == &TopK::indices}).*wanted;
  return keepDim ? best : best.select(d, 0);
}

Tensor flat(const Tensor& x) { return x.reshape({x.nElement()}); }

Tensor softmaxAlong(const char* operation, const Tensor& input, int64_t dim, bool logarithm) {
  requireActivations(operation, {&input});
  const int64_t d = input.wrapDim(dim);
  const auto inFloat32 = [&] { return narrowed(softmaxAlong(operation, widened(input), dim, logarithm)); };
  if (needsWidening(input, Kernel::Softmax)) return inFloat32();
  const Tensor x = input.contiguous();
  Tensor y = emptyLike(x);
  if (x.nElement() == 0 || (d == x.dim() - 1 && backendOf(x).softmax(y, x, logarithm))) return y;
  if (isBFloat16(x)) return inFloat32();

  const Tensor largest = max(x, d, true);
  mapInto(Formula::ExpOfDifference, {&y, &x, &largest});
  const Tensor total = sum(y, d, true);
  if (logarithm) {
    mapInto(Formula::LogSoftmax, {&y, &x, &largest, &total});
  } else {
    y /= total;
  }
  return y;
}

}  // namespace

Tensor max(const Tensor& x) { return max(flat(x), 0); }
Tensor min(const Tensor& x) { return min(flat(x), 0); }
Tensor argmax(const Tensor& x) { return argmax(flat(x), 0); }
Tensor argmin(const Tensor& x) { return argmin(flat(x), 0); }
Tensor max(const Tensor& x, int64_t dim, bool keepDim) { return extreme("max", x, dim, keepDim, true, &TopK::values); }
Tensor min(const Tensor& x, int64_t dim, bool keepDim) { return extreme("min", x, dim, keepDim, false, &TopK::values); }
Tensor argmax(const Tensor& x, int64_t dim, bool keepDim) {
  return extreme("argmax", x, dim, keepDim, true, &TopK::indices);
}
Tensor argmin(const Tensor& x, int64_t dim, bool keepDim) {
  return extreme("argmin", x, dim, keepDim, false, &TopK::indices);
}

TopK topk(const Tensor& x, int64_t k, int64_t dim, bool largest) {
  refuse16Bits("topk", x);
  const int64_t d = x.wrapDim(dim);
  require(k >= 0 && k <= x.size(d), "topk: cannot take ", k, " from dimension ", dim, " of the shape ", x.sizes());
  return bestOf(x, {d, k, largest, false});
}

Tensor cumsum(const Tensor& x, int64_t dim) {
  refuse16Bits("cumsum", x);
  const int64_t d = x.wrapDim(dim);
  Tensor result = empty(x.sizes(), wideOf(x.dtype()), x.device());
  if (x.dtype() == result.dtype()) {
    if (x.nElement() > 0) backendOf(x).cumulativeSum(result, x.contiguous(), extentAlong(x.sizes(), d));
    return result;
  }
  for (Piece piece(x, d); piece.exists(); piece.advance()) {
    const Tensor sums = piece.of(result).copy(cumsum(piece.of(x).to(DType::Int64), d));
    if (piece.start(d) > 0) sums += piece.across(result, d).narrow(d, piece.start(d) - 1, 1);
  }
  return result;
}

Tensor softmax(const Tensor& x, int64_t dim) { return softmaxAlong("softmax", x, dim, false); }
Tensor logSoftmax(const Tensor& x, int64_t dim) { return softmaxAlong("logSoftmax", x, dim, true); }

}  // namespace wick
