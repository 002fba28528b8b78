#include "core/usable_cores.h"

#include "support/support.h"

using namespace test;

namespace {

using Files = std::vector<std::pair<std::string, std::string>>;

double quotaAmong(const Files& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    writeFile(root / name, text);
  }
  return cpuQuota(root / "");
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a version 1 quota counts on the process's own group and on its parents") {
  const auto quotaWith = [](const char* own, const char* parent) {
    const std::string folder = "sys/fs/cgroup/cpu,cpuacct/";
    return quotaAmong({{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/jobs/job:7\n3:memory:/other\n0::/\n"},
                       {folder + "other/cpu.cfs_quota_us", "1000\n"},
                       {folder + "other/cpu.cfs_period_us", "100000\n"},
                       {folder + "jobs/cpu.cfs_quota_us", parent},
                       {folder + "jobs/cpu.cfs_period_us", "100000\n"},
                       {folder + "jobs/job:7/cpu.cfs_quota_us", own},
                       {folder + "jobs/job:7/cpu.cfs_period_us", "50000\n"}});
  };
  CHECK(quotaWith("150000\n", "-1\n") == 3);
  CHECK(quotaWith("150000\n", "250000\n") == 2.5);
  CHECK(quotaWith("-1\n", "-1\n") == kInfinity);
}

TEST_CASE("a version 2 quota counts on any group up to the root") {
  CHECK(quotaAmong({{"proc/self/cgroup", "0::/a/b\n"},
                    {"sys/fs/cgroup/cpu.max", "800000 100000\n"},
                    {"sys/fs/cgroup/a/cpu.max", "200000 100000\n"},
                    {"sys/fs/cgroup/a/b/cpu.max", "max 100000\n"}}) == 2);
  CHECK(quotaAmong({{"sys/fs/cgroup/cpu.max", "50000 100000\n"}}) == 0.5);
  CHECK(quotaAmong({}) == kInfinity);
}

TEST_CASE("a container's groups are found where they are mounted") {
  CHECK(quotaAmong(
            {{"proc/self/cgroup", "2:cpuacct,cpu:/docker/abc/inner\n"},
             {"proc/self/mountinfo", "30 25 0:26 /docker/abc /groups rw shared:9 - cgroup cgroup rw,cpuacct,cpu\n"},
             {"groups/inner/cpu.cfs_quota_us", "400000\n"},
             {"groups/inner/cpu.cfs_period_us", "100000\n"}}) == 4);
}
