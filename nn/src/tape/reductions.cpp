// Operations on Vars along a dimension.
#include "tape/operation.h"

#include <wick/tensor.h>

namespace wick {
namespace {

/// A reduction's rule has as `k.shape` the result's shape with the reduced dimensions left in place.
Var recordReduction(Tensor result, const Var& x, const Shape& dims, Keep keep, nn::detail::Rule rule) {
  Shape kept = x.sizes();
  for (const int64_t dim : dims) kept[x.value().wrapDim(dim)] = 1;
  return record(std::move(result), {&x}, keep, rule, {.shape = kept});
}

/// The result, or its gradient, in the shape that broadcasts over the operand.
Var overOperand(const Step& s, const Var& reduced) { return reduced.dim() == 0 ? reduced : reduced.reshape(s.k.shape); }

/// How many elements each element of the result comes from.
double reducedCount(const Step& s) {
  return static_cast<double>(s.sizes().nElement()) / static_cast<double>(std::max<int64_t>(s.dy.nElement(), 1));
}

Var gradientOfSum(const Step& s) { return overOperand(s, s.dy).expand(s.sizes()); }
Var gradientOfMean(const Step& s) { return (overOperand(s, s.dy) / reducedCount(s)).expand(s.sizes()); }
Var gradientOfLogSumExp(const Step& s) { return overOperand(s, s.dy) * exp(s.x() - overOperand(s, s.y())); }

Var gradientOfVariance(const Step& s) {
  const Var deviation = s.x() - sumTo(s.x(), s.k.shape) / reducedCount(s);
  return deviation * (overOperand(s, s.dy) * (2 / (reducedCount(s) - 1)));
}

Var gradientOfExtreme(const Step& s) {
  const Tensor wins = maximum(s.x() == s.y(), s.x() != s.x());
  return onlyWhere(wins, s.dy / sum(wins));
}

Var pickAlong(const Var& x, int64_t dim, const Tensor& winners, bool keepDim) {
  const Var picked = gather(x, dim, winners);
  return keepDim ? picked : picked.squeeze(dim);
}

}  // namespace

Var sum(const Var& x) { return record(sum(x.value()), {&x}, Keep::Nothing, gradientOfSum); }
Var sum(const Var& x, int64_t dim, bool keepDim) { return sum(x, Shape{dim}, keepDim); }
Var sum(const Var& x, const Shape& dims, bool keepDim) {
  return recordReduction(sum(x.value(), dims, keepDim), x, dims, Keep::Nothing, gradientOfSum);
}

Var sumTo(const Var& x, const Shape& sizes) {
  return record(sumTo(x.value(), sizes), {&x}, Keep::Nothing, [](const Step& s) { return s.dy.expand(s.sizes()); });
}

Var sumProductTo(const Var& x, const Var& y, const Shape& sizes) {
  return record(sumProductTo(x.value(), y.value(), sizes), {&x, &y}, Keep::Operands,
                [](const Step& s) { return s.dy * s.x(1 - s.i); });
}

Var mean(const Var& x) { return record(mean(x.value()), {&x}, Keep::Nothing, gradientOfMean); }
Var mean(const Var& x, int64_t dim, bool keepDim) { return mean(x, Shape{dim}, keepDim); }
Var mean(const Var& x, const Shape& dims, bool keepDim) {
  return recordReduction(mean(x.value(), dims, keepDim), x, dims, Keep::Nothing, gradientOfMean);
}

Var var(const Var& x) { return record(var(x.value()), {&x}, Keep::Operands, gradientOfVariance); }
Var var(const Var& x, int64_t dim, bool keepDim) {
  return recordReduction(var(x.value(), dim, keepDim), x, {dim}, Keep::Operands, gradientOfVariance);
}

Var norm(const Var& x) {
  return record(norm(x.value()), {&x}, Keep::Both,
                [](const Step& s) { return s.dy * (s.x() / (s.y() + (s.y() == 0))); });
}

Var logSumExp(const Var& x) { return record(logSumExp(x.value()), {&x}, Keep::Both, gradientOfLogSumExp); }
Var logSumExp(const Var& x, int64_t dim, bool keepDim) { return logSumExp(x, Shape{dim}, keepDim); }
Var logSumExp(const Var& x, const Shape& dims, bool keepDim) {
  return recordReduction(logSumExp(x.value(), dims, keepDim), x, dims, Keep::Both, gradientOfLogSumExp);
}

Var max(const Var& x) { return record(max(x.value()), {&x}, Keep::Both, gradientOfExtreme); }
Var min(const Var& x) { return record(min(x.value()), {&x}, Keep::Both, gradientOfExtreme); }
Var max(const Var& x, int64_t dim, bool keepDim) { return pickAlong(x, dim, argmax(x, dim, true), keepDim); }
Var min(const Var& x, int64_t dim, bool keepDim) { return pickAlong(x, dim, argmin(x, dim, true), keepDim); }

VarTopK topk(const Var& x, int64_t k, int64_t dim, bool largest) {
  const Tensor indices = topk(x.value(), k, dim, largest).indices;
  return {gather(x, dim, indices), indices};
}

Var cumsum(const Var& x, int64_t dim) {
  const auto rule = [](const Step& s) { return flip(cumsum(flip(s.dy, s.k.dim), s.k.dim), s.k.dim); };
  return record(cumsum(x.value(), dim), {&x}, Keep::Nothing, rule, {.dim = dim});
}

Var softmax(const Var& x, int64_t dim) {
  const auto rule = [](const Step& s) { return s.y() * (s.dy - sum(s.dy * s.y(), s.k.dim, true)); };
  return record(softmax(x.value(), dim), {&x}, Keep::Result, rule, {.dim = dim});
}

Var logSoftmax(const Var& x, int64_t dim) {
  const auto rule = [](const Step& s) { return s.dy - exp(s.y()) * sum(s.dy, s.k.dim, true); };
  return record(logSoftmax(x.value(), dim), {&x}, Keep::Result, rule, {.dim = dim});
}

}  // namespace wick
