// Reading and writing the bytes of a file. Not installed. Errors say what went wrong; the caller adds which file it
// was.
#pragma once

#include <wick/detail/loading.h>

#include <filesystem>
#include <functional>

namespace wick::detail {

/// Fills `to` with the next `bytes` of a file, or throws.
using ByteSource = std::function<void(void* to, uint64_t bytes)>;
using ByteSink = std::function<void(const void* from, uint64_t bytes)>;

/// Owns a file descriptor, or -1.
class WICK_EXPORT Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(-1); }

  /// Returns whether `number` is a descriptor, and not a failure.
  bool reset(int number);
  operator int() const { return number_; }

 private:
  int number_ = -1;
};

/// A regular file, open for reading.
class WICK_EXPORT InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  uint64_t size() const { return size_; }
  void read(uint64_t offset, void* to, uint64_t bytes) const;
  /// Checks that the file has these bytes before it makes room for them.
  std::string read(uint64_t offset, uint64_t bytes) const;
  /// Reads on from `offset`.
  ByteSource from(uint64_t offset) const;

 private:
  Descriptor descriptor_;
  uint64_t size_ = 0;
};

/// Has the effect of writing in place, but only once all is written. The bytes go to a draft, which `commit` renames
/// to the path. Where a new file could not pass for the old one, `commit` copies the draft into the old one instead.
class WICK_EXPORT OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  /// Without a `commit`, removes what was written.
  ~OutputFile();

  void write(const void* from, uint64_t bytes) { writeAt(size_, from, bytes); }
  void writeAt(uint64_t offset, const void* from, uint64_t bytes);
  void commit();

 private:
  bool openDraft(const std::filesystem::path& folder, int mode);
  bool renameDraft();
  void copyDraft();

  std::filesystem::path path_;       ///< with its links followed
  std::filesystem::path draftName_;  ///< empty while the draft has none
  Descriptor existing_;
  Descriptor draft_;
  bool renames_ = true;
  uint64_t size_ = 0;
};

/// The file that `referrer`, an index or a model, calls `name`. Throws if that leaves the referrer's folder. Where the
/// referrer is a link, as in Hugging Face's cache, a link may also lead to the folder of its target.
WICK_EXPORT std::filesystem::path fileBeside(const std::filesystem::path& referrer, std::string_view name);

}  // namespace wick::detail

namespace wick {
using detail::ByteSink;
using detail::ByteSource;
using detail::InputFile;
using detail::OutputFile;
}  // namespace wick
