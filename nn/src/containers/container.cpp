#include "module/registry.h"
#include "module/tree.h"

#include <wick/nn/container.h>

namespace wick::nn {

const ModulePtr& Container::get(size_t i) const {
  coreOf(*this);
  require(i < size(), "a container of ", size(), " modules has no module ", static_cast<int64_t>(i));
  return modules_[i];
}

void Container::own(Module* module) { adopt(ModulePtr(module)); }

void Container::adopt(ModulePtr module) {
  require(module != nullptr, "a null pointer cannot be added to a container");
  coreOf(*module);
  requireNoRepeats(*this, module.get());
  modules_.push_back(std::move(module));
  noteEdit(*this);
}

void Container::failWrongType(size_t i, const std::type_info& wanted) const {
  fail(typeName(), ": module ", i, " is ", get(i)->label(), ", not ", registry<Module>().displayName(wanted));
}

int64_t Container::backwardPassesThrough(const Module& /*child*/) const { return isStock(*this) ? 1 : 0; }

Module& Decorator::module() const {
  require(size() == 1, "it must have one module, but it has ", size());
  return *get(0);
}

}  // namespace wick::nn
