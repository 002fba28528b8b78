#include "module/checks.h"

#include <wick/nn/reshaping.h>

#include <algorithm>

namespace wick::nn {
namespace {

/// The elements in the dimensions from `first` on.
int64_t countFrom(const Tensor& x, int64_t first) {
  require(x.dim() >= first, "the input must have a batch dimension, but it is a scalar");
  return Shape(std::span(x.sizes().begin() + first, x.sizes().end())).nElement();
}

const Shape& checkedPattern(const char* layer, const Shape& size) {
  require(std::count(size.begin(), size.end(), -1) <= 1 &&
              std::all_of(size.begin(), size.end(), [](int64_t length) { return length > 0 || length == -1; }),
          layer, ": the sizes must be positive, apart from one -1, but they are ", size);
  return size;
}

/// `sizes`, with a -1 made as large as `count` elements allow.
Shape filledIn(Shape sizes, int64_t count) {
  if (int64_t* unknown = std::find(sizes.begin(), sizes.end(), -1); unknown != sizes.end()) {
    *unknown = 1;
    *unknown = count / sizes.nElement();
  }
  return sizes;
}

}  // namespace

Shape Flatten::shapeFor(const Tensor& x) const {
  const int64_t size = countFrom(x, 1);
  return {x.size(0), size};
}

Reshape::Reshape(const Shape& size) : size(checkedPattern("Reshape", size)) {}

void Reshape::declare(Fields& f) {
  f.option("size", size);
  f.option("batchMode", batchMode);
  f.option("guessBatch", guessBatch);
}

Shape Reshape::shapeFor(const Tensor& x) const {
  const bool whole = !batchMode || (guessBatch && x.dim() > 0 && x.size(0) != 1 &&
                                    filledIn(size, 0).nElement() == x.nElement() && x.nElement() > 0);
  const int64_t count = countFrom(x, whole ? 0 : 1);
  Shape sizes = filledIn(size, count);
  require(sizes.nElement() == count, whole ? "the input" : "each sample along dimension 0", " must fit the shape ",
          size, ", but the input's shape is ", x.sizes());
  if (!whole) sizes.insert(0, x.size(0));
  return sizes;
}

View::View(const Shape& size) : size(checkedPattern("View", size)) {}

View& View::setNumInputDims(int64_t count) & {
  numInputDims = count;
  return *this;
}

void View::declare(Fields& f) {
  f.option("size", size);
  f.option("numInputDims", numInputDims);
  f.option("keepBatchOfOne", keepBatchOfOne);
}

Shape View::shapeFor(const Tensor& x) const {
  require(numInputDims >= 0 && numInputDims <= x.dim(), "a sample must have ", numInputDims,
          " dimensions, but the input's shape is ", x.sizes());
  const int64_t leading = numInputDims > 0 ? x.dim() - numInputDims : 0;
  const int64_t count = countFrom(x, leading);
  Shape sizes = filledIn(size, count);
  const bool fixed = sizes == size;
  require(fixed ? count % sizes.nElement() == 0 : count == sizes.nElement(), "the input's shape ", x.sizes(),
          " does not fit the shape ", size);
  const int64_t batch =
      Shape(std::span(x.sizes().begin(), leading)).nElement() * (fixed ? count / sizes.nElement() : 1);
  const bool batchOfOne = keepBatchOfOne && fixed && numInputDims == 0 && x.dim() > 1 && x.size(0) == 1;
  if (batch != 1 || leading > 0 || batchOfOne) sizes.insert(0, batch);
  return sizes;
}

void Squeeze::declare(Fields& f) {
  f.option("dim", dim);
  f.option("numInputDims", numInputDims);
}

Shape Squeeze::shapeFor(const Tensor& x) const {
  Shape sizes;
  for (int64_t d = 0; d < x.dim(); ++d) {
    const bool named =
        dim == kEveryDim ? d >= pastBatch(0, x, numInputDims) : d == x.wrapDim(pastBatch(dim, x, numInputDims));
    if (!named || x.size(d) != 1) sizes.push_back(x.size(d));
  }
  return sizes;
}

void Unsqueeze::declare(Fields& f) {
  f.option("pos", pos);
  f.option("numInputDims", numInputDims);
}

Shape Unsqueeze::shapeFor(const Tensor& x) const {
  require(numInputDims <= x.dim(), "a sample must have ", numInputDims, " dimensions, but the input's shape is ",
          x.sizes());
  return x.unsqueeze(pos >= 0 && numInputDims > 0 ? pos + x.dim() - numInputDims : pos).sizes();
}

}  // namespace wick::nn
