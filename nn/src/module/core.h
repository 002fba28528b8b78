// The state behind a Module.
//
// A layer holds its parameters as plain Tensor members. Each member has a Binding, which tied layers have in
// common. When a binding gets another tensor, it writes that to the member of every layer that has it.
#pragma once

#include <wick/detail/message.h>
#include <wick/nn/module.h>

#include <mutex>
#include <optional>
#include <set>

namespace wick::nn {

struct Binding;
class Shortcut;  // see outline.h

/// The bindings that `getParameters` laid out in one vector.
struct FlatVector {
  const detail::Core* maker;  ///< null once several modules have handed out parts of it
  std::vector<std::weak_ptr<Binding>> bindings;
};

struct Binding : std::enable_shared_from_this<Binding> {
  Tensor tensor;
  std::multiset<detail::Core*> owners;
  std::shared_ptr<FlatVector> flat;  ///< the one that the tensor is part of
  mutable uint64_t lastUpdate = 0;   ///< of a gradient: see `noteUpdate`
};
using BindingPtr = std::shared_ptr<Binding>;

/// A tensor of zeros like `x` that takes no memory, and cannot be written to.
Tensor expandedZeroLike(const Tensor& x);
inline bool isExpandedZero(const Tensor& gradient) {
  return gradient.dim() > 0 && gradient.strides().back() == 0 && !gradient.isContiguous();
}

/// A declared parameter, or a buffer, which has no gradient.
struct Slot {
  std::string name;
  BindingPtr value;
  BindingPtr gradient;

  /// After `freeze`, the gradient is one zero, expanded.
  bool hasReleasedGradient() const { return isParameter() && isExpandedZero(gradient->tensor); }
  bool isParameter() const { return gradient != nullptr && value->tensor.defined(); }
};

/// Held by an outermost pass, and while the module is copied, so that threads which share a module take turns.
struct Turn {
  Turn& operator=(const Turn& /*other*/) { return *this; }  // NOLINT: a lock has no value to copy
  Turn() = default;
  Turn(const Turn&) = delete;
  ~Turn() = default;

  struct Mutex {
    void lock() { needed ? inner.lock() : void(); }
    void unlock() { needed ? inner.unlock() : void(); }

    std::recursive_mutex inner;
    bool needed = true;  ///< not in a Predictor, whose modules no other thread can reach
  } mutex;
};

template <class T>
using CachedVector = std::vector<T, wick::detail::CachedAllocator<T>>;

struct SideInputs;  // see side_inputs.h
using SideInputsPtr = std::shared_ptr<SideInputs>;

/// How one pass of a layer met side inputs. Without a pointer it met none.
struct WICK_EXPORT SideUse {
  enum class Way {
    Brought,    ///< its caller gave them, and it took them
    Received,   ///< they were added to its input
    LedAround,  ///< its caller gave them, and they were taken out of its input
  };

  /// From the input that the caller gave, the one that the layer gets.
  Value layerInput(const Value& input) const;
  /// From the gradient that the layer gave, the one that the caller gets.
  Value callerGradient(const Value& gradient, uint64_t backwardNumber) const;

  SideInputsPtr inputs;
  Way way = Way::Brought;
};

using KeptSubstitutes = CachedVector<
    std::pair<std::basic_string<char, std::char_traits<char>, wick::detail::CachedAllocator<char>>, Tensor>>;

/// An outermost forward call. The passes of all modules that it reaches belong together.
struct Run {
  uint64_t number = 0;
  const detail::Core* root = nullptr;
};

struct MixedPass;  // see precision.h

/// What a forward pass leaves for its backward pass, apart from the layer's scratch.
struct PassRecord {
  /// Whether there is one to go back through.
  bool isComplete() const { return run.number != 0; }

