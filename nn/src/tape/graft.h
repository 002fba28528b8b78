// Repeating what a traced layer recorded on the tape that ran the layer, which gives the layer higher derivatives.
// Nothing is computed again, so the layer's random draws and side effects stay those of its one forward pass.
#pragma once

#include "tape/expression.h"

namespace wick::nn::detail {

class Graft {
 public:
  /// `input` and `output` are those of the layer's own tape. Returns the output on the expression's.
  static Var repeat(Expression& expression, Recording& own, const Var& input, const Var& output);

  // For the node that is being repeated.

  /// What stands for one of its inputs.
  Var counterpart(const Tensor& value, Edge edge) const;
  /// Says what stands for its outputs.
  void give(const Var& outputs);
  /// Appends a copy of it.
  void give(std::unique_ptr<Node> copy);

  Expression& expression;

 private:
  Graft(Expression& expression, size_t nodeCount) : expression(expression), counterparts_(nodeCount) {}
  Edge counterpart(Edge edge) const { return edge.isConstant() ? edge : counterparts_[edge.node][edge.output]; }

  CachedVector<CachedVector<Edge>> counterparts_;  ///< for each output of each node
  int32_t current_ = -1;
};

/// The base of a node that is repeated by copying it.
template <class Derived>
struct CopiedNode : Node {
  void repeatOn(Graft& graft) const override {
    graft.give(std::make_unique<Derived>(static_cast<const Derived&>(*this)));
  }
};

}  // namespace wick::nn::detail
