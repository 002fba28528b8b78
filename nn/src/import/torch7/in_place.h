// Torch7's in-place modules overwrite their input, and wick's never do. That shows where another module reads the same
// tensor afterwards, as the shortcut beside an in-place ReLU does.
#pragma once

#include <wick/detail/json.h>

namespace wick::nn::torch7 {

// Notes in the description of a module while it is imported. They are no options.
constexpr const char* kOverwrites = "#overwrites";  ///< it writes its output into its (first) input
constexpr const char* kCopies = "#copies";          ///< an Identity whose output has memory of its own
constexpr const char* kStatePrefix = "#prefix";     ///< it has tensors, whose paths start so

/// Makes a Graph of each container in which an overwritten tensor is read, so that the reader gets the new values.
/// Throws if a Graph cannot say that.
void wireInPlace(wick::detail::Json& description);

}  // namespace wick::nn::torch7
