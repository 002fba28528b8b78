// An IDX file: two zero bytes, the element type, the rank, each size in 4 bytes, and the elements, all big-endian.
#include "files/stored.h"

#include <wick/detail/message.h>
#include <wick/tensor/files.h>

#include <zlib.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <optional>

namespace wick {
namespace {

/// Deflate cannot shrink data by more than this.
constexpr uint64_t kBestCompression = 1032;

/// zlib passes a file that is not gzip through as it is.
class Stream {
 public:
  explicit Stream(const std::filesystem::path& path)
      : fileBytes_(InputFile(path).size()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    require(file_ != nullptr, "it cannot be opened");
  }

  void requireRoomFor(const Shape& sizes, const StoredType& type) {
    const uint64_t mostBytes = gzdirect(file_.get()) != 0 ? fileBytes_ : fileBytes_ * kBestCompression;
    require(static_cast<uint64_t>(sizes.nElement()) <= mostBytes / type.bytes,
            "it is truncated: its header gives the shape ", sizes, ", which is more than the file can hold");
    requireUnpackable(sizes.nElement(), elementSize(type.dtype()), fileBytes_);
  }

  /// Returns how many bytes there were.
  uint64_t read(void* to, uint64_t bytes) {
    uint64_t done = 0;
    for (int count = 1; count > 0 && done < bytes; done += std::max(count, 0)) {
      count = gzread(file_.get(), static_cast<char*>(to) + done, std::min<uint64_t>(bytes - done, INT_MAX));
    }
    int status = Z_OK;
    gzerror(file_.get(), &status);
    require(status != Z_BUF_ERROR, "it is truncated: its gzip stream ends early");
    require(status == Z_OK, "its gzip stream is damaged");
    return done;
  }

 private:
  uint64_t fileBytes_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

std::optional<StoredType> idxTypeOf(uint8_t code) {
  using Kind = StoredType::Kind;
  switch (code) {
    case 0x08: return StoredType{Kind::Unsigned, 1, true};
    case 0x09: return StoredType{Kind::Signed, 1, true};
    case 0x0B: return StoredType{Kind::Signed, 2, true};
    case 0x0C: return StoredType{Kind::Signed, 4, true};
    case 0x0D: return StoredType{Kind::Float, 4, true};
    case 0x0E: return StoredType{Kind::Float, 8, true};
    default: return std::nullopt;
  }
}

Tensor readIdx(Stream stream) {
  std::array<uint8_t, 4> word{};
  const auto readWord = [&] {
    require(stream.read(word.data(), 4) == 4, "it is truncated: it ends within its header");
  };
  readWord();
  const std::optional<StoredType> type = idxTypeOf(word[2]);
  require(word[0] == 0 && word[1] == 0 && type, "it is not an IDX file");
  Shape sizes;
  for (int left = word[3]; left > 0; --left) {
    readWord();
    sizes.push_back(int64_t{word[0]} << 24 | word[1] << 16 | word[2] << 8 | word[3]);
  }

  stream.requireRoomFor(sizes, *type);
  const auto readAll = [&](void* to, uint64_t bytes) {
    const uint64_t found = stream.read(to, bytes);
    require(found == bytes, "it is truncated: the shape ", sizes, " needs ", bytes, " bytes, but there are ", found);
    require(stream.read(word.data(), 1) == 0, "it has more data than its shape ", sizes, " holds");
  };
  return readElements(readAll, *type, sizes);
}

}  // namespace

Tensor loadIdx(const std::filesystem::path& path) {
  return detail::readingFile(path, [&] {
    detail::requireFormat(path, {detail::Format::Idx, detail::Format::Gzip});
    return readIdx(Stream(path));
  });
}

}  // namespace wick
