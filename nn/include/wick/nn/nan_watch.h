#pragma once

#include <wick/export.h>

#include <memory>

namespace wick::nn {

class PassObserver;

struct NaNWatchOptions {
  bool infinities = false;  ///< stop at those too. They are often where a NaN comes from, but masks have them by design
};

/// While it lives, the first layer on this thread to give a NaN, in its output or in a gradient, throws an Error with
/// its path. It reads every result, so passes are slower. Destroy it on the thread that made it.
class WICK_EXPORT NaNWatch {
 public:
  explicit NaNWatch(const NaNWatchOptions& options = {});
  ~NaNWatch();

 private:
  std::unique_ptr<PassObserver> observer_;
};

}  // namespace wick::nn
