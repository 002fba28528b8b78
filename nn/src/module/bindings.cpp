#include "module/core.h"

#include <wick/tensor/factories.h>

#include <pthread.h>

namespace wick::nn {
namespace {

void join(Core& core, const BindingPtr& binding) {
  if (binding != nullptr) binding->owners.insert(&core);
}

void leave(Core& core, const BindingPtr& binding) {
  if (binding != nullptr) binding->owners.erase(binding->owners.find(&core));
}

/// Sees parameters and buffers alike, numbered in the order of declaration. A buffer has no gradient.
class SlotFields : public Fields {
 public:
  explicit SlotFields(Core& core) : core_(core) {}

  void parameter(std::string_view name, Tensor& value, Tensor& gradient) final {
    visit(count_++, name, value, &gradient);
  }
  void buffer(std::string_view name, Tensor& value) final { visit(count_++, name, value, nullptr); }
  size_t count() const { return count_; }

 protected:
  ~SlotFields() = default;
  Core& core() const { return core_; }

 private:
  virtual void visit(size_t number, std::string_view name, Tensor& value, Tensor* gradient) = 0;

  Core& core_;
  size_t count_ = 0;
};

/// Writes one binding's tensor to the members that are bound to it.
class Writer final : public SlotFields {
 public:
  Writer(Core& core, const Binding& binding) : SlotFields(core), binding_(binding) {}

 private:
  void visit(size_t number, std::string_view name, Tensor& value, Tensor* gradient) override {
    if (number >= core().slots.size() || core().slots[number].name != name) return;
    const Slot& slot = core().slots[number];
    if (slot.value.get() == &binding_) value = binding_.tensor;
    if (slot.gradient.get() == &binding_ && gradient != nullptr) *gradient = binding_.tensor;
  }

  const Binding& binding_;
};

void dropSlotsFrom(Core& core, size_t first) {
  const std::lock_guard lock(bindingMutex());
  for (; core.slots.size() > first; core.slots.pop_back()) {
    leave(core, core.slots.back().value);
    leave(core, core.slots.back().gradient);
  }
}

bool alike(const Tensor& a, const Tensor& b) {
  return a.defined() && b.defined() && a.sizes() == b.sizes() && a.dtype() == b.dtype() && a.device() == b.device();
}

/// Brings the bindings up to date with the members.
class Reader final : public SlotFields {
 public:
  using SlotFields::SlotFields;

 private:
  void visit(size_t number, std::string_view name, Tensor& value, Tensor* gradient) override {
    std::vector<Slot>& slots = core().slots;
    const bool bound = number < slots.size() && slots[number].name == name;
    const bool sameValue = bound && value.isSetTo(slots[number].value->tensor);
    if (sameValue && (gradient == nullptr || gradient->isSetTo(slots[number].gradient->tensor))) return;

    const std::lock_guard lock(bindingMutex());
    if (gradient != nullptr) settle(name, value, *gradient, sameValue);
    if (!bound) {
      dropSlotsFrom(core(), number);
      for (const Slot& slot : slots)
        require(slot.name != name, core().module->typeName(), " declares \"", name, "\" twice");
      slots.push_back({std::string(name), std::make_shared<Binding>(),
                       gradient != nullptr ? std::make_shared<Binding>() : nullptr});
      join(core(), slots.back().value);
      join(core(), slots.back().gradient);
    }
    rebind(*slots[number].value, value);
    if (gradient != nullptr) rebind(*slots[number].gradient, *gradient);
  }

  /// Checks a parameter that is new or was assigned to, and gives a new value a gradient that fits it.
  void settle(std::string_view name, const Tensor& value, Tensor& gradient, bool sameValue) const {
    if (!value.defined()) return;
    const std::string type = core().module->typeName();
    require(isFloating(value.dtype()), "the parameter \"", name, "\" of ", type, " must be floating, but it is ",
            value.dtype());
    require(value.isContiguous(), "the parameter \"", name, "\" of ", type,
            " must be row-major. Assign a contiguous() tensor; to tie weights, use share.");
    require(!sameValue || alike(value, gradient), "the gradient of \"", name, "\" of ", type, " must be ",
            value.dtype(), " ", value.sizes(), " like the parameter, but it was assigned ", gradient.dtype(), " ",
            gradient.sizes());
    if (alike(value, gradient) && isExpandedZero(gradient) && !core().trainable) return;
    gradient = alike(value, gradient) ? gradient.contiguous() : zerosLike(value);
  }
};

void write(Core& core, const Binding& binding) {
  Writer writer(core, binding);
  ModuleAccess::declare(*core.module, writer);
}

}  // namespace

std::recursive_mutex& bindingMutex() {
  static auto* const mutex = [] {
    // Whoever holds it may allocate, so a fork must take it before the allocator's locks. The handlers that are
    // registered last run first, and the first tensor registers the allocator's.
    empty({1});
    // In the child the owner has another thread id, and cannot unlock it.
    pthread_atfork([] { bindingMutex().lock(); }, [] { bindingMutex().unlock(); },
                   [] { new (&bindingMutex()) std::recursive_mutex; });
    return new std::recursive_mutex;  // modules may be destroyed after main
  }();
  return *mutex;
}

std::vector<Slot>& slotsOf(const Module& module) {
  Core& core = coreOf(module);
  if (core.substituted) return core.slots;
  Reader reader(core);
  ModuleAccess::declare(module, reader);
  if (reader.count() < core.slots.size()) dropSlotsFrom(core, reader.count());
  return core.slots;
}

void rebind(Binding& binding, const Tensor& tensor) {
  if (binding.tensor.isSetTo(tensor)) return;
  const std::lock_guard lock(bindingMutex());
  binding.tensor = tensor;
  binding.flat = nullptr;
  for (Core* owner : binding.owners) write(*owner, binding);
}

Tensor expandedZeroLike(const Tensor& x) { return zeros({}, x.dtype(), x.device()).expand(x.sizes()); }

void restoreGradients(const Module& module) {
  for (const Slot& slot : slotsOf(module)) {
    if (slot.hasReleasedGradient()) rebind(*slot.gradient, zerosLike(slot.value->tensor));
  }
}

void moveBinding(const Module& module, BindingPtr& link, const BindingPtr& binding) {
  if (link == binding) return;
  const std::lock_guard lock(bindingMutex());
  Core& core = coreOf(module);
  leave(core, link);
  link = binding;
  join(core, link);
  write(core, *link);
}

void joinBindings(Core& core) {
  const std::lock_guard lock(bindingMutex());
  for (const Slot& slot : core.slots) {
    join(core, slot.value);
    join(core, slot.gradient);
  }
}

void leaveBindings(Core& core) { dropSlotsFrom(core, 0); }

}  // namespace wick::nn
