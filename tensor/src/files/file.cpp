#include <wick/detail/file.h>
#include <wick/detail/text.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace wick::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOpenFiles = "/proc/self/fd/";
constexpr int kMostLinks = 40;
/// Linux's limit on an extended attribute, and on the list of their names.
constexpr size_t kLongestAttribute = 65536;

[[noreturn]] void failWithErrno() { fail(std::generic_category().message(errno)); }

fs::path folderOf(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

bool liesIn(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// Repeats `move(done)`, a read or a write, until it has moved `bytes` or meets the end. Returns how many it moved.
template <class Move>
uint64_t moveAll(uint64_t bytes, const Move& move) {
  uint64_t done = 0;
  while (done < bytes) {
    const ssize_t count = move(done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) failWithErrno();
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

void readAt(int file, uint64_t offset, void* to, uint64_t bytes) {
  const uint64_t found = moveAll(bytes, [&](uint64_t done) {
    return pread(file, static_cast<char*>(to) + done, bytes - done, static_cast<off_t>(offset + done));
  });
  require(found == bytes, "it is truncated: it ends at byte ", offset + found);
}

/// The first temporary name that `take(name)`, a system call, does not find to exist. Empty if it fails otherwise.
template <class Take>
fs::path freeNameIn(const fs::path& folder, const Take& take) {
  for (int serial = 0;; ++serial) {
    fs::path name = folder / message(".wick-", getpid(), "-", serial, ".tmp");
    if (take(name.c_str())) return name;
    if (errno != EEXIST) return {};
  }
}

/// The target need not exist. A link in /proc, such as /dev/stdout leads to, means an open file and is not followed.
fs::path followLinks(fs::path path) {
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    if (liesIn(fs::canonical(folderOf(path), error), "/proc")) break;
    path = folderOf(path) / fs::read_symlink(path, error);
  }
  return path;
}

/// Gives `to` the owner, group, mode and extended attributes (among them the access list) of `from`, if it may.
bool copyAttributes(int from, const struct stat& status, int to) {
  struct stat own {};
  if (fstat(to, &own) != 0) return false;
  const bool sameOwner = own.st_uid == status.st_uid && own.st_gid == status.st_gid;
  if (!sameOwner && fchown(to, status.st_uid, status.st_gid) != 0) return false;
  fremovexattr(to, "system.posix_acl_access");  // what it inherited from the folder
  std::string names(kLongestAttribute, '\0');
  std::string value(kLongestAttribute, '\0');
  names.resize(std::max<ssize_t>(flistxattr(from, names.data(), names.size()), 0));
  for (size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const ssize_t bytes = fgetxattr(from, &names[at], value.data(), value.size());
    if (bytes < 0 || fsetxattr(to, &names[at], value.data(), bytes, 0) != 0) return false;
  }
  return own.st_mode == status.st_mode || fchmod(to, status.st_mode & 07777) == 0;
}

}  // namespace

bool Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
  return number >= 0;
}

InputFile::InputFile(const fs::path& path) {
  struct stat status {};
  if (!descriptor_.reset(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))) failWithErrno();
  if (fstat(descriptor_, &status) != 0) failWithErrno();
  require(S_ISREG(status.st_mode), S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file");
  size_ = status.st_size;
}

void InputFile::read(uint64_t offset, void* to, uint64_t bytes) const { readAt(descriptor_, offset, to, bytes); }

std::string InputFile::read(uint64_t offset, uint64_t bytes) const {
  require(offset <= size_ && bytes <= size_ - offset, "it is truncated: it should have ", bytes, " bytes at offset ",
          offset, ", but it ends at ", size_);
  std::string text(bytes, '\0');
  read(offset, text.data(), bytes);
  return text;
}

ByteSource InputFile::from(uint64_t offset) const {
  return [this, offset](void* to, uint64_t bytes) mutable {
    read(offset, to, bytes);
    offset += bytes;
  };
}

OutputFile::OutputFile(const fs::path& path) : path_(followLinks(path)) {
  // Opening the old file leaves it to the system to say whether it may be written.
  if (!existing_.reset(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY))) {
    if (errno != ENOENT || !openDraft(folderOf(path_), 0666)) failWithErrno();
    return;
  }
  struct stat status {};
  const bool regular = lstat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  const bool beside = regular && openDraft(folderOf(path_), 0600);
  renames_ = beside && status.st_nlink == 1 && copyAttributes(existing_, status, draft_);
  std::error_code ignored;
  if (!beside && !openDraft(fs::temp_directory_path(ignored), 0600)) {
    fail("a temporary file can be made neither beside it nor in TMPDIR");
  }
}

