// ZIP archives, as far as NumPy and PyTorch use them: stored or deflated entries, and the 64-bit extension.
#pragma once

#include <wick/detail/file.h>

#include <memory>

namespace wick {

struct ZipEntry {
  std::string name;
  bool deflated = false;
  uint32_t checksum = 0;
  uint64_t packedBytes = 0;
  uint64_t bytes = 0;
  uint64_t offset = 0;  ///< of its local header
};

/// The entries. Together they are no larger than the file may unpack to.
std::vector<ZipEntry> listZip(const InputFile& file);
/// Lets `consume` read from the start of the entry, and then reads the rest and returns the checksum of it all.
uint32_t readZipEntry(const InputFile& file, const ZipEntry& entry,
                      const std::function<void(const ByteSource&)>& consume);

class ZipWriter {
 public:
  using Producer = std::function<void(const ByteSink&)>;

  explicit ZipWriter(const std::filesystem::path& path);
  ~ZipWriter();

  /// `produce` gives `bytes`, and may be called twice. An entry is stored as it is if it would shrink so much that
  /// `listZip` refused the archive.
  void add(const std::string& name, uint64_t bytes, bool compressed, const Producer& produce);
  void commit();

 private:
  class Archive;

  OutputFile file_;
  std::unique_ptr<Archive> archive_;
  uint64_t unpacked_ = 0;
};

}  // namespace wick
