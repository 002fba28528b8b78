// minizip writes archives and reads their directories. Version 1.1, which Debian 12 has, ignores an entry's 64-bit
// sizes and offset, and so cannot open a large entry. Entries are therefore read with zlib, straight into their tensor.
#include "files/zip.h"

#include "files/stored.h"

#include <wick/detail/text.h>

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <cstring>
#include <utility>

namespace wick {
namespace {

constexpr uint64_t kLocalHeaderBytes = 30;
/// Where an entry of the directory gives the offset of its local header.
constexpr uint64_t kOffsetField = 42;
/// In a 32-bit field: the value is in the 64-bit extension.
constexpr uint64_t kSeeExtension = UINT32_MAX;
constexpr uint64_t kZipChunk = uint64_t{1} << 16;

/// What minizip takes for a file. An exception cannot pass through minizip, so it waits for `check`.
struct ZipStream {
  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](void* self, const void*, int) { return self; };
    table.zclose_file = [](void*, void*) { return 0; };
    table.zerror_file = [](void*, void*) { return 1; };  // asked only after a read has failed
    table.ztell64_file = [](void* self, void*) -> ZPOS64_T { return static_cast<ZipStream*>(self)->position; };
    table.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
      ZipStream& s = *static_cast<ZipStream*>(self);
      s.position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? s.position
                             : origin == ZLIB_FILEFUNC_SEEK_END ? s.size
                                                                : 0);
      return 0L;
    };
    table.zread_file = [](void* self, void*, void* to, uLong bytes) {
      // minizip goes on after a read past the end, thousands of times, so that must not cost an exception.
      ZipStream& stream = *static_cast<ZipStream*>(self);
      return stream.has(bytes) ? stream.move(bytes, [&](ZipStream& s) { s.read(to, bytes); }) : 0;
    };
    table.zwrite_file = [](void* self, void*, const void* from, uLong bytes) {
      return static_cast<ZipStream*>(self)->move(bytes, [&](ZipStream& s) {
        if (s.output != nullptr) s.output->writeAt(s.position, from, bytes);
        s.size = std::max<uint64_t>(s.size, s.position + bytes);
      });
    };
    return table;
  }

  template <class Move>
  uLong move(uLong bytes, const Move& action) try {
    action(*this);
    position += bytes;
    return bytes;
  } catch (...) {
    error = std::current_exception();
    return 0;
  }

  bool has(uint64_t bytes) const { return position <= size && bytes <= size - position; }

  /// minizip asks for one byte at a time.
  void read(void* to, uint64_t bytes) {
    require(has(bytes), "its ZIP directory is damaged");
    if (position < bufferStart || position + bytes > bufferStart + buffer.size()) {
      buffer = input->read(position, std::min(std::max(bytes, kZipChunk), size - position));
      bufferStart = position;
    }
    std::memcpy(to, buffer.data() + (position - bufferStart), bytes);
  }

  void check(bool sound, const char* problem) const {
    if (error) std::rethrow_exception(error);
    require(sound, problem);
  }

  const InputFile* input = nullptr;
  OutputFile* output = nullptr;  ///< without one, what is written is only counted
  uint64_t size = 0;
  uint64_t position = 0;
  std::string buffer = {};
  uint64_t bufferStart = 0;
  std::exception_ptr error = {};
};

uint64_t zipField(std::string_view record, uint64_t at, uint64_t bytes) {
  require(at + bytes <= record.size(), "its ZIP directory is damaged");
  uint64_t value = 0;
  std::memcpy(&value, record.data() + at, bytes);
  return value;
}

/// The extension has those of the two sizes and the offset that did not fit, in this order.
void applyZipExtension(std::string_view extras, ZipEntry& entry) {
  for (uint64_t at = 0; at + 4 <= extras.size(); at += 4 + zipField(extras, at + 2, 2)) {
    if (zipField(extras, at, 2) != 1) continue;
    const std::string_view values = extras.substr(at + 4, zipField(extras, at + 2, 2));
    const bool wide = entry.bytes >= kSeeExtension;
    if (entry.bytes == kSeeExtension) entry.bytes = zipField(values, 0, 8);
    if (entry.packedBytes == kSeeExtension) entry.packedBytes = zipField(values, wide ? 8 : 0, 8);
    if (entry.offset == kSeeExtension)
      entry.offset = zipField(values, std::max<size_t>(values.size() / 8, 1) * 8 - 8, 8);
  }
}

