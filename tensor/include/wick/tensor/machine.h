#pragma once

#include <wick/export.h>

#include <string>

namespace wick {

/// What the CPU's kernels run on.
struct MachineInfo {
  std::string vectors;     ///< the instructions that wick chose: "AVX-512", "AVX2", "NEON" or "portable"
  std::string blas;        ///< its name, version and build
  std::string blasKernel;  ///< the processor that it takes this one for
  std::string warning;     ///< empty, unless that kernel is below what the processor can do; then it says what to do
};

/// What this process found.
WICK_EXPORT MachineInfo machineInfo();

}  // namespace wick
