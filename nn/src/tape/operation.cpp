#include "tape/operation.h"

#include "tape/graft.h"
#include "tape/walk.h"

namespace wick::nn::detail {
namespace {

struct OperationNode final : CopiedNode<OperationNode> {
  void goBack(Walk& walk) override {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!walk.needs(inputs[i].edge)) continue;
      Var gradient = rule({walk.gradientOf(walk.output()), i, arguments, walk, inputs, result});
      if (gradient.defined() && gradient.sizes() != inputs[i].sizes) gradient = sumTo(gradient, inputs[i].sizes);
      walk.add(inputs[i].edge, std::move(gradient));
    }
  }

  void release() override {
    Node::release();
    result = {};
  }

  Rule rule = nullptr;
  Arguments arguments;
  Tensor result;
};

/// A loop over the steps of a sequence would be quadratic if each slice's gradient had the whole sequence's size.
struct SlicesNode final : CopiedNode<SlicesNode> {
  void goBack(Walk& walk) override {
    const Input& whole = inputs[0];
    const Var& given = walk.gradientOf(walk.output());
    const Var dy = given.dim() < whole.sizes.rank() ? given.unsqueeze(dim) : given;
    if (walk.goal.records) {
      walk.add(whole.edge, amongZeros(dy, whole.sizes, dim, start));
    } else {
      walk.addToSlices(whole, dim, start, dy.value());
    }
  }

  int64_t dim = 0, start = 0;
};

struct JoinNode final : CopiedNode<JoinNode> {
  void goBack(Walk& walk) override {
    const Var& dy = walk.gradientOf(walk.output());
    int64_t start = 0;
    for (const Input& part : inputs) {
      const bool stacked = part.sizes.rank() < dy.dim();
      const int64_t length = stacked ? 1 : part.sizes[dim];
      if (walk.needs(part.edge)) walk.add(part.edge, stacked ? dy.select(dim, start) : dy.narrow(dim, start, length));
      start += length;
    }
  }

  int64_t dim = 0;
};

const Var& operandAt(const Var& x) { return x; }
const Var& operandAt(const Var* x) { return *x; }

/// `fill(node)` sets what the kind of node has of its own. Then `result` is moved from.
template <class Kind, class Operands, class Fill>
Var recordNode(Tensor& result, const Operands& operands, bool keepsOperands, const Fill& fill) {
  const RecordingPtr* recording = nullptr;
  for (const auto& operand : operands) {
    if (const RecordingPtr& own = VarAccess::recording(operandAt(operand)); own != nullptr) recording = &own;
  }
  if (recording == nullptr || !isFloating(result.dtype())) return std::move(result);
  auto node = std::make_unique<Kind>();
  node->inputs.reserve(operands.size());
  for (const auto& operand : operands) {
    const Var& x = operandAt(operand);
    node->inputs.push_back({edgeOn(*recording, x), x.sizes(), keepsOperands ? x.value() : Tensor()});
  }
  fill(*node);
  const int32_t number = append(**recording, std::move(node));
  return VarAccess::make(std::move(result), *recording, {number});
}

}  // namespace

Var Step::x(size_t which) const { return walk.recall(operands[which].value, operands[which].edge); }
Var Step::y() const { return walk.recall(result, walk.output()); }

Var record(Tensor result, std::initializer_list<const Var*> operands, Keep keep, Rule rule, const Arguments& k) {
  const auto fill = [&](OperationNode& node) {
    node.rule = rule;
    node.arguments = k;
    if (keep == Keep::Result || keep == Keep::Both) node.result = result;
  };
  return recordNode<OperationNode>(result, operands, keep == Keep::Operands || keep == Keep::Both, fill);
}

Var recordSlices(Tensor result, const Var& x, int64_t dim, int64_t start) {
  return recordNode<SlicesNode>(result, std::span(&x, 1), false, [&](SlicesNode& node) {
    node.dim = dim;
    node.start = start;
  });
}

Var recordJoin(Tensor result, std::span<const Var> parts, int64_t dim) {
  return recordNode<JoinNode>(result, parts, false, [&](JoinNode& node) { node.dim = dim; });
}

}  // namespace wick::nn::detail
