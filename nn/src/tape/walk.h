// Going back through a recording.
#pragma once

#include "tape/recording.h"

namespace wick::nn::detail {

/// What a walk is for.
struct Goal {
  /// Whether it is after this parameter, of a module that is trainable or not.
  bool asksFor(const Slot& parameter, bool trainable) const;
  bool asksForParameters() const { return allParameters || !parameters.empty(); }

  bool allParameters = false;
  CachedVector<const Binding*> parameters = {};  ///< otherwise those with these gradients, sorted
  std::span<const Edge> targets = {};            ///< outputs whose gradients are kept for the caller
  double scale = 1;                              ///< of the parameters' gradients
  /// The gradients are recorded in turn. Those of the parameters are then kept for the caller too, and not added.
  bool records = false;
  bool keeps = true;  ///< the nodes' values
};

class Walk {
 public:
  /// Finds the nodes that lie between `roots` and the goal. Throws if it could not go back through one.
  Walk(const RecordingPtr& recording, std::span<const Edge> roots, const Goal& goal);

  /// The nodes that the roots depend on, each after its inputs.
  const CachedVector<int32_t>& order() const { return order_; }
  /// Gives a root the gradient 1 in each element.
  void seedWithOnes(const Var& root);
  /// Goes back, once the roots have their gradients.
  void run();
  /// Undefined if none has arrived.
  const Var& gradientOf(Edge edge) const;

  // For the node that is going back.

  bool needs(Edge edge) const;
  void add(Edge edge, Var gradient);
  /// Adds to some slices of the input's gradient, in time that does not depend on the others. Not when recording.
  void addToSlices(const Node::Input& input, int64_t dim, int64_t start, const Tensor& gradient);
  /// The node's own output.
  Edge output(int32_t which = 0) const { return {current_, which}; }
  /// A value that the node kept: on the tape if the walk records, and otherwise a constant.
  Var recall(const Tensor& value, Edge edge) const;
  /// Whether it is a root's seed of ones, by which nothing need be multiplied.
  bool isOnes(const Var& gradient) const { return gradient.value().isSetTo(ones_); }
  /// Whether parameters that the tape used may have changed since.
  bool mayBeStale() const { return mayBeStale_; }

  const RecordingPtr& recording;
  const Goal& goal;

 private:
  struct Total {
    Var gradient;
    bool owned = false;  ///< nothing else refers to its memory, so it can be added to in place
  };

  Total& totalOf(Edge edge) { return totals_[recording->nodes[edge.node]->firstGradient + edge.output]; }

  bool mayBeStale_;
  CachedVector<int32_t> order_;
  uint64_t visit_;
  CachedVector<int32_t> targetNodes_;  ///< sorted
  CachedVector<Total> totals_;
  int32_t current_ = -1;
  Tensor ones_;
};

/// `x` itself, or a copy if it is expanded, as the gradient of a sum is. Matrix products want real strides.
Tensor withoutRepeats(const Tensor& x);

}  // namespace wick::nn::detail