OutputFile::~OutputFile() {
  if (!draftName_.empty()) unlink(draftName_.c_str());
}

bool OutputFile::openDraft(const fs::path& folder, int mode) {
  // A file without a name leaves nothing behind if the process is killed. It gets one later, by way of /proc.
  if (access(kOpenFiles, F_OK) == 0 && draft_.reset(open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode))) {
    return true;
  }
  draftName_ = freeNameIn(
      folder, [&](const char* name) { return draft_.reset(open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)); });
  return !draftName_.empty();
}

void OutputFile::writeAt(uint64_t offset, const void* from, uint64_t bytes) {
  const uint64_t written = moveAll(bytes, [&](uint64_t done) {
    return pwrite(draft_, static_cast<const char*>(from) + done, bytes - done, static_cast<off_t>(offset + done));
  });
  require(written == bytes, "it takes no more bytes");
  size_ = std::max(size_, offset + bytes);
}

void OutputFile::commit() {
  if (renames_ && renameDraft()) return;
  // A file that is mounted on its own, as in a container, can be written but not replaced.
  if (existing_ < 0) failWithErrno();
  copyDraft();
}

bool OutputFile::renameDraft() {
  if (fsync(draft_) != 0) failWithErrno();
  if (draftName_.empty()) {
    const std::string self = message(kOpenFiles, int{draft_});
    draftName_ = freeNameIn(folderOf(path_), [&](const char* name) {
      return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (draftName_.empty() || rename(draftName_.c_str(), path_.c_str()) != 0) return false;
  draftName_.clear();
  // The new name is durable once its folder is synced. Not every file system can do that.
  Descriptor folder;
  if (folder.reset(open(folderOf(path_).c_str(), O_RDONLY | O_CLOEXEC))) fsync(folder);
  return true;
}

void OutputFile::copyDraft() {
  struct stat status {};
  const bool regular = fstat(existing_, &status) == 0 && S_ISREG(status.st_mode);
  const auto size = static_cast<off_t>(size_);
  // With the room taken first, a full disk leaves the old bytes as they are.
  if (regular && fallocate(existing_, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT)) {
    failWithErrno();
  }
  std::vector<char> chunk(size_t{1} << 20);
  for (uint64_t at = 0; at < size_; at += chunk.size()) {
    const uint64_t bytes = std::min<uint64_t>(chunk.size(), size_ - at);
    readAt(draft_, at, chunk.data(), bytes);
    const uint64_t written =
        moveAll(bytes, [&](uint64_t done) { return ::write(existing_, &chunk[done], bytes - done); });
    require(written == bytes, "it takes no more bytes");
  }
  if (regular && (ftruncate(existing_, size) != 0 || fsync(existing_) != 0)) failWithErrno();
}

fs::path fileBeside(const fs::path& referrer, std::string_view name) {
  const fs::path relative = fs::path(name).lexically_normal();
  require(!name.empty() && name.find('\0') == name.npos, excerpt(name), " is not the name of a file");
  require(relative.is_relative() && *relative.begin() != "..", "the path ", excerpt(name), " leaves the folder");
  std::error_code error;
  fs::path path = fs::canonical(folderOf(referrer) / relative, error);
  require(!error, excerpt(name), ": ", error.message());
  require(liesIn(path, fs::canonical(folderOf(referrer), error)) ||
              liesIn(path, fs::canonical(referrer, error).parent_path()),
          "the path ", excerpt(name), " leaves the folder by a link");
  return path;
}

}  // namespace wick::detail
