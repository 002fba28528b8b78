// Operators along axes: reductions, softmaxes, and the normalisations whose weights are not a layer's.
#include "import/graph/operators.h"

#include <algorithm>

namespace wick::nn::imported {
namespace {

/// `reduce` keeps the dimensions. No axes mean all, unless the node says that they mean none.
Var reduced(const Step& s, Var (*reduce)(const Var& x, const Shape& dims)) {
  const Var x = s[0];
  const Shape axes = s.node.list("axes");
  Shape dims = s.node.has(1) ? wrapAxes(s.integers(1), x.dim()) : wrapAxes(axes, x.dim());
  const bool all = dims.empty() && s.node.integer("noop_with_empty_axes", 0) == 0;
  for (int64_t d = 0; all && d < x.dim(); ++d) dims.push_back(d);
  const Var result = dims.empty() ? reduce(x.unsqueeze(0), {0}).squeeze(0) : reduce(x, dims);
  Shape sizes = result.sizes();
  for (int64_t i = dims.rank(); s.node.integer("keepdims", 1) == 0 && i-- > 0;) sizes.erase(dims[i]);
  return result.reshape(sizes).to(x.dtype());
}

Var summed(const Var& x, const Shape& dims) { return sum(x, dims, true); }

Var averaged(const Var& x, const Shape& dims) {
  return mean(isFloating(x.dtype()) ? x : x.to(DType::Float64), dims, true);
}

Var largest(const Var& x, const Shape& dims) {
  Var result = x;
  for (const int64_t dim : dims) result = max(result, dim, true);
  return result;
}

Var smallest(const Var& x, const Shape& dims) {
  Var result = x;
  for (const int64_t dim : dims) result = min(result, dim, true);
  return result;
}

Var multiplied(const Var& x, const Shape& dims) {
  Var result = x;
  for (const int64_t dim : dims) {
    while (result.size(dim) != 1) {
      const int64_t half = std::max<int64_t>((result.size(dim) + 1) / 2, 1);
      result = padded(result, dim, 0, 2 * half - result.size(dim), Step::scalar(1, x));
      result = result.narrow(dim, 0, half) * result.narrow(dim, half, half);
    }
  }
  return result;
}

/// Where it is 0, so is its gradient.
Var euclideanLength(const Var& x, const Shape& dims) {
  const Var squares = summed(x * x, dims);
  const Tensor isZero = squares.value() == 0;
  const Var root = sqrt(where(isZero, Step::scalar(1, squares), squares));
  return where(isZero, Step::scalar(0, root), root);
}

Var bestPosition(const Step& s, Tensor (*best)(const Tensor&, int64_t, bool)) {
  const Tensor x = s.tensor(0);
  const int64_t dim = wrapAxis(s.node.integer("axis", 0), x.dim());
  const bool keepDim = s.node.integer("keepdims", 1) != 0;
  if (s.node.integer("select_last_index", 0) == 0) return best(x, dim, keepDim);
  return x.size(dim) - 1 - best(flip(x, dim), dim, keepDim);
}

Var runningSums(const Step& s) {
  const Integers axis = s.integers(1);
  require(axis.size() == 1, "it needs one axis");
  const int64_t dim = wrapAxis(axis[0], s[0].dim());
  const bool backwards = s.node.integer("reverse", 0) != 0;
  Var x = backwards ? flip(s[0], dim) : s[0];
  if (s.node.integer("exclusive", 0) != 0 && x.size(dim) > 0) x = padded(x, dim, 1, -1, Step::scalar(0, x));
  x = cumsum(x, dim).to(x.dtype());
  return backwards ? flip(x, dim) : x;
}

Shape dimsFrom(int64_t first, const Var& x) {
  require(first < x.dim(), "the input must have more than ", first, " dimensions, but its shape is ", x.sizes());
  Shape dims;
  for (int64_t d = first; d < x.dim(); ++d) dims.push_back(d);
  return dims;
}

/// Gives mean 0 and variance 1 over `dims`. The mean and the inverse deviation are the further outputs.
Var standardized(const Step& s, const Shape& dims) {
  const Var centre = mean(s[0], dims, true);
  const Var centred = s[0] - centre;
  const Var inverse = 1.0 / sqrt(mean(centred * centred, dims, true) + s.node.number("epsilon", 1e-5));
  s.set(1, centre);
  s.set(2, inverse);
  return centred * inverse;
}

Var layerNormalized(const Step& s) {
  const Var y = standardized(s, dimsFrom(wrapAxis(s.node.integer("axis", -1), s[0].dim()), s[0])) * s[1];
  return s.node.has(2) ? y + s[2] : y;
}

Var batchNormalized(const Step& s) {
  const Var x = s[0];
  const Var factor = s[1] / sqrt(s[4] + s.node.number("epsilon", 1e-5));
  return (x - overPlanes(s[3], x)) * overPlanes(factor, x) + overPlanes(s[2], x);
}

template <Var (*kReduce)(const Var&, const Shape&)>
Operator reduction() {
  return {1, 2, "axes:l keepdims noop_with_empty_axes", [](const Step& s) { return reduced(s, kReduce); }};
}

Var sumOfMagnitudes(const Var& x, const Shape& dims) { return summed(abs(x), dims); }
Var sumOfSquares(const Var& x, const Shape& dims) { return summed(x * x, dims); }
Var logOfSum(const Var& x, const Shape& dims) { return log(summed(x, dims)); }
Var logOfSumOfExp(const Var& x, const Shape& dims) { return logSumExp(x, dims, true); }

}  // namespace

void addReductionOperators(Operators& all) {
  all["ReduceSum"] = reduction<summed>();
  all["ReduceMean"] = reduction<averaged>();
  all["ReduceMax"] = reduction<largest>();
  all["ReduceMin"] = reduction<smallest>();
  all["ReduceProd"] = reduction<multiplied>();
  all["ReduceL1"] = reduction<sumOfMagnitudes>();
  all["ReduceL2"] = reduction<euclideanLength>();
  all["ReduceSumSquare"] = reduction<sumOfSquares>();
  all["ReduceLogSum"] = reduction<logOfSum>();
  all["ReduceLogSumExp"] = reduction<logOfSumOfExp>();
  all["GlobalAveragePool"] = {1, 1, "", [](const Step& s) { return averaged(s[0], dimsFrom(2, s[0])); }};
  all["GlobalMaxPool"] = {1, 1, "", [](const Step& s) { return largest(s[0], dimsFrom(2, s[0])); }};
  all["ArgMax"] = {1, 1, "axis keepdims select_last_index",
                   [](const Step& s) { return bestPosition(s, wick::argmax); }};
  all["ArgMin"] = {1, 1, "axis keepdims select_last_index",
                   [](const Step& s) { return bestPosition(s, wick::argmin); }};
  all["CumSum"] = {2, 2, "exclusive reverse", runningSums};
  all["Softmax"] = {1, 1, "axis", [](const Step& s) { return softmax(s[0], s.node.integer("axis", -1)); }};
  all["LogSoftmax"] = {1, 1, "axis", [](const Step& s) { return logSoftmax(s[0], s.node.integer("axis", -1)); }};
  all["LayerNormalization"] = {2, 3, "axis epsilon:f stash_type=1", layerNormalized, 3};
  all["BatchNormalization"] = {5, 5, "epsilon:f momentum:f training_mode=0", batchNormalized};
  all["InstanceNormalization"] = {3, 3, "epsilon:f", [](const Step& s) {
                                    return standardized(s, dimsFrom(2, s[0])) * overPlanes(s[1], s[0]) +
                                           overPlanes(s[2], s[0]);
                                  }};
}

}  // namespace wick::nn::imported
