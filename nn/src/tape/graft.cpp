#include "tape/graft.h"

namespace wick::nn::detail {

Var Graft::repeat(Expression& expression, Recording& own, const Var& input, const Var& output) {
  Graft graft(expression, own.nodes.size());
  CachedVector<Edge> edges;
  forEachLeaf(expression.input, [&](const Var& x) { edges.push_back(VarAccess::edge(x)); });
  size_t next = 0;
  forEachLeaf(input, [&](const Var& x) {
    if (!x.isConstant()) graft.counterparts_[VarAccess::edge(x).node] = {edges[next]};
    ++next;
  });

  edges.clear();
  forEachLeaf(output, [&](const Var& y) { edges.push_back(VarAccess::edge(y)); });
  for (const int32_t number : ancestorsOf(own, edges)) {
    if (graft.counterparts_[number].empty()) own.nodes[graft.current_ = number]->repeatOn(graft);
  }
  return mapLeaves(output, [&](const Var& y) { return graft.counterpart(y.value(), VarAccess::edge(y)); });
}

Var Graft::counterpart(const Tensor& value, Edge edge) const {
  return VarAccess::make(value, expression.recording(), counterpart(edge));
}

void Graft::give(const Var& outputs) {
  forEachLeaf(outputs, [&](const Var& y) { counterparts_[current_].push_back(VarAccess::edge(y)); });
}

void Graft::give(std::unique_ptr<Node> copy) {
  for (Node::Input& input : copy->inputs) input.edge = counterpart(input.edge);
  copy->visit = 0;
  const int32_t outputCount = copy->outputCount;
  const int32_t number = append(*expression.recording(), std::move(copy));
  for (int32_t output = 0; output < outputCount; ++output) counterparts_[current_].push_back({number, output});
}

}  // namespace wick::nn::detail
