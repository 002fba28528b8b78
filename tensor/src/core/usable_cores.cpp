#include "core/usable_cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace wick {
namespace {

using Path = std::filesystem::path;

bool listsCpu(const std::string& controllers) { return ("," + controllers + ",").find(",cpu,") != std::string::npos; }

/// A folder that shows the control group `group`, and those below it.
struct GroupMount {
  bool isVersion2;
  Path group;
  Path folder;
};

/// Where the cpu controller is: the usual places, and those that the kernel lists.
std::vector<GroupMount> groupMounts(const Path& root) {
  std::vector<GroupMount> mounts{
      {true, "/", "/sys/fs/cgroup"}, {false, "/", "/sys/fs/cgroup/cpu"}, {false, "/", "/sys/fs/cgroup/cpu,cpuacct"}};
  std::ifstream list(root / "proc/self/mountinfo");
  for (std::string line; std::getline(list, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type == "cgroup2" || (type == "cgroup" && listsCpu(fields.back())))
      mounts.push_back({type == "cgroup2", fields[3], fields[4]});
  }
  return mounts;
}

/// A group without a quota says -1 in version 1, and "max" in version 2.
double quotaIn(const Path& folder, bool isVersion2) {
  double time = 0;
  double period = 0;
  if (isVersion2) {
    std::ifstream(folder / "cpu.max") >> time >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> time;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? time / period : HUGE_VAL;
}

}  // namespace

double cpuQuota(const Path& root) {
  Path ownGroups[2] = {"/", "/"};  // in versions 1 and 2
  std::ifstream list(root / "proc/self/cgroup");
  for (std::string number, controllers, group;
       std::getline(list, number, ':') && std::getline(list, controllers, ':') && std::getline(list, group);) {
    if (controllers.empty() || listsCpu(controllers)) ownGroups[controllers.empty() ? 1 : 0] = group;
  }
  double least = HUGE_VAL;
  for (const GroupMount& mount : groupMounts(root)) {
    Path folder = root / mount.folder.relative_path();
    least = std::min(least, quotaIn(folder, mount.isVersion2));
    for (const Path& name : ownGroups[mount.isVersion2 ? 1 : 0].lexically_relative(mount.group)) {
      if (name == "..") break;
      folder /= name;
      least = std::min(least, quotaIn(folder, mount.isVersion2));
    }
  }
  return least;
}

int usableCores() {
  cpu_set_t mask;
  const double cores =
      sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : std::thread::hardware_concurrency();
  return static_cast<int>(std::max(1.0, std::min(cores, std::ceil(cpuQuota("/")))));
}

}  // namespace wick
