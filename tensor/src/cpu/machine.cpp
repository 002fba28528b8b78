#include "cpu/blas.h"

#include <wick/detail/message.h>
#include <wick/tensor/machine.h>

#include <cblas.h>
#include <hwy/targets.h>

#ifdef HWY_NEON_WITHOUT_AES
static_assert((HWY_DISABLED_TARGETS & HWY_NEON_WITHOUT_AES) == 0, "without its baseline, Highway has no NEON at all");
#endif

namespace wick {
namespace {

std::string chosenVectors() {
  const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  if ((targets & HWY_AVX3) != 0) return "AVX-512";
  if ((targets & HWY_AVX2) != 0) return "AVX2";
  return (targets & WICK_NEON_TARGETS) != 0 ? "NEON" : "portable";
}

std::string blasWarning(const MachineInfo& info) {
  if (!blasHasNarrowerVectors()) return "";
  return message("OpenBLAS's ", info.blasKernel, " kernel does not use this processor's ", info.vectors,
                 ", so decompositions are slower than they could be. ",
                 info.blas.find("DYNAMIC_ARCH") != std::string::npos
                     ? message("Set OPENBLAS_CORETYPE=", info.vectors == "AVX-512" ? "SkylakeX" : "Haswell", ".")
                     : "Use an OpenBLAS that was built for this processor.");
}

}  // namespace

MachineInfo machineInfo() {
  MachineInfo info{chosenVectors(), openblas_get_config(), openblas_get_corename(), ""};
  info.warning = blasWarning(info);
  return info;
}

}  // namespace wick
