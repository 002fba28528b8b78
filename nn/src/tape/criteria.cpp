// A criterion as a node.
#include "module/registry.h"
#include "module/values.h"
#include "tape/graft.h"
#include "tape/modules.h"
#include "tape/walk.h"

#include <wick/detail/storage.h>

namespace wick::nn::detail {
namespace {

/// Its inputs are the tensors of the criterion's input, which hold their gradients, and then those of the target.
struct CriterionNode final : CopiedNode<CriterionNode> {
  void check(const Walk& walk) const override {
    for (size_t i = firstTarget; goesBack && i < inputs.size(); ++i) {
      if (!walk.needs(inputs[i].edge)) continue;
      fail(registry<Criterion>().displayName(*type),
           ": it has no gradient for its target. Give it the target's detach(), or write the loss with operations on "
           "Vars.");
    }
  }

  void goBack(Walk& walk) override {
    const Var& dy = walk.gradientOf(walk.output());
    const Edge loss = walk.output();
    for (size_t i = 0; i < firstTarget; ++i) {
      if (!walk.needs(inputs[i].edge) || !inputs[i].value.defined()) continue;
      Var slope = inputs[i].value;
      if (walk.goal.records)
        slope = FinalDerivative{.criterion = type}.record(walk.recording, slope.value(), {&loss, 1});
      walk.add(inputs[i].edge, walk.isOnes(dy) ? slope : slope * dy.to(slope.dtype()));
    }
  }

  const std::type_info* type = nullptr;
  size_t firstTarget = 0;
};

}  // namespace

// The gradient is taken at once, since a criterion may keep state from its forward pass, and may run again.
Var recordCriterion(const RecordingPtr& recording, Criterion& criterion, const Var& input, const Var& target) {
  auto node = std::make_unique<CriterionNode>();
  const auto addInput = [&](const Var& x) { node->inputs.push_back({edgeOn(recording, x), {}, {}}); };
  node->type = &typeid(criterion);
  node->inputs.reserve(2);
  forEachLeaf(input, addInput);
  node->firstTarget = node->inputs.size();
  forEachLeaf(target, addInput);

  const Value x = input.values();
  const Value y = target.values();
  Tensor loss = criterion.loss(x, y);
  if (input.isConstant() && target.isConstant()) return loss;
  if (!input.isConstant()) {
    const Value gradient = criterion.backward(x, y);
    size_t next = 0;
    const bool fits = allPairs(x, gradient, [&](const Tensor& leaf, const Tensor& slope) {
      Node::Input& own = node->inputs[next++];
      if (own.edge.isConstant()) return true;
      // A user's criterion may write its next gradient to the same memory.
      own.value = slope.defined() && TensorAccess::storage(slope).references > 1 ? slope.clone() : slope;
      return slope.defined() && slope.sizes() == leaf.sizes();
    });
    if (!fits) {
      fail(registry<Criterion>().displayName(*node->type), ": its gradient must have the input's shape ", shapeOf(x),
           ", but it has ", shapeOf(gradient));
    }
  }
  return VarAccess::make(std::move(loss), recording, {append(*recording, std::move(node))});
}

}  // namespace wick::nn::detail
