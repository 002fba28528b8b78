#include <wick/detail/message.h>
#include <wick/tensor/machine.h>

#include <cblas.h>
#include <hwy/targets.h>
#include <strings.h>

#include <algorithm>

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

/// OpenBLAS falls back to an old kernel on a processor that is newer than it is. A name that is not listed here is
/// newer than the list.
std::string blasWarning(const MachineInfo& info) {
  const auto isAmong = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return strcasecmp(name, info.blasKernel.c_str()) == 0; });
  };
  const bool belowAvx2 = isAmong({"Unknown",     "Generic",   "Katmai",       "Coppermine", "Northwood",  "Prescott",
                                  "Banias",      "Atom",      "Core2",        "Penryn",     "Dunnington", "Nehalem",
                                  "Athlon",      "Opteron",   "Opteron_SSE3", "Barcelona",  "Nano",       "Bobcat",
                                  "Sandybridge", "Bulldozer", "Piledriver",   "Steamroller"});
  const bool hasAvx512 = info.vectors == "AVX-512";
  if (!(hasAvx512 ? belowAvx2 || isAmong({"Haswell", "Zen", "Excavator"}) : info.vectors == "AVX2" && belowAvx2))
    return "";
  return message("OpenBLAS's ", info.blasKernel, " kernel does not use this processor's ", info.vectors,
                 ", so matrix products are slower than they could be. ",
                 info.blas.find("DYNAMIC_ARCH") != std::string::npos
                     ? message("Set OPENBLAS_CORETYPE=", hasAvx512 ? "SkylakeX" : "Haswell", ".")
                     : "Use an OpenBLAS that was built for this processor.");
}

}  // namespace

MachineInfo machineInfo() {
  MachineInfo info{chosenVectors(), openblas_get_config(), openblas_get_corename(), ""};
  info.warning = blasWarning(info);
  return info;
}

}  // namespace wick
