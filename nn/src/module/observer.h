#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// Hears of every pass that the thread which made it runs, for as long as it lives.
class WICK_EXPORT PassObserver {
 public:
  enum class Direction { Forward, Backward };

  PassObserver();
  PassObserver(const PassObserver&) = delete;
  PassObserver& operator=(const PassObserver&) = delete;
  virtual ~PassObserver();

  virtual void begin(Module& /*module*/, Direction /*direction*/) {}
  /// `given` is the input or the gradOutput. An Error from here gets the module's path. A pass that failed has no end.
  virtual void end(Module& module, Direction direction, const Value& given, const Value& result) = 0;

  /// Whether containers must run each child's pass by itself. An observer that says no may miss those that they fuse.
  virtual bool wantsEveryLayer() const { return true; }

  /// Whether any of this thread's observers does.
  static bool anyWantsEveryLayer();
  /// This thread's observers are a list, the youngest first.
  static PassObserver* first();
  PassObserver* next() const { return next_; }

 private:
  PassObserver* next_;
};

}  // namespace wick::nn