ZipEntry currentZipEntry(unzFile archive, ZipStream& stream) {
  unz_file_info64 info{};
  stream.check(unzGetCurrentFileInfo64(archive, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK,
               "its ZIP directory is damaged");
  ZipEntry entry{.name = std::string(info.size_filename, '\0'),
                 .deflated = info.compression_method == Z_DEFLATED,
                 .checksum = static_cast<uint32_t>(info.crc),
                 .packedBytes = info.compressed_size,
                 .bytes = info.uncompressed_size};
  std::string extras(info.size_file_extra, '\0');
  stream.check(unzGetCurrentFileInfo64(archive, nullptr, entry.name.data(), entry.name.size(), extras.data(),
                                       extras.size(), nullptr, 0) == UNZ_OK,
               "its ZIP directory is damaged");
  stream.position = unzGetOffset64(archive) + kOffsetField;
  stream.read(&entry.offset, 4);
  applyZipExtension(extras, entry);
  if ((info.flag & 1) != 0) fail(detail::excerpt(entry.name), " is encrypted");
  if (!entry.deflated && info.compression_method != 0) {
    fail(detail::excerpt(entry.name), " is compressed by method ", info.compression_method,
         ", and wick reads only deflate");
  }
  return entry;
}

}  // namespace

std::vector<ZipEntry> listZip(const InputFile& file) {
  constexpr uint64_t kEmptyArchiveBytes = 22;  // minizip 1.1 takes that one for damaged
  if (file.size() >= kEmptyArchiveBytes && file.read(0, 4) == "PK\5\6") return {};
  ZipStream stream{.input = &file, .size = file.size()};
  zlib_filefunc64_def functions = stream.functions();
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen2_64("", &functions), unzClose);
  require(archive != nullptr, "it is truncated or damaged: its ZIP directory is missing");
  unz_global_info64 whole{};
  unzGetGlobalInfo64(archive.get(), &whole);

  std::vector<ZipEntry> entries;
  uint64_t packed = 0;
  uint64_t unpacked = 0;
  for (int status = unzGoToFirstFile(archive.get()); status == UNZ_OK; status = unzGoToNextFile(archive.get())) {
    const ZipEntry& entry = entries.emplace_back(currentZipEntry(archive.get(), stream));
    if (entry.packedBytes > file.size() - packed || (!entry.deflated && entry.bytes != entry.packedBytes)) {
      fail(detail::excerpt(entry.name), " claims more bytes than the file holds");
    }
    packed += entry.packedBytes;
    unpacked += std::min<uint64_t>(entry.bytes, INT64_MAX);
    requireUnpackable(unpacked, 1, file.size());
  }
  // A count of 65,535 also stands for more. Then the entries go on until something else comes.
  require(entries.size() >= whole.number_entry, "its ZIP directory is damaged");
  return entries;
}

