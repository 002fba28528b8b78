#include "layers/spatial.h"

#include <wick/nn/padding.h>

#include <algorithm>

namespace wick::nn {

int64_t ImagePadding::outputSize(int64_t axis, int64_t size) const {
  const Shape all = amounts();
  for (const int64_t pad : all)
    require(pad >= -kLongestSide && pad <= kLongestSide, "a padding of ", pad, " is beyond the limit of ",
            kLongestSide);
  const int64_t padded = size + all[2 * axis] + all[2 * axis + 1];
  require(padded > 0, "cropping leaves nothing of a side of ", size);
  return padded;
}

void ImagePadding::addTerms(int64_t axis, int64_t size, int64_t to, Terms& terms) const {
  const int64_t before = amounts()[2 * axis];
  const int64_t position = to - before;
  if (fill() == Fill::Circular) {
    const int64_t first = std::max<int64_t>(-before, 0);
    const int64_t kept = size - first + std::min<int64_t>(amounts()[2 * axis + 1], 0);
    require(kept > 0, "cropping leaves nothing of a side of ", size);
    return terms.push_back({to, first + ((position - first) % kept + kept) % kept, 1});
  }
  const int64_t edge = std::clamp<int64_t>(position, 0, size - 1);
  if (position != edge && fill() == Fill::Zero) return;
  const int64_t from = fill() == Fill::Reflection ? 2 * edge - position : edge;
  require(from >= 0 && from < size, "the padding must be smaller than the image, which has a side of ", size);
  terms.push_back({to, from, 1});
}

void TemporalPadding::declare(Fields& f) {
  f.option("pad_l", pad_l);
  f.option("pad_r", pad_r);
}

void SpatialPadding::declare(Fields& f) {
  f.option("pad_l", pad_l);
  f.option("pad_r", pad_r);
  f.option("pad_t", pad_t);
  f.option("pad_b", pad_b);
}

void VolumetricPadding::declare(Fields& f) {
  f.option("pleft", pleft);
  f.option("pright", pright);
  f.option("ptop", ptop);
  f.option("pbottom", pbottom);
  f.option("pfront", pfront);
  f.option("pback", pback);
}

Padding::Padding(int64_t dim, int64_t pad, int64_t nInputDim, double value, int64_t index)
    : dim(dim), pad(pad), nInputDim(nInputDim), value(value), index(index) {
  require(index >= 0 && pad > INT64_MIN, "Padding: index must not be negative, nor pad overflow, but they are ", index,
          " and ", pad);
}

void Padding::declare(Fields& f) {
  f.option("dim", dim);
  f.option("pad", pad);
  f.option("nInputDim", nInputDim);
  f.option("value", value);
  f.option("index", index);
}

Value Padding::updateOutput(const Value& input) {
  const Tensor& x = input.tensor();
  const int64_t d = x.wrapDim(pastBatch(dim, x, nInputDim));
  require(index <= x.size(d), "dimension ", d, " must have at least ", index, " slices, but the input's shape is ",
          x.sizes());
  const int64_t before = pad < 0 ? index : x.size(d) - index;
  Shape sizes = x.sizes();
  sizes[d] = std::abs(pad);
  return cat(
      {x.narrow(d, 0, before), full(sizes, value, x.dtype(), x.device()), x.narrow(d, before, x.size(d) - before)}, d);
}

Value Padding::updateGradInput(const Value& input, const Value& gradOutput) {
  const Tensor& dy = gradOutput.tensor();
  const int64_t d = pastBatch(dim, input, nInputDim);
  const int64_t before = pad < 0 ? index : input.size(d) - index;
  return cat({dy.narrow(d, 0, before), dy.narrow(d, before + std::abs(pad), input.size(d) - before)}, d);
}

}  // namespace wick::nn
