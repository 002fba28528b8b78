// How a layer gets higher derivatives: `Module::expressOnTape` states its function in operations on Vars, and those
// take the place of the layer's node. That happens only when `Tape::gradient` reaches the node, while the layer holds
// the scratch of that pass again.
#pragma once

#include "tape/recording.h"

#include <wick/kernels/activation.h>

namespace wick::nn::detail {

/// What the expressions of a module and of those inside it have in common.
struct Expansion {
  const RecordingPtr& recording;
  uint64_t ranAt;                                                ///< `latestUpdate` at the forward pass
  CachedVector<std::pair<const Tensor*, Var>> substitutes = {};  ///< by the members that they stand for
  const Module* lacking = nullptr;                               ///< the first module that has no expression
};

class Expression {
 public:
  Expression(Expansion& expansion, const Module* module, Var input)
      : input(std::move(input)), expansion_(expansion), module_(module) {}

  /// The Var for one of the layer's own members, which may be undefined.
  Var parameter(const Tensor& member) const { return parameter(*module_, member); }
  Var parameter(const Module& module, const Tensor& member) const;
  /// A child's expression, for the pass that it holds or for one that was taken from it.
  Var through(const Module& child, const Var& x) const;
  Var through(const SavedPass& pass, const Var& x, std::span<const Tape::Substitute> substitutes = {}) const;
  const RecordingPtr& recording() const { return expansion_.recording; }

  const Var input;
  Var output;  ///< a layer that has no expression leaves it undefined

 private:
  Expansion& expansion_;
  const Module* module_;
};

// Operations that only expressions need.

/// `kernels::activate`.
Var activate(const Var& x, const kernels::Curve& curve);
/// `x` in the slices from `start` on, in zeros of this shape: the gradient of `narrow`.
Var amongZeros(const Var& x, const Shape& sizes, int64_t dim, int64_t start);
/// `x` where the condition holds, and 0 elsewhere.
Var onlyWhere(const Tensor& condition, const Var& x);

}  // namespace wick::nn::detail