  Run run;
  Value input;  ///< holding it keeps its address from being reused
  Value output;
  SideUse side;
  KeptSubstitutes substitutes;
  std::shared_ptr<void> trace;       ///< what a traced layer recorded
  std::shared_ptr<MixedPass> mixed;  ///< null unless it met mixed precision
  ClampedRange range;                ///< of the ReLU, if `withReLU`
  bool withReLU = false;             ///< it ran FusesReLU::forwardWithReLU
  bool fusedAway = false;            ///< it is a ReLU or a sum that a neighbour applied
  bool outputReleased = false;
};

struct detail::Core {
  Module* module = nullptr;  ///< follows it through moves, and is null once it is gone
  std::vector<Slot> slots;   ///< in the order of declaration
  Turn turn;
  Generator generator;
  uint64_t copies = 0;  ///< numbers the streams of copies, so that making one does not move this module's own

  bool training = true;
  bool trainable = true;
  bool needsGradInput = true;
  bool keepOutputs = false;
  bool mixedPrecision = false;
  bool givesBFloat16 = false;  ///< an outermost `forward` leaves its result in BFloat16
  bool substituted = false;    ///< some members hold other tensors for one pass, which the bindings must not adopt

  PassRecord pass;      ///< the latest
  SavedPass displaced;  ///< one that a container ran, and still needs, when another caller ran this module
  Value gradInput;
  bool gradInputReleased = false;
  std::weak_ptr<Core> fusedInto;  ///< of a sum that was fused away: the module whose table it would have got

  std::vector<std::pair<std::string, ModulePtr>> adapters;  ///< children by name; see adapter.h

  Shortcut* shortcut = nullptr;  ///< of the Predictor that owns the module

  bool placed = false;          ///< it is, or was, inside another module
  uint64_t lastEdit = 0;        ///< when children were last added or replaced, on a clock that all modules share
  uint64_t loads = 0;           ///< how often a state dict or a checkpoint has been loaded into it
  uint64_t checkedEdit = 0;     ///< `lastEditIn` the tree when it was found to hold no module twice
  std::optional<bool> builtIn;  ///< see `isStock`
};
using detail::Core;

/// Guards bindings' owners, and is held while they are rebound. Take a module's turn first.
WICK_EXPORT std::recursive_mutex& bindingMutex();

struct ModuleAccess {
  static const std::shared_ptr<Core>& corePointer(const Module& module) {
    require(module.core_ != nullptr, "this module was moved into a container or another module. Use that one.");
    return module.core_;
  }
  /// `declare` is not const, but only naming the members changes nothing.
  static void declare(const Module& module, Fields& fields) {
    const_cast<Module&>(module).visitFields(fields);
    if (module.core_ == nullptr) return;
    for (auto& [name, adapter] : module.core_->adapters) fields.child(name, adapter);
  }
  static Value backpropagate(Module& module, const Value& input, const Value& gradOutput, const Pass& pass) {
    return module.backpropagate(input, gradOutput, pass);
  }
  static void expressOnTape(const Module& module, detail::Expression& e) { module.expressOnTape(e); }
  static int64_t outline(Module& module, detail::Outline& o, int64_t input) { return module.outline(o, input); }
  static ModulePtr plainCopy(const Module& module) { return ModulePtr(module.plainCopy()); }
};

inline Core& coreOf(const Module& module) { return *ModuleAccess::corePointer(module); }

/// Whether its class is exactly one of wick's. A user's subclass may compute anything, so it inherits no shortcut.
bool isStock(const Module& module);

/// Whether this thread is inside a `predict`.
WICK_EXPORT bool isPredicting();

/// Binds the module's own members on first use, and adopts any tensor that was assigned to one since.
WICK_EXPORT std::vector<Slot>& slotsOf(const Module& module);
/// Gives every member that is bound to `binding` this tensor.
WICK_EXPORT void rebind(Binding& binding, const Tensor& tensor);
/// Binds a member to another binding. `link` is the value or the gradient of one of the module's slots.
WICK_EXPORT void moveBinding(const Module& module, BindingPtr& link, const BindingPtr& binding);
WICK_EXPORT  /// Makes new gradients in place of those that `freeze` released.
    void
    restoreGradients(const Module& module);
void joinBindings(Core& core);
WICK_EXPORT void leaveBindings(Core& core);

}  // namespace wick::nn
