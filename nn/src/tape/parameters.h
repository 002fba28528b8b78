// The parameters of modules, as a tape sees them.
#pragma once

#include "module/tree.h"
#include "tape/recording.h"

namespace wick::nn::detail {

/// Calls `visit(slot, value, gradient)` for the module's own defined parameters. The tensors are the layer's members,
/// which hold the substitutes during a pass that has some.
template <class Visit>
void forEachOwnParameter(const Module& module, const Visit& visit) {
  struct Visitor final : Fields {
    Visitor(const std::vector<Slot>& slots, const Visit& visit) : next(slots.data()), visit(visit) {}
    void parameter(std::string_view /*name*/, Tensor& value, Tensor& gradient) override {
      const Slot& slot = *next++;
      if (value.defined()) visit(slot, value, gradient);
    }
    void buffer(std::string_view /*name*/, Tensor& /*value*/) override { ++next; }
    const Slot* next;
    const Visit& visit;
  } visitor(slotsOf(module), visit);
  ModuleAccess::declare(module, visitor);
}

/// `member` is one of the module's own. `usedAt` is the `latestUpdate` at which its value was used.
Var recordParameter(const RecordingPtr& recording, const Module& module, const Tensor& member, uint64_t usedAt);
/// The parameter's gradient if the node stands for a parameter, and otherwise null.
const Binding* parameterOf(const Node& node);

/// Throws unless the module exists. Returns it.
Module& livingModule(const Core& core);
/// Throws if one of the module's own parameters has changed since `usedAt`. `root` is for the message.
void requireNotUpdated(const Module& root, const Module& module, const Slot& parameter, uint64_t usedAt);
/// "Sequential > 1 Linear(4 -> 2)", as in the errors of a pass.
std::string pathTo(const Module& root, const Module& module);

}  // namespace wick::nn::detail
