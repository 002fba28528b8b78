#include "tape/walk.h"

#include "module/tree.h"

#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn::detail {

bool Goal::asksFor(const Slot& parameter, bool trainable) const {
  if (!trainable && !records) return false;
  return allParameters || std::binary_search(parameters.begin(), parameters.end(), parameter.gradient.get());
}

// A traced layer's own tape does not ask about updates: its backward pass is as trusting as any other layer's.
Walk::Walk(const RecordingPtr& recording, std::span<const Edge> roots, const Goal& goal)
    : recording(recording),
      goal(goal),
      mayBeStale_(recording->owner == nullptr && latestUpdate() != recording->startedAt) {
  for (const Edge target : goal.targets) {
    if (!target.isConstant()) targetNodes_.push_back(target.node);
  }
  std::sort(targetNodes_.begin(), targetNodes_.end());
  // Nothing depends on a target that is younger than itself, so a loop that takes a gradient in each turn stays linear.
  const bool needsAll = goal.asksForParameters() || mayBeStale_ || targetNodes_.empty();
  order_ = ancestorsOf(*recording, roots, needsAll ? 0 : targetNodes_.front());
  visit_ = recording->visits;

  size_t count = 0;
  for (const int32_t number : order_) {
    Node& node = *recording->nodes[number];
    node.goesBack =
        std::any_of(node.inputs.begin(), node.inputs.end(), [&](const Node::Input& in) { return needs(in.edge); }) ||
        (goal.asksForParameters() && node.usesParameterOf(goal));
    node.needed = node.goesBack || std::binary_search(targetNodes_.begin(), targetNodes_.end(), number);
    require(!node.goesBack || !node.released,
            "an earlier backward went through these operations and freed their values. Give that one {.keep = true}, "
            "or detach() the Vars that the next loss should not reach through.");
    node.check(*this);
    node.firstGradient = count;
    if (node.needed) count += node.outputCount;
  }
  totals_.resize(count);
}

bool Walk::needs(Edge edge) const {
  if (edge.isConstant()) return false;
  const Node& node = *recording->nodes[edge.node];
  return node.visit == visit_ && node.needed;
}

void Walk::seedWithOnes(const Var& root) {
  if (!needs(VarAccess::edge(root))) return;
  ones_ = onesLike(root.value());
  add(VarAccess::edge(root), ones_);
}

const Var& Walk::gradientOf(Edge edge) const {
  static const Var none;
  return needs(edge) ? totals_[recording->nodes[edge.node]->firstGradient + edge.output].gradient : none;
}

void Walk::add(Edge edge, Var gradient) {
  if (!gradient.defined() || !needs(edge)) return;
  Total& total = totalOf(edge);
  if (!total.gradient.defined()) {
    total.gradient = std::move(gradient);
  } else if (total.owned) {
    total.gradient.value() += gradient.value();
  } else {
    total = {total.gradient + gradient, !goal.records};
  }
}

void Walk::addToSlices(const Node::Input& input, int64_t dim, int64_t start, const Tensor& gradient) {
  Total& total = totalOf(input.edge);
  if (!total.gradient.defined()) {
    total = {zeros(input.sizes, gradient.dtype(), gradient.device()), true};
  } else if (!total.owned) {
    total = {total.gradient.clone(), true};
  }
  total.gradient.value().narrow(dim, start, gradient.size(dim)) += gradient;
}

Var Walk::recall(const Tensor& value, Edge edge) const {
  return VarAccess::make(value, recording, goal.records ? edge : Edge());
}

void Walk::run() {
  for (auto number = order_.rbegin(); number != order_.rend(); ++number) {
    Node& node = *recording->nodes[current_ = *number];
    if (!node.goesBack) continue;
    const std::span totals(totals_.data() + node.firstGradient, node.outputCount);
    if (std::any_of(totals.begin(), totals.end(), [](const Total& total) { return total.gradient.defined(); }))
      node.goBack(*this);
    if (!goal.keeps) node.release();
    const bool isResult =
        std::binary_search(targetNodes_.begin(), targetNodes_.end(), current_) || (goal.records && node.inputs.empty());
    if (!isResult) std::fill(totals.begin(), totals.end(), Total());
  }
}

Tensor withoutRepeats(const Tensor& x) {
  for (int64_t d = 0; d < x.dim(); ++d) {
    if (x.stride(d) == 0 && x.size(d) > 1) return x.clone();
  }
  return x;
}

}  // namespace wick::nn::detail
