// Lets the benchmark see how a step is cut up, for more threads than the machine has.
#pragma once

#include <wick/export.h>

namespace wick::detail {

/// Must call `run(context, part)` for each of the parts.
using PartsRunner = void (*)(int parts, void (*run)(const void* context, int part), const void* context);

/// Takes the pool's place for every parallel region that is not inside another. Null brings the pool back.
WICK_EXPORT void replacePool(PartsRunner runner);

}  // namespace wick::detail
