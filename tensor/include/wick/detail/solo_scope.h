#pragma once

#include <wick/export.h>

namespace wick::detail {

/// While one is open, this thread's operations wait for no other thread: `numThreads()` is 1, and products do without
/// OpenBLAS, which takes locks.
class WICK_EXPORT SoloScope {
 public:
  /// With false it changes nothing.
  explicit SoloScope(bool solo = true);
  SoloScope(const SoloScope&) = delete;
  SoloScope& operator=(const SoloScope&) = delete;
  ~SoloScope();

  static bool isOpen();

 private:
  bool outer_;
};

}  // namespace wick::detail
