#pragma once

#include <wick/export.h>

#include <filesystem>

namespace wick {

/// The smallest CPU quota, in cores, of this process's control group and those above it, or infinity. `root` holds
/// proc/ and sys/.
WICK_EXPORT double cpuQuota(const std::filesystem::path& root);

/// The cores in this process's affinity mask, or fewer if its container has a smaller CPU quota.
int usableCores();

}  // namespace wick
