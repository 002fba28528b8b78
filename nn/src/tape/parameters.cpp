#include "tape/parameters.h"

#include "tape/graft.h"
#include "tape/walk.h"

namespace wick::nn::detail {
namespace {

struct ParameterNode final : Node {
  template <class Visit>
  void withMembers(const Visit& visit) const {
    forEachOwnParameter(livingModule(*core), [&](const Slot& own, Tensor& value, Tensor& gradient) {
      if (&own == &slot()) visit(value, gradient);
    });
  }
  const Slot& slot() const {
    livingModule(*core);
    return core->slots.at(position);
  }

  bool usesParameterOf(const Goal& goal) const override { return goal.asksFor(slot(), core->trainable); }

  // Even if its own gradient is not needed, an operation may have kept its value for another's.
  void check(const Walk& walk) const override {
    if (walk.mayBeStale()) requireNotUpdated(livingModule(*core), livingModule(*core), slot(), usedAt);
  }

  void goBack(Walk& walk) override {
    if (walk.goal.records) return;
    if (!core->substituted) restoreGradients(livingModule(*core));  // a layer that shares it may have released it
    withMembers([&](Tensor& /*value*/, Tensor& gradient) {
      gradient.add(walk.gradientOf(walk.output()).value(), walk.goal.scale);
    });
  }

  void release() override {}

  void repeatOn(Graft& graft) const override {
    withMembers([&](Tensor& value, Tensor&) { graft.give(graft.expression.parameter(*core->module, value)); });
  }

  std::shared_ptr<Core> core;
  size_t position = 0;  ///< among its slots
  uint64_t usedAt = 0;
};

}  // namespace

Var recordParameter(const RecordingPtr& recording, const Module& module, const Tensor& member, uint64_t usedAt) {
  auto node = std::make_unique<ParameterNode>();
  node->core = ModuleAccess::corePointer(module);
  node->usedAt = usedAt;
  forEachOwnParameter(module, [&](const Slot& slot, Tensor& value, Tensor& /*gradient*/) {
    if (&value == &member) node->position = &slot - node->core->slots.data();
  });
  return VarAccess::make(member, recording, {append(*recording, std::move(node))});
}

const Binding* parameterOf(const Node& node) {
  const auto* parameter = dynamic_cast<const ParameterNode*>(&node);
  return parameter != nullptr ? parameter->slot().gradient.get() : nullptr;
}

Module& livingModule(const Core& core) {
  require(core.module != nullptr, "a module that the tape used no longer exists. Keep it until after backward.");
  return *core.module;
}

void requireNotUpdated(const Module& root, const Module& module, const Slot& parameter, uint64_t usedAt) {
  if (parameter.gradient->lastUpdate <= usedAt) return;
  fail(pathTo(root, module), ": its parameter \"", parameter.name,
       "\" has changed since the tape used it, so the gradient would be wrong. Call backward before the optimizer's "
       "step, updateParameters or loadStateDict, or run the module again after it.");
}

std::string pathTo(const Module& root, const Module& module) {
  std::string found;
  const auto search = [&](const auto& again, const Module& here, const std::string& before) -> void {
    if (&here == &module) found = before + module.label();
    forEachChild(here, [&](Module& child, const Place& place) {
      again(again, child, before + here.typeName() + " > " + place.key() + " ");
    });
  };
  search(search, root, "");
  return found.empty() ? module.label() : found;
}

}  // namespace wick::nn::detail
