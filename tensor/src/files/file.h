#pragma once

#include "files/stored.h"

#include <wick/detail/loading.h>

#include <filesystem>

namespace wick {

// Errors say what went wrong; the caller adds which file it was.

/// A regular file, open for reading.
class WICK_EXPORT InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  uint64_t size() const { return size_; }
  void read(uint64_t offset, void* to, uint64_t bytes) const;
  /// Checks that the file has these bytes before it makes room for them.
  std::string read(uint64_t offset, uint64_t bytes) const;
  /// Reads on from `offset`.
  ByteSource from(uint64_t offset) const;

 private:
  int descriptor_;
  uint64_t size_ = 0;
};

/// Writes beside its path, and takes that path only once it is whole and on the disk.
class WICK_EXPORT OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without a `commit`, removes what was written.
  ~OutputFile();

  void write(const void* from, uint64_t bytes);
  void overwrite(uint64_t offset, const void* from, uint64_t bytes) const;
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace wick
