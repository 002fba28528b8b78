#include "module/substitutes.h"

#include "module/slot_names.h"
#include "module/tree.h"

#include <wick/tensor/factories.h>

#include <algorithm>

namespace wick::nn {
namespace {

/// Calls `visit(name, value, gradient)` for the module's own defined parameters.
template <class Visit>
void forEachParameterMember(const Module& module, const Visit& visit) {
  struct Visitor final : Fields {
    explicit Visitor(const Visit& visit) : visit(visit) {}
    void parameter(std::string_view name, Tensor& value, Tensor& gradient) override {
      if (value.defined()) visit(name, value, gradient);
    }
    const Visit& visit;
  } visitor(visit);
  slotsOf(module);
  ModuleAccess::declare(module, visitor);
}

}  // namespace

ParameterMembers parameterAt(const Module& root, std::string_view path) {
  ParameterMembers found;
  forEachParameterMember(root, [&](std::string_view name, Tensor& value, Tensor& gradient) {
    if (name == path) found = {const_cast<Module*>(&root), &value, &gradient};
  });
  if (const auto* names = dynamic_cast<const SlotNames*>(&root)) path = names->pathOfSlot(path);
  forEachChild(root, [&](Module& child, const Place& place) {
    const std::string number = place.name.empty() ? place.key() : "";
    const std::string_view key = place.name.empty() ? number : place.name;
    if (found.value == nullptr && path.size() > key.size() && path.starts_with(key) && path[key.size()] == '.')
      found = parameterAt(child, path.substr(key.size() + 1));
  });
  return found;
}

Substitution::Substitution(const Module& root, const KeptSubstitutes& substitutes) : root_(root) {
  for (const auto& [name, value] : substitutes) {
    const std::string_view path = name;
    const ParameterMembers& parameter = parameters_.emplace_back(parameterAt(root, path));
    require(parameter.value != nullptr, "there is no parameter \"", path, "\" to substitute");
    const Tensor& own = *parameter.value;
    require(value.defined(), "the substitute for \"", path, "\" is undefined");
    require(value.sizes() == own.sizes() && value.dtype() == own.dtype() && value.device() == own.device(),
            "the substitute for \"", path, "\" must be ", own.dtype(), " ", own.sizes(), " on ", own.device(),
            ", but it is ", value.dtype(), " ", value.sizes(), " on ", value.device());
  }
  for (size_t i = 0; i < substitutes.size(); ++i)
    put(*parameters_[i].module, *parameters_[i].value, substitutes[i].second);
}

Substitution::~Substitution() {
  for (; !members_.empty(); members_.pop_back()) *members_.back().first = std::move(members_.back().second);
  for (; !flags_.empty(); flags_.pop_back()) {
    flags_.back().core->substituted = flags_.back().substituted;
    flags_.back().core->trainable = flags_.back().trainable;
  }
}

void Substitution::put(const Module& module, Tensor& member, const Tensor& tensor) {
  Core& core = coreOf(module);
  flags_.push_back({&core, core.substituted, core.trainable});
  core.substituted = true;
  members_.emplace_back(&member, member);
  member = tensor;
}

void Substitution::discardOwnGradients() {
  forEachParameterMember(
      root_, [&](std::string_view, Tensor& value, Tensor& gradient) { put(root_, gradient, zerosLike(value)); });
}

Pass Substitution::redirectGradients(std::span<const Tensor> gradients, Pass pass) {
  require(gradients.empty() || gradients.size() == parameters_.size(), "the pass had ", parameters_.size(),
          " substitutes, but there are ", gradients.size(), " gradients for them");
  const bool anyWanted = std::any_of(gradients.begin(), gradients.end(), std::mem_fn(&Tensor::defined));
  if (!anyWanted && !pass.gradParameters) return pass;

  // A layer computes the gradients of all its parameters or of none, so those that nobody wants go to waste.
  forEachModule(root_, [&](Module& module) {
    Core& core = coreOf(module);
    const bool keepsOwn = pass.gradParameters && core.trainable;
    if (keepsOwn && !core.substituted) restoreGradients(module);
    const bool hasSubstitute = std::any_of(parameters_.begin(), parameters_.end(),
                                           [&](const ParameterMembers& members) { return members.module == &module; });
    if (!hasSubstitute && (keepsOwn || !anyWanted || !core.trainable)) return;
    forEachParameterMember(module, [&](std::string_view, Tensor& value, Tensor& gradient) {
      const size_t i = std::find_if(parameters_.begin(), parameters_.end(),
                                    [&](const ParameterMembers& members) { return members.value == &value; }) -
                       parameters_.begin();
      if (i < gradients.size() && gradients[i].defined()) {
        require(gradients[i].sizes() == value.sizes() && gradients[i].isContiguous(),
                "the gradient of a substitute must be row-major and ", value.sizes(), ", but it is ",
                gradients[i].sizes());
        put(module, gradient, gradients[i]);
      } else if (i < parameters_.size() || !keepsOwn) {
        put(module, gradient, zerosLike(value));
      }
    });
    core.trainable = true;
  });
  pass.gradParameters = true;
  return pass;
}

}  // namespace wick::nn
