#pragma once

#include <wick/export.h>

#include <string_view>

namespace wick::nn {

/// A module that has names of its own for parameters and buffers inside its children. State dicts use those names.
class WICK_EXPORT SlotNames {
 public:
  /// The name for a path below this module, and the path for a name. Both return anything else as it is.
  virtual std::string_view nameOfSlot(std::string_view path) const = 0;
  virtual std::string_view pathOfSlot(std::string_view name) const = 0;

 protected:
  ~SlotNames() = default;
};

}  // namespace wick::nn
