// Recording an operation with the rule for its derivative. Rules are written in Vars, which gives every order.
#pragma once

#include "tape/expression.h"

namespace wick::nn::detail {

/// What an operation keeps of its arguments that are no tensors. Each rule says what they mean.
struct Arguments {
  double a = 0, b = 0;
  int64_t dim = 0, start = 0;
  Shape shape = {};
  kernels::Curve::Kind curve = {};
  DType dtype = {};
  Device device = {};
};

/// What a rule is given.
struct Step {
  /// An operand and the result, if they were kept.
  Var x(size_t which = 0) const;
  Var y() const;
  /// Those of operand `i`.
  const Shape& sizes() const { return operands[i].sizes; }

  const Var& dy;  ///< the gradient of the result
  size_t i;       ///< the operand whose gradient is wanted
  const Arguments& k;

  const Walk& walk;
  const CachedVector<Node::Input>& operands;
  const Tensor& result;
};

/// Returns the gradient of operand `i`, or an undefined Var for zero. If the operand was broadcast, the gradient may
/// have the result's shape, and is then summed.
using Rule = Var (*)(const Step& s);

/// The values that a rule reads.
enum class Keep { Nothing, Operands, Result, Both };

/// `result` as a Var. It is a constant if all operands are, or if it is not floating.
Var record(Tensor result, std::initializer_list<const Var*> operands, Keep keep, Rule rule, const Arguments& k = {});

/// The same for `x.narrow(dim, start, ...)`, or for `x.select(dim, start)`. Neither number is negative.
Var recordSlices(Tensor result, const Var& x, int64_t dim, int64_t start);
/// The same for `cat(parts, dim)`, or for `stack(parts, dim)`.
Var recordJoin(Tensor result, std::span<const Var> parts, int64_t dim);

}  // namespace wick::nn::detail

namespace wick {
using nn::detail::Keep;
using nn::detail::onlyWhere;
using nn::detail::record;
using nn::detail::Step;
}  // namespace wick
