// Operators that pick or place elements by index. A negative index counts from the end.
#include "import/graph/operators.h"

#include <cmath>

namespace wick::nn::imported {
namespace {

Tensor fromTheStart(const Tensor& indices, int64_t size) {
  require(!isFloating(indices.dtype()), "the indices must be integers, but they are ", indices.dtype());
  const Tensor wide = indices.to(DType::Int64);
  return where(wide < 0, wide + size, wide);
}

Var gatheredSlices(const Step& s) {
  const Var x = s[0];
  const int64_t dim = wrapAxis(s.node.integer("axis", 0), x.dim());
  const Tensor& given = s.frame.values[s.node.inputs[1]].value();
  if (given.dim() == 0 && given.device() == Device::cpu()) return x.select(dim, s.integers(1)[0]);
  const Tensor indices = fromTheStart(s.tensor(1), x.size(dim));
  return indexSelect(x, dim, indices.reshape({indices.nElement()}))
      .reshape(joined(joined(sizesBetween(x, 0, dim), indices.sizes()), sizesBetween(x, dim + 1, x.dim())));
}

/// Row-major positions in the first dimensions of `x`. `along(d)` gives those in dimension d, and one that is out of
/// range makes the position -1, so that it cannot land elsewhere in `x`.
template <class Along>
Tensor rowMajorPositions(const Var& x, int64_t dims, const Shape& sizes, const Along& along) {
  Tensor positions = zeros(sizes, DType::Int64, x.device());
  const Tensor outside = full({}, -1, DType::Int64, x.device());
  for (int64_t d = 0; d < dims; ++d) {
    const Tensor at = fromTheStart(along(d), x.size(d));
    const Tensor inside = minimum(minimum(at >= 0, at < static_cast<double>(x.size(d))), positions >= 0);
    positions = where(inside, positions * x.size(d) + at, outside);
  }
  return positions.reshape({positions.nElement()});
}

/// `x` as a matrix with a row for each index of its first dimensions.
Var asRows(const Var& x, int64_t dims) {
  return x.reshape({sizesBetween(x, 0, dims).nElement(), sizesBetween(x, dims, x.dim()).nElement()});
}

Tensor elementPositions(const Step& s) {
  const Var x = s[0], indices = s[1];
  require(indices.dim() == x.dim(), "the indices ", indices.sizes(), " do not suit the shape ", x.sizes());
  const int64_t dim = wrapAxis(s.node.integer("axis", 0), x.dim());
  return rowMajorPositions(x, x.dim(), indices.sizes(),
                           [&](int64_t d) { return d == dim ? indices.value() : positionsAlong(indices, d); });
}

/// The indices of GatherND and ScatterND, whose last dimension holds coordinates.
struct Coordinates {
  explicit Coordinates(const Step& s) {
    const Var x = s[0], indices = s[1];
    const int64_t shared = s.node.integer("batch_dims", 0);
    require(shared >= 0 && shared < indices.dim() && indices.size(-1) > 0 && indices.size(-1) <= x.dim() - shared,
            "the indices ", indices.sizes(), " do not suit the shape ", x.sizes());
    dims = shared + indices.size(-1);
    const Shape outer = sizesBetween(indices, 0, indices.dim() - 1);
    sizes = joined(outer, sizesBetween(x, dims, x.dim()));
    rows = rowMajorPositions(x, dims, outer, [&](int64_t d) {
      return d < shared ? positionsAlong(indices.select(-1, 0), d) : indices.value().select(-1, d - shared);
    });
  }

  int64_t dims;
  Shape sizes;  ///< of what they pick
  Tensor rows;
};

Var gatheredByCoordinates(const Step& s) {
  const Coordinates at(s);
  return indexSelect(asRows(s[0], at.dims), 0, at.rows).reshape(at.sizes);
}

/// Input 0 with the rows of input 2 in the place of `rows`, or added to them. Of several for one row, the last stays.
Var scattered(const Step& s, int64_t dims, const Tensor& rows, const Shape& updateSizes) {
  require(s[2].sizes() == updateSizes, "the updates must have the shape ", updateSizes, ", but they have ",
          s[2].sizes());
  const Var x = asRows(s[0], dims);
  const Var updates = s[2].reshape({rows.size(0), x.size(1)});
  if (s.node.text("reduction", "none") == "add") return indexAdd(x, 0, rows, updates).reshape(s[0].sizes());
  const Integers targets = integersOf(rows);
  Integers sources(x.size(0));
  for (int64_t i = 0; i < x.size(0); ++i) sources[i] = i;
  for (int64_t i = 0; i < std::ssize(targets); ++i) {
    require(targets[i] >= 0, "an index is out of range for the shape ", s[0].sizes());
    sources[targets[i]] = x.size(0) + i;
  }
  return indexSelect(cat({x, updates}, 0), 0, s.indices(sources)).reshape(s[0].sizes());
}

Var oneHot(const Step& s) {
  const double depth = s.number(1);
  require(depth >= 1 && depth <= kLongest && s[2].sizes() == Shape{2}, "it needs a positive depth and two values");
  const int64_t dim = wrapAxis(s.node.integer("axis", -1), s[0].dim() + 1);
  const Tensor indices = fromTheStart(s.tensor(0).to(DType::Int64), static_cast<int64_t>(depth)).unsqueeze(dim);
  const Tensor classes = arange(std::trunc(depth), DType::Int64, s.device);
  return where(indices == classes.view(joined({-1}, repeated(1, s[0].dim() - dim))), s[2].select(0, 1),
               s[2].select(0, 0));
}

Var reversedInput(const Step& s) {
  const int64_t time = s.node.integer("time_axis", 0);
  require(s.node.integer("batch_axis", 1) != time, "time and batch must be different axes");
  return reversedSequences(s[0].transpose(0, time), s.tensor(1)).transpose(0, time);
}

}  // namespace

Var reversedSequences(const Var& x, const Tensor& lengths) {
  require(lengths.sizes() == Shape{x.size(1)}, "there are ", lengths.sizes(), " lengths for the sequences ", x.sizes());
  const Tensor steps = positionsAlong(x, 0);
  const Tensor mirrored = overPlanes(lengths.to(DType::Int64), x).value() - 1 - steps;
  return gather(x, 0, where(mirrored >= 0, mirrored, steps).expand(x.sizes()));
}

void addIndexingOperators(Operators& all) {
  all["Gather"] = {2, 2, "axis", gatheredSlices};
  all["GatherElements"] = {2, 2, "axis", [](const Step& s) {
                             return indexSelect(asRows(s[0], s[0].dim()), 0, elementPositions(s)).reshape(s[1].sizes());
                           }};
  all["GatherND"] = {2, 2, "batch_dims", gatheredByCoordinates};
  all["ScatterElements"] = {3, 3, "axis reduction=none|add",
                            [](const Step& s) { return scattered(s, s[0].dim(), elementPositions(s), s[1].sizes()); }};
  all["ScatterND"] = {3, 3, "reduction=none|add", [](const Step& s) {
                        const Coordinates at(s);
                        return scattered(s, at.dims, at.rows, at.sizes);
                      }};
  all["OneHot"] = {3, 3, "axis", oneHot};
  all["ReverseSequence"] = {2, 2, "batch_axis=0|1 time_axis=0|1", reversedInput};
  // Not ONNX's. It comes before a LookupTable, which takes no negative index.
  all["WrapIndices"] = {1, 1, "size",
                        [](const Step& s) { return Var(fromTheStart(s.tensor(0), s.node.integer("size", 0))); }};
}

}  // namespace wick::nn::imported
