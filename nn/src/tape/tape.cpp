#include "module/substitutes.h"
#include "tape/graft.h"
#include "tape/modules.h"
#include "tape/parameters.h"
#include "tape/walk.h"

#include <wick/tape/traced.h>
#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {
namespace detail {
namespace {

struct WatchedNode final : CopiedNode<WatchedNode> {
  void goBack(Walk& /*walk*/) override {}
};

void goBackFromLoss(const RecordingPtr& recording, const Var& loss, const Goal& goal) {
  require(recording->owner == nullptr, "trace must not call backward on its tape. Use gradient.");
  if (loss.isTable() || !loss.defined() || loss.nElement() != 1)
    fail("backward: the loss must be one number, but it is ", shapeOf(loss.values()), ". Take its mean or its sum.");
  const Edge root = edgeOn(recording, loss);
  require(!root.isConstant(),
          "backward: the loss is a constant. Run modules as tape(module, x), and do not pass through value() or "
          "detach() on the way to the loss.");
  Walk walk(recording, {&root, 1}, goal);
  walk.seedWithOnes(loss);
  walk.run();
}

}  // namespace
}  // namespace detail

using detail::Edge;
using detail::VarAccess;

Tape::Argument::Argument(std::initializer_list<Argument> entries) {
  VarList list;
  list.reserve(entries.size());
  for (const Argument& entry : entries) list.push_back(entry.var_);
  var_ = VarAccess::table(std::move(list));
}

Tape::Tape() : recording_(std::allocate_shared<detail::Recording>(wick::detail::CachedAllocator<detail::Recording>())) {
  recording_->startedAt = latestUpdate();
}

Tape::~Tape() {
  recording_->alive = false;
  recording_->nodes.clear();
}

Var Tape::watch(const Argument& x) {
  return detail::mapLeaves(x.var_, [&](const Var& leaf) {
    if (!edgeOn(recording_, leaf).isConstant() || !detail::isDifferentiable(leaf.value())) return leaf;
    return VarAccess::make(leaf.value(), recording_, {append(*recording_, std::make_unique<detail::WatchedNode>())});
  });
}

Var Tape::parameter(const Tensor& member) {
  if (!member.defined()) return {};
  const Module* owner = nullptr;
  const Tensor* own = nullptr;
  // The member itself comes before one that is tied to it, since either may be frozen or have a substitute.
  const auto search = [&](const Module& root) {
    forEachModule(root, [&](Module& module) {
      if (own == &member) return;
      detail::forEachOwnParameter(module, [&](const Slot& /*slot*/, Tensor& value, Tensor& /*gradient*/) {
        if (&value != &member && (own != nullptr || !value.isSetTo(member))) return;
        owner = &module;
        own = &value;
      });
    });
  };
  if (recording_->owner != nullptr) search(*recording_->owner);
  for (auto node = recording_->nodes.rbegin(); own == nullptr && node != recording_->nodes.rend(); ++node) {
    if (const Module* module = moduleOf(**node)) search(*module);
  }
  require(own != nullptr,
          "tape.parameter: this tensor is not a parameter of a module that the tape knows. In a traced layer, name the "
          "member in declare with f.parameter. Elsewhere, use tape.parameter(module, path).");
  return recordParameter(recording_, *owner, *own, latestUpdate());
}

Var Tape::parameter(Module& module, std::string_view path) {
  const ParameterMembers found = parameterAt(module, path);
  if (found.value == nullptr) fail("tape.parameter: ", module.label(), " has no parameter \"", path, "\"");
  return recordParameter(recording_, *found.module, *found.value, latestUpdate());
}

Var Tape::operator()(Module& module, const Argument& input, std::span<const Substitute> substitutes) {
  return recordModule(recording_, module, input.var_, substitutes);
}

Var Tape::operator()(Module& module) { return recordModule(recording_, module, Var::table({}), {}); }

Var Tape::operator()(Criterion& criterion, const Argument& input, const Argument& target) {
  auto* traced = dynamic_cast<TracedCriterion*>(&criterion);
  if (traced == nullptr) return recordCriterion(recording_, criterion, input.var_, target.var_);
  return detail::traceLoss(*traced, *this, watch(input), target.var_);
}

void Tape::backward(const Var& loss, const BackwardOptions& options) {
  detail::goBackFromLoss(recording_, loss, {.allParameters = true, .keeps = options.keep});
}

void Tape::backward(const Var& loss, Module& module, const BackwardOptions& options) {
  constexpr size_t kUsualCount = 32;
  detail::Goal goal{.keeps = options.keep};
  goal.parameters.reserve(kUsualCount);
  forEachModule(module, [&](Module& part) {
    for (const Slot& slot : coreOf(part).slots) {  // all that the tape has used are bound
      if (slot.isParameter()) goal.parameters.push_back(slot.gradient.get());
    }
  });
  std::sort(goal.parameters.begin(), goal.parameters.end());
  detail::goBackFromLoss(recording_, loss, goal);
}

Var Tape::gradient(const Var& y, const Var& x) {
  require(y.defined() && x.defined(), "gradient: a Var is undefined");
  require(!x.isConstant(), "gradient: x is a constant. Make it with tape.watch, and compute y from that Var.");
  CachedVector<Edge> roots;
  CachedVector<Edge> targets;
  detail::Goal goal{.records = true};
  detail::forEachLeaf(y, [&](const Var& leaf) { roots.push_back(edgeOn(recording_, leaf)); });
  detail::forEachLeaf(x, [&](const Var& leaf) {
    const Edge edge = targets.emplace_back(edgeOn(recording_, leaf));
    require(!edge.isConstant() || !detail::isDifferentiable(leaf.value()),
            "gradient: an entry of x is a constant. Make it with tape.watch, and compute y from that Var.");
    if (const Binding* parameter = edge.isConstant() ? nullptr : parameterOf(*recording_->nodes[edge.node]))
      goal.parameters.push_back(parameter);
  });
  goal.targets = targets;
  std::sort(goal.parameters.begin(), goal.parameters.end());

  std::optional<detail::Walk> walk(std::in_place, recording_, roots, goal);
  bool expanded = false;
  for (const int32_t number : walk->order()) {
    if (recording_->nodes[number]->goesBack && expandModule(recording_, number)) expanded = true;
  }
  if (expanded) walk.emplace(recording_, roots, goal);
  detail::forEachLeaf(y, [&](const Var& leaf) { walk->seedWithOnes(leaf); });
  walk->run();

  // A parameter has a node for each of its uses.
  CachedVector<std::pair<const Binding*, Var>> uses;
  for (size_t i = 0; !goal.parameters.empty() && i < walk->order().size(); ++i) {
    const Edge edge{walk->order()[i]};
    const Binding* parameter = walk->gradientOf(edge).defined() ? parameterOf(*recording_->nodes[edge.node]) : nullptr;
    if (parameter != nullptr) uses.emplace_back(parameter, walk->gradientOf(edge));
  }
  return detail::mapLeaves(x, [&](const Var& leaf) -> Var {
    if (leaf.isConstant()) return {};
    const Binding* parameter = parameterOf(*recording_->nodes[VarAccess::edge(leaf).node]);
    Var total = parameter == nullptr ? walk->gradientOf(VarAccess::edge(leaf)) : Var();
    for (const auto& [used, part] : uses) {
      if (used == parameter) total = total.defined() ? total + part : part;
    }
    return total.defined() ? total : zerosLike(leaf.value());
  });
}

}  // namespace wick::nn
