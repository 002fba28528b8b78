#pragma once

namespace wick {

/// The cores in this process's affinity mask, or fewer if its container has a smaller CPU quota.
int usableCores();

}  // namespace wick
