#pragma once

#include <wick/export.h>

#include <stdexcept>

namespace wick {

/// Every failure in wick. The message names the cause, and whatever threw is still usable.
class WICK_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace wick
