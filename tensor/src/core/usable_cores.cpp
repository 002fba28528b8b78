#include "core/usable_cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

namespace wick {
namespace {

/// The smallest quota, in cores, of this process's control group and those above it.
double quota() {
  double least = HUGE_VAL;
  double time = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> time && time > 0 &&
      std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period) {
    least = time / period;
  }
  std::string group;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) group = line.substr(3);
  }
  while (true) {
    // A group without a quota says "max", which fails to read as a number.
    if (std::ifstream("/sys/fs/cgroup" + group + "/cpu.max") >> time >> period) least = std::min(least, time / period);
    const size_t slash = group.rfind('/');
    if (slash == std::string::npos) return least;
    group.resize(slash);
  }
}

}  // namespace

int usableCores() {
  cpu_set_t mask;
  const double cores =
      sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : std::thread::hardware_concurrency();
  return static_cast<int>(std::max(1.0, std::min(cores, std::ceil(quota()))));
}

}  // namespace wick
