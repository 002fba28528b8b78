// Walking the modules inside a module.
#pragma once

#include "module/core.h"

namespace wick::nn {

/// Where a child is in its parent.
struct Place {
  std::string_view name;  ///< empty in a container's list
  size_t position;
  ModulePtr* pointer;  ///< null for a child that is held by value

  std::string key() const { return name.empty() ? std::to_string(position) : std::string(name); }
};

/// Calls `visit(child, place)`.
template <class Visit>
void forEachChild(const Module& parent, const Visit& visit) {
  struct Visitor final : Fields {
    explicit Visitor(const Visit& visit) : visit(visit) {}
    void child(std::string_view name, Module& module) override { visit(module, Place{name, 0, nullptr}); }
    void child(std::string_view name, ModulePtr& module) override {
      if (module != nullptr) visit(*module, Place{name, 0, &module});
    }
    void children(std::vector<ModulePtr>& modules) override {
      for (size_t i = 0; i < modules.size(); ++i) visit(*modules[i], Place{{}, i, &modules[i]});
    }
    const Visit& visit;
  } visitor(visit);
  ModuleAccess::declare(parent, visitor);
}

/// Calls `visit(module)` for the root and all inside it, parents first. It does not allocate.
template <class Visit>
void forEachModule(const Module& root, const Visit& visit) {
  visit(const_cast<Module&>(root));
  forEachChild(root, [&](Module& child, const Place&) { forEachModule(child, visit); });
}

/// Calls `visit(tensor)` for the module's own recurrent state.
template <class Visit>
void forEachState(const Module& module, const Visit& visit) {
  struct Visitor final : Fields {
    explicit Visitor(const Visit& visit) : visit(visit) {}
    void state(std::string_view /*name*/, Tensor& value) override { visit(value); }
    const Visit& visit;
  } visitor(visit);
  ModuleAccess::declare(module, visitor);
}

/// A defined parameter or buffer, somewhere in a tree.
struct NamedSlot {
  std::string path;
  Module* module;
  Slot* slot;

  const Tensor& value() const { return slot->value->tensor; }
};

/// All of them, in order.
WICK_EXPORT std::vector<NamedSlot> namedSlots(const Module& root);
/// Members that were given the very same tensor are tied from here on. What copies, converts, saves or trains a whole
/// network calls this first.
WICK_EXPORT void tieAliasedParameters(const Module& root);

struct DistinctParameter {
  const Binding* value;
  const Binding* gradient;
  bool trainable;  ///< no module that has it is frozen
};
using DistinctParameters = CachedVector<DistinctParameter>;
/// In order, and a tied one once. It does not call `malloc`.
WICK_EXPORT DistinctParameters distinctParameters(const Module& root);

/// Records that a parameter's value is being changed, so that a tape refuses to go back through an earlier use of it.
/// The mark is on the gradient, so replicas that train on several threads do not stop each other.
WICK_EXPORT void noteUpdate(const DistinctParameter& parameter);
/// The mark of the latest such change in any module. Marks only grow.
uint64_t latestUpdate();

/// Records that children were added or replaced.
WICK_EXPORT void noteEdit(Module& container);
WICK_EXPORT uint64_t lastEditIn(const Module& root);

WICK_EXPORT bool hasTrainableParameters(const Module& root);
/// Throws if a module is in two places of the tree, or in the tree and in `addition`.
void requireNoRepeats(const Module& root, const Module* addition = nullptr);
/// Drops the module's own scratch.
void dropScratch(const Module& module);
/// Drops its results and passes too.
void dropResults(const Module& module);

}  // namespace wick::nn