uint32_t readZipEntry(const InputFile& file, const ZipEntry& entry,
                      const std::function<void(const ByteSource&)>& consume) {
  const std::string header = file.read(entry.offset, kLocalHeaderBytes);
  require(header.starts_with("PK\3\4"), "its ZIP header is damaged");
  uint64_t next = entry.offset + kLocalHeaderBytes + zipField(header, 26, 2) + zipField(header, 28, 2);
  const uint64_t end = next + entry.packedBytes;

  z_stream stream{};
  require(inflateInit2(&stream, -MAX_WBITS) == Z_OK, "out of memory");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string chunk;
  const auto unpack = [&](void* to, uint64_t bytes) {
    stream.next_out = static_cast<Bytef*>(to);
    while (bytes > 0) {
      if (stream.avail_in == 0) {
        chunk = file.read(next, std::min(kZipChunk, end - next));
        next += chunk.size();
        stream.next_in = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_in = chunk.size();
      }
      const uint64_t room = stream.avail_out = std::min<uint64_t>(bytes, UINT32_MAX);
      const int status = inflate(&stream, Z_NO_FLUSH);
      bytes -= room - stream.avail_out;
      require(status == Z_OK || (status == Z_STREAM_END && bytes == 0), "its compressed data is damaged");
    }
  };

  uint64_t left = entry.bytes;
  uLong checksum = 0;
  const ByteSource read = [&](void* to, uint64_t bytes) {
    require(bytes <= left, "it is truncated: it has only ", entry.bytes, " bytes");
    if (bytes == 0) return;  // a null pointer would start the checksum again
    left -= bytes;
    if (entry.deflated) {
      unpack(to, bytes);
    } else {
      file.read(std::exchange(next, next + bytes), to, bytes);
    }
    checksum = crc32_z(checksum, static_cast<const Bytef*>(to), bytes);
  };
  consume(read);
  skipBytes(read, left);
  return static_cast<uint32_t>(checksum);
}

class ZipWriter::Archive {
 public:
  explicit Archive(OutputFile* file) : stream_{.output = file} {
    zlib_filefunc64_def functions = stream_.functions();
    handle_ = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions);
    require(handle_ != nullptr, "out of memory");
  }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() {
    stream_.output = nullptr;
    if (handle_ != nullptr) zipClose(handle_, nullptr);
  }

  uint64_t size() const { return stream_.size; }

  /// Drops the rest of the entry once the archive is `enough`.
  void add(const std::string& name, uint64_t bytes, bool deflated, const Producer& produce,
           const std::function<bool()>& enough = {}) {
    constexpr uLong kUtf8Name = 1 << 11;
    constexpr uint64_t kMayNeedExtension = kSeeExtension / 2;  // deflate can make data longer
    zip_fileinfo info{};
    info.dosDate = 0x21 << 16;  // 1 January 1980, so that the same tensors give the same bytes
    check(zipOpenNewFileInZip4_64(handle_, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                  deflated ? Z_DEFLATED : 0, deflated ? Z_DEFAULT_COMPRESSION : 0, 0, -MAX_WBITS,
                                  DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, nullptr, 0, 0, kUtf8Name,
                                  bytes >= kMayNeedExtension ? 1 : 0));
    produce([&](const void* from, uint64_t count) {
      for (uint64_t at = 0; at < count && !(enough && enough()); at += kZipChunk) {
        check(zipWriteInFileInZip(handle_, static_cast<const char*>(from) + at, std::min(kZipChunk, count - at)));
      }
    });
    check(zipCloseFileInZip(handle_));
  }

  void close() { check(zipClose(std::exchange(handle_, nullptr), nullptr)); }

 private:
  void check(int status) const { stream_.check(status == ZIP_OK, "the ZIP archive cannot be made"); }

  ZipStream stream_;
  zipFile handle_;
};

ZipWriter::ZipWriter(const std::filesystem::path& path) : file_(path), archive_(std::make_unique<Archive>(&file_)) {}

ZipWriter::~ZipWriter() = default;

void ZipWriter::add(const std::string& name, uint64_t bytes, bool compressed, const Producer& produce) {
  require(name.size() <= UINT16_MAX, "a name has ", name.size(), " bytes, and the limit is ", UINT16_MAX);
  unpacked_ += bytes;
  if (compressed && unpacked_ > mostUnpackedBytes(archive_->size())) {
    Archive trial(nullptr);
    const auto largeEnough = [&] { return unpacked_ <= mostUnpackedBytes(archive_->size() + trial.size()); };
    trial.add(name, bytes, true, produce, largeEnough);
    compressed = largeEnough();
  }
  archive_->add(name, bytes, compressed, produce);
}

void ZipWriter::commit() {
  archive_->close();
  file_.commit();
}

}  // namespace wick
