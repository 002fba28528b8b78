// The state behind a Module.
//
// A layer holds its parameters as plain Tensor members. Each member is bound to a Cell, which tied layers have in
// common. When a cell gets another tensor, it writes that to the member of every layer that is bound to it.
#pragma once

#include <wick/detail/message.h>
#include <wick/nn/module.h>

#include <mutex>
#include <optional>

namespace wick::nn {

struct Cell {
  Tensor tensor;
  std::vector<detail::Core*> owners;
};
using CellPtr = std::shared_ptr<Cell>;

/// A declared parameter, or a buffer, which has no gradient.
struct Slot {
  std::string name;
  CellPtr value;
  CellPtr gradient;

  bool isParameter() const { return gradient != nullptr && value->tensor.defined(); }
};

/// Held by an outermost pass, and while the module is copied, so that threads which share a module take turns.
struct Turn {
  Turn& operator=(const Turn& /*other*/) { return *this; }  // NOLINT: a lock has no value to copy
  Turn() = default;
  Turn(const Turn&) = delete;
  ~Turn() = default;

  std::recursive_mutex mutex;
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
  bool standIns = false;  ///< some parameters' members hold other tensors for one pass, which the cells must not adopt

  Value input;  ///< of the latest forward; holding it keeps its address from being reused
  Value output;
  Value gradInput;
  bool hasForward = false;
  bool gradInputReleased = false;
  bool outputReleased = false;
  bool rectifies = false;  ///< for this pass its container has asked it to apply a ReLU too; see layers/fusion.h

  uint64_t lastEdit = 0;     ///< when children were last added or replaced, on a clock that all modules share
  uint64_t checkedEdit = 0;  ///< `lastEditIn` the tree when it was found to hold no module twice
  std::optional<bool> builtIn;
};
using detail::Core;

/// Guards cells' owners, and is held while they are rebound. Take a module's turn first.
WICK_EXPORT std::recursive_mutex& cellMutex();

struct ModuleAccess {
  static const std::shared_ptr<Core>& corePointer(const Module& module) {
    require(module.core_ != nullptr, "this module was moved into a container or another module. Use that one.");
    return module.core_;
  }
  /// `declare` is not const, but only naming the members changes nothing.
  static void declare(const Module& module, Fields& fields) { const_cast<Module&>(module).visitFields(fields); }
  static ModulePtr plainCopy(const Module& module) { return ModulePtr(module.plainCopy()); }
};

inline Core& coreOf(const Module& module) { return *ModuleAccess::corePointer(module); }

/// Whether this thread is inside a `predict`.
WICK_EXPORT bool isPredicting();

/// Binds the module's own members on first use, and adopts any tensor that was assigned to one since.
WICK_EXPORT std::vector<Slot>& slotsOf(const Module& module);
/// Gives every member that is bound to `cell` this tensor.
WICK_EXPORT void rebind(Cell& cell, const Tensor& tensor);
/// Binds a member to another cell. `binding` is the value or the gradient of one of the module's slots.
WICK_EXPORT void moveBinding(const Module& module, CellPtr& binding, const CellPtr& cell);
WICK_EXPORT void joinCells(Core& core);
WICK_EXPORT void leaveCells(Core& core);

}  // namespace wick::nn
