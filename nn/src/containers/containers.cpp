#include "containers/children.h"
#include "module/registry.h"
#include "module/tree.h"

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

Module& Decorator::module() const {
  require(size() == 1, "it must have one module, but it has ", size());
  return *get(0);
}

Value Sequential::updateOutput(const Value& input) { return forwardInSequence(*this, input, inputs_); }

Value Sequential::backpropagate(const Value& /*input*/, const Value& gradOutput, const Pass& pass) {
  return backwardInSequence(*this, inputs_, gradOutput, pass);
}

Value ConcatTable::updateOutput(const Value& input) { return forwardToAll(*this, input); }

Value ConcatTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromAll(*this, input, gradOutput, pass);
}

Value ParallelTable::updateOutput(const Value& input) { return forwardToEach(*this, input); }

Value ParallelTable::backpropagate(const Value& input, const Value& gradOutput, const Pass& pass) {
  return backwardFromEach(*this, input, gradOutput, pass);
}

}  // namespace wick::nn
