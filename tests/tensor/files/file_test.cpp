// A save has the effect of writing in place.
#include "support/support.h"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

using namespace test;

namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

/// Root may write anything, so while this lives it opens files as another user.
struct WithoutPrivilege {
  explicit WithoutPrivilege(const TemporaryFolder& folder) {
    fs::permissions(folder / "", fs::perms::all);
    if (geteuid() == 0) setfsuid(kNobody);
  }
  ~WithoutPrivilege() { setfsuid(geteuid()); }
};

struct stat statusOf(const fs::path& path) {
  struct stat status {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return status;
}

void saveLength(int64_t length, const fs::path& path) { saveNpz({{"x", ones({length})}}, path); }
int64_t savedLength(const fs::path& path) { return loadNpz(path).at("x").size(0); }

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a read-only file is not replaced") {
  const TemporaryFolder folder;
  const WithoutPrivilege user(folder);
  saveLength(1, folder / "t");
  fs::permissions(folder / "t", fs::perms::owner_read);
  CHECK_ERROR(saveLength(2, folder / "t"), "Permission denied");
  CHECK(savedLength(folder / "t") == 1);
}

TEST_CASE("a saved file keeps its mode, owner, group and attributes, and its readers the old bytes") {
  const TemporaryFolder folder;
  const fs::path path = folder / "t";
  saveLength(1, path);
  if (geteuid() == 0) REQUIRE(chown(path.c_str(), kNobody, kNobody) == 0);
  REQUIRE(chmod(path.c_str(), 0640) == 0);
  const bool noted = setxattr(path.c_str(), "user.note", "abc", 3, 0) == 0;
  const struct stat before = statusOf(path);
  saveLength(2, path);
  const struct stat after = statusOf(path);
  CHECK(after.st_mode == before.st_mode);
  CHECK(after.st_uid == before.st_uid);
  CHECK(after.st_gid == before.st_gid);
  CHECK(after.st_ino != before.st_ino);
  CHECK((getxattr(path.c_str(), "user.note", nullptr, 0) == 3) == noted);
}

TEST_CASE("another user's writable file stays theirs") {
  const TemporaryFolder folder;
  saveLength(1, folder / "t");
  fs::permissions(folder / "t", fs::perms::all);
  const WithoutPrivilege user(folder);
  saveLength(2, folder / "t");
  CHECK(statusOf(folder / "t").st_uid == geteuid());
  CHECK(savedLength(folder / "t") == 2);
}

TEST_CASE("a save follows links, also to a file that does not exist yet") {
  const TemporaryFolder folder;
  fs::create_directory(folder / "sub");
  fs::create_symlink("sub/second", folder / "first");
  fs::create_symlink("target", folder / "sub/second");
  for (const int64_t length : {1, 2}) {
    saveLength(length, folder / "first");
    CHECK(fs::is_symlink(folder / "first"));
    CHECK(fs::is_symlink(folder / "sub/second"));
    CHECK(savedLength(folder / "sub/target") == length);
  }
  fs::create_symlink("loop", folder / "loop");
  CHECK_ERROR(saveLength(1, folder / "loop"), "symbolic links");
  CHECK_ERROR(saveLength(1, folder / "sub"), "directory");
}

TEST_CASE("each hard link of a saved file has the new bytes, or after a failure the old") {
  const TemporaryFolder folder;
  saveLength(1, folder / "t");
  fs::create_hard_link(folder / "t", folder / "other");
  for (const int64_t length : {300000, 2}) {
    saveLength(length, folder / "t");
    CHECK(savedLength(folder / "other") == length);
  }
  CHECK_ERROR(saveNpz({{"a", ones({9})}, {"b", Tensor()}}, folder / "t"), "undefined");
  CHECK(savedLength(folder / "other") == 2);
  CHECK(std::distance(fs::directory_iterator(folder / ""), {}) == 2);
}

TEST_CASE("a writable file is saved in a folder that is not") {
  const TemporaryFolder folder;
  const WithoutPrivilege user(folder);
  fs::create_directory(folder / "sub");
  saveLength(1, folder / "sub/t");
  fs::permissions(folder / "sub", fs::perms::owner_read | fs::perms::owner_exec);
  saveLength(2, folder / "sub/t");
  CHECK(savedLength(folder / "sub/t") == 2);
  CHECK_ERROR(saveLength(2, folder / "sub/new"), "Permission denied");
  fs::permissions(folder / "sub", fs::perms::owner_all);
}

TEST_CASE("a save goes into a pipe, and into a file that is named by its descriptor") {
  const TemporaryFolder folder;
  saveLength(3, folder / "plain");
  const std::string expected = readFile(folder / "plain");
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  writeFile(folder / "open", "old");
  for (const bool pipe : {true, false}) {
    const int reader = open((folder / (pipe ? "pipe" : "open")).c_str(), O_RDONLY | O_NONBLOCK);
    saveLength(3, pipe ? folder / "pipe" : fs::path("/proc/self/fd") / std::to_string(reader));
    std::string found(1000, '\0');
    found.resize(std::max<ssize_t>(read(reader, found.data(), found.size()), 0));
    close(reader);
    CHECK(found == expected);
  }
  CHECK(fs::is_fifo(folder / "pipe"));
}
