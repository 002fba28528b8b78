#include "module/tree.h"

#include <wick/tensor/factories.h>

namespace wick::nn {
namespace {

enum class Copy { Deep, Shared, Replica };

/// Turns a plain copy, which shares its children and bindings with the original, into one of the three kinds.
class Copier {
 public:
  explicit Copier(Copy kind) : kind_(kind) {}

  ModulePtr copyOf(const Module& original) {
    ModulePtr copy = ModuleAccess::plainCopy(original);
    const Module* made = copy.get();
    if (made == nullptr || typeid(*made) != typeid(original)) {
      const std::string name = original.typeName();
      fail(name, " cannot be copied. It must have a copy constructor and derive from nn::Layer<", name,
           ">, or from nn::Layer<", name, ", Base> to extend a layer.");
    }
    separate(*copy);
    return copy;
  }

 private:
  enum class Role { Value, Gradient, NewGradient };

  void separate(Module& copy) {
    dropResults(copy);
    forEachState(copy,
                 [&](Tensor& state) { state = kind_ == Copy::Deep && state.defined() ? state.clone() : Tensor(); });
    for (Slot& slot : slotsOf(copy)) {
      const bool isBuffer = slot.gradient == nullptr;
      if (kind_ == Copy::Deep || (kind_ == Copy::Replica && isBuffer)) renew(copy, slot.value, Role::Value);
      if (kind_ != Copy::Shared && !isBuffer)
        renew(copy, slot.gradient, kind_ == Copy::Replica ? Role::NewGradient : Role::Gradient);
    }
    forEachChild(copy, [&](Module& child, const Place& place) {
      if (place.pointer != nullptr) {
        *place.pointer = copyOf(child);
        coreOf(**place.pointer).placed = true;
      } else {
        separate(child);
      }
    });
  }

  /// Members that had one binding get one new binding.
  void renew(Module& copy, BindingPtr& link, Role role) {
    BindingPtr& fresh = renewed_[link];
    if (fresh == nullptr) {
      fresh = std::make_shared<Binding>();
      const Tensor& old = link->tensor;
      if (old.defined())
        fresh->tensor = role != Role::Value && isExpandedZero(old) ? expandedZeroLike(old)
                        : role == Role::NewGradient                ? zerosLike(old)
                                                                   : old.clone();
    }
    moveBinding(copy, link, fresh);
  }

  Copy kind_;
  std::map<BindingPtr, BindingPtr> renewed_;
};

ModulePtr copyTree(const Module& root, Copy kind) {
  const std::lock_guard turn(coreOf(root).turn.mutex);
  const std::lock_guard lock(bindingMutex());
  requireNoRepeats(root);
  tieAliasedParameters(root);
  return Copier(kind).copyOf(root);
}

}  // namespace

ModulePtr Module::clone() const { return copyTree(*this, Copy::Deep); }
ModulePtr Module::sharedClone() const { return copyTree(*this, Copy::Shared); }
ModulePtr Module::replica() const { return copyTree(*this, Copy::Replica); }

}  // namespace wick::nn
