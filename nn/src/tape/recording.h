// What a tape holds: a list of nodes, each of which knows where its inputs came from and how to go back to them.
//
// Nodes refer to each other by their numbers and hold Tensors, never Vars. So the list has one owner, and destroying it
// needs no recursion.
#pragma once

#include "module/core.h"

#include <wick/tape/operations.h>
#include <wick/tape/tape.h>

namespace wick::nn::detail {

class Graft;
class Walk;
struct Goal;

/// One output of one node. The default stands for a constant.
struct Edge {
  bool isConstant() const { return node < 0; }

  int32_t node = -1;
  int32_t output = 0;
};

struct Node {
  struct Input {
    Edge edge;
    Shape sizes;
    Tensor value;  ///< if the derivative needs it
  };

  virtual ~Node() = default;
  static void* operator new(size_t bytes) { return wick::detail::allocateCached(bytes); }
  static void operator delete(void* data) { wick::detail::freeCached(data); }

  /// Whether it uses a parameter that the goal asks for.
  virtual bool usesParameterOf(const Goal& /*goal*/) const { return false; }
  /// Throws if the walk that has reached it cannot go on. All nodes are asked before any gradient is added.
  virtual void check(const Walk& /*walk*/) const {}
  /// Hands the gradients of its outputs on to its inputs, and to its parameters.
  virtual void goBack(Walk& walk) = 0;
  /// Frees its values. It cannot go back afterwards.
  virtual void release();
  /// Repeats it on another tape.
  virtual void repeatOn(Graft& graft) const = 0;

  CachedVector<Input> inputs;
  int32_t outputCount = 1;
  bool released = false;

  // What the latest walk found.
  bool needed = false;    ///< the gradients of its outputs are
  bool goesBack = false;  ///< the walk goes through it
  uint64_t visit = 0;
  size_t firstGradient = 0;
};

struct Recording {
  CachedVector<std::unique_ptr<Node>> nodes;
  bool alive = true;              ///< false once its Tape is gone
  const Module* owner = nullptr;  ///< the traced layer whose pass it is
  uint64_t startedAt = 0;         ///< `latestUpdate` then
  uint64_t visits = 0;
};
using RecordingPtr = std::shared_ptr<Recording>;

struct VarAccess {
  static const RecordingPtr& recording(const Tape& tape) { return tape.recording_; }
  static const RecordingPtr& recording(const Var& x) { return x.recording_; }
  static Edge edge(const Var& x) { return {x.node_, x.output_}; }

  static Var make(Tensor value, const RecordingPtr& recording, Edge edge) {
    Var x(std::move(value));
    if (edge.isConstant()) return x;
    x.recording_ = recording;
    x.node_ = edge.node;
    x.output_ = edge.output;
    return x;
  }
  static Var table(VarList entries);
};

/// Throws unless `x`, which is no table, is a constant or on this live tape.
Edge edgeOn(const RecordingPtr& recording, const Var& x);
/// Returns the node's number.
int32_t append(Recording& recording, std::unique_ptr<Node> node);

/// The numbers of all nodes that `roots` depend on, each after those of its inputs. Those below `oldest` are left out.
/// It gives the nodes that it finds the recording's latest `visit`.
CachedVector<int32_t> ancestorsOf(Recording& recording, std::span<const Edge> roots, int32_t oldest = 0);

/// Calls `visit` for the Var, or for each Var in its tables.
template <class Visit>
void forEachLeaf(const Var& x, const Visit& visit) {
  if (!x.isTable()) return visit(x);
  for (const Var& entry : x.entries()) forEachLeaf(entry, visit);
}

/// The tables of a Var or a Value, with the Var that `function` gives for each leaf.
template <class Tree, class Function>
Var mapLeaves(const Tree& tree, const Function& function) {
  if (!tree.isTable()) return function(tree);
  VarList entries;
  entries.reserve(tree.size());
  for (size_t i = 0; i < tree.size(); ++i) entries.push_back(mapLeaves(tree[i], function));
  return VarAccess::table(std::move(entries));
}

inline bool isDifferentiable(const Tensor& x) { return x.defined() && isFloating(x.dtype()); }

}  // namespace wick::nn::detail
