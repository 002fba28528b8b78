#pragma once

#include "module/core.h"
#include "module/observer.h"

namespace wick::nn {

/// One pass in progress on this thread. The chain of callers is the path from the root.
class Call {
 public:
  enum class Kind { Forward, Predict, Backward };

  Call(Module& module, Kind kind);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { innermost_ = caller; }

  static Call* innermost() { return innermost_; }
  /// Null unless the innermost is this module's. Someone may call `updateOutput` directly.
  static Call* of(const Module& module) {
    return innermost_ != nullptr && &innermost_->module == &module ? innermost_ : nullptr;
  }

  /// Runs `body` in the module's turn and in view of the observers, and puts the module's path before an Error.
  template <class Body>
  Value observe(const Value& given, const Body& body) const {
    std::unique_lock turn(coreOf(module).turn.mutex, std::defer_lock);
    if (caller == nullptr) turn.lock();
    try {
      PassObserver* const observers = PassObserver::first();
      const auto direction =
          kind == Kind::Backward ? PassObserver::Direction::Backward : PassObserver::Direction::Forward;
      for (PassObserver* observer = observers; observer != nullptr; observer = observer->next())
        observer->begin(module, direction);
      Value result = body();
      for (PassObserver* observer = observers; observer != nullptr; observer = observer->next())
        observer->end(module, direction, given, result);
      return result;
    } catch (const Error& error) {
      rethrowWithPath(error);
    }
  }

  Module& module;
  Call* const caller;
  const Module* root;  ///< the whole network
  const Kind kind;
  const uint64_t number;  ///< of the outermost call, and unlike any other
  Run run;                ///< the one that it is part of, or goes back through
  bool wantsGradInput = true;
  bool takesBFloat16 = false;    ///< its children may hand it BFloat16
  bool mayGiveBFloat16 = false;  ///< it is a plain `forward`
  SideInputsPtr side;            ///< at first those of its input, and at the end those of its output

 private:
  [[noreturn]] void rethrowWithPath(const Error& error) const;
  std::string path(const std::string& name) const;

  static inline thread_local Call* innermost_ = nullptr;
};

}  // namespace wick::nn
