#pragma once

#include <wick/detail/loading.h>

namespace wick::nn {

/// A model that is still in its file.
struct StoredModel {
  std::string description;
  wick::detail::StoredTensors state;
  std::map<std::string, std::string> ties;  ///< from a path to the one whose tensor it shares
  bool reshapes = false;                    ///< a tensor fits if it has as many elements as the module's
};

}  // namespace wick::nn
