// Building a model without the memory for its tensors, which a file then provides. Not installed.
#pragma once

#include <wick/tensor/tensor.h>

namespace wick::detail {

/// While it lives, this thread's new CPU tensors are zeros that take no memory until they are written to, and nothing
/// is drawn from the default generator into them.
class PlaceholderScope {
 public:
  /// What they may come to at one time.
  struct Budget {
    uint64_t bytes;
    uint64_t tensors;
    const char* reason;  ///< the end of the Error for an allocation past it
  };

  explicit PlaceholderScope(const Budget& budget);
  PlaceholderScope(const PlaceholderScope&) = delete;
  PlaceholderScope& operator=(const PlaceholderScope&) = delete;
  ~PlaceholderScope();

  /// This thread's innermost, or null.
  static PlaceholderScope* current();

  Storage* allocate(uint64_t bytes);
  void refund(uint64_t bytes);
  /// Whether the latest allocation failed.
  bool exceeded() const { return exceeded_; }

 private:
  PlaceholderScope* outer_;
  Budget budget_;
  uint64_t bytes_ = 0;
  uint64_t tensors_ = 0;
  bool exceeded_ = false;
};

}  // namespace wick::detail
