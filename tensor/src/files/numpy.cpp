// An .npy file: a magic string, a version, the header's length, the header as a Python dict, and the elements.
// An .npz file is a ZIP archive of those.
#include "files/formats.h"
#include "files/stored.h"

#include <wick/detail/message.h>
#include <wick/detail/text.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace wick {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kNpySuffix = ".npy";
constexpr uint64_t kLongestNpyHeader = uint64_t{1} << 20;

/// A sound array that no tensor can hold.
struct ForeignArray : Error {
  using Error::Error;
};

StoredType parseNpyType(std::string_view name) {
  using Kind = StoredType::Kind;
  std::string_view code = name;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const bool bigEndian = name.starts_with('>');
  if (code == "b1" || code == "?") return {Kind::Unsigned, 1};
  if (code == "f2" || code == "f4" || code == "f8") return {Kind::Float, code[1] - '0', bigEndian};
  if (code.starts_with('O')) throw ForeignArray("it holds pickled Python objects, which wick does not read");
  if (code.find_first_of("US") == 0) throw ForeignArray("it holds strings, which a tensor cannot");
  if (code.size() != 2 || code.find_first_of("iu") != 0 || code.find_first_of("1248") != 1) {
    throw ForeignArray(message(
        "its dtype '", name, "' is not one that wick has. It reads booleans, integers, and floats of 16 to 64 bits."));
  }
  return {code[0] == 'i' ? Kind::Signed : Kind::Unsigned, code[1] - '0', bigEndian};
}

/// Parses {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class NpyHeader {
 public:
  explicit NpyHeader(std::string_view text) : text_(text) {
    expect("{");
    while (!accept("}")) {
      readField();
      if (accept(",")) continue;
      expect("}");
      break;
    }
    require(type && fortranOrder && sizes, "its header lacks 'descr', 'fortran_order' or 'shape'");
  }

  std::optional<StoredType> type;
  std::optional<bool> fortranOrder;
  std::optional<Shape> sizes;

 private:
  void readField() {
    const std::string_view key = quoted();
    expect(":");
    if (key == "descr") {
      if (accept("[")) throw ForeignArray("it is a structured array. Save each field as an array of its own.");
      type = parseNpyType(quoted());
    } else if (key == "fortran_order") {
      fortranOrder = accept("True");
      if (!*fortranOrder) expect("False");
    } else {
      require(key == "shape", "its header has the unknown key '", key, "'");
      sizes = tuple();
    }
  }

  bool accept(std::string_view token) {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void check(bool sound) const { require(sound, "its header is damaged at character ", at_ + 1); }
  void expect(std::string_view token) { check(accept(token)); }

  std::string_view quoted() {
    check(accept("'") || accept("\""));
    const size_t end = text_.find(text_[at_ - 1], at_);
    check(end != std::string_view::npos);
    const std::string_view content = text_.substr(at_, end - at_);
    at_ = end + 1;
    return content;
  }

  Shape tuple() {
    Shape values;
    expect("(");
    while (!accept(")")) {
      int64_t value = 0;
      const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
      check(error == std::errc());
      at_ = end - text_.data();
      if (values.rank() == Shape::kMaxRank)
        throw ForeignArray(message("a tensor has at most ", Shape::kMaxRank, " dimensions"));
      values.push_back(value);
      accept("L");  // Python 2's long integers
      if (accept(",")) continue;
      expect(")");
      break;
    }
    return values;
  }

  std::string_view text_;
  size_t at_ = 0;
};

/// `bytes` is all that `read` has. Undefined if they are no .npy file.
Tensor readNpyArray(const ByteSource& read, uint64_t bytes) {
  const auto take = [&](uint64_t count) {
    require(count <= bytes, "it is truncated: it ends within its header");
    std::string text(count, '\0');
    read(text.data(), count);
    bytes -= count;
    return text;
  };
  if (bytes < kNpyMagic.size() || take(kNpyMagic.size()) != kNpyMagic) return {};
  const int version = static_cast<uint8_t>(take(2)[0]);
  require(version >= 1 && version <= 3, "its format has version ", version, ", and wick reads versions 1 to 3");
  uint32_t length = 0;
  take(version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof(length));
  require(length <= kLongestNpyHeader, "its header claims ", length, " bytes, and the limit is ", kLongestNpyHeader);
  const std::string text = take(length);
  const NpyHeader header(text);

  Shape sizes = *header.sizes;
  const auto count = static_cast<uint64_t>(sizes.nElement());
  require(count <= bytes / header.type->bytes, "it is truncated: its header gives the shape ", sizes, ", but only ",
          bytes, " bytes follow");
  require(count * header.type->bytes == bytes, "it has more data than its shape ", sizes, " holds");
  if (!*header.fortranOrder) return readElements(read, *header.type, sizes);
  std::reverse(sizes.begin(), sizes.end());
  Shape backwards;
  for (int64_t d = sizes.rank() - 1; d >= 0; --d) backwards.push_back(d);
  return readElements(read, *header.type, sizes).permute(backwards).contiguous();
}

DType npyDTypeOf(const Tensor& tensor) { return tensor.dtype() == DType::BFloat16 ? DType::Float32 : tensor.dtype(); }

std::string npyHeaderOf(const Tensor& tensor) {
  constexpr std::array<const char*, 7> kCodes = {"<f4", "<f8", "<f2", "<f4", "<i8", "<i4", "|u1"};
  constexpr size_t kAlignment = 64;
  std::string shape = toText(tensor.sizes());
  if (tensor.dim() == 1) shape.insert(shape.size() - 1, ",");
  std::string header =
      message(kNpyMagic, std::string_view("\1\0\0\0", 4), "{'descr': '", kCodes.at(static_cast<size_t>(tensor.dtype())),
              "', 'fortran_order': False, 'shape': ", shape, ", }");
  header.resize((header.size() / kAlignment + 1) * kAlignment, ' ');
  header.back() = '\n';
  header[8] = static_cast<char>(header.size() - 10);  // eight sizes fit in less than 256 bytes
  return header;
}

void writeNpyArray(const ByteSink& write, const Tensor& tensor) {
  const std::string header = npyHeaderOf(tensor);
  write(header.data(), header.size());
  writeElements(write, tensor.to(npyDTypeOf(tensor)));
}

Tensor readNpzEntry(const InputFile& file, const ZipEntry& entry) {
  // macOS adds notes to an archive, under the names of the files that they are about.
  const bool namedAsArray = entry.name.ends_with(kNpySuffix) && !entry.name.starts_with("__MACOSX/");
  Tensor tensor;
  const uint32_t checksum = readZipEntry(file, entry, [&](const ByteSource& read) {
    tensor = readNpyArray(read, entry.bytes);
    if (!tensor.defined() && !namedAsArray) throw ForeignArray("it is not a NumPy .npy file");
    require(tensor.defined(), "it is not a NumPy .npy file");
  });
  require(checksum == entry.checksum, "it is damaged: its checksum is wrong");
  return tensor;
}

}  // namespace

Tensor readNpy(const InputFile& file) {
  Tensor tensor = readNpyArray(file.from(0), file.size());
  require(tensor.defined(), file.size() < kNpyMagic.size() ? "it is truncated, or " : "it is ",
          "not a NumPy .npy file");
  return tensor;
}

TensorMap readNpz(const InputFile& file, Metadata& metadata) {
  TensorMap tensors;
  std::string firstSkipped;
  for (const ZipEntry& entry : listZip(file)) {
    if (entry.name.ends_with('/')) continue;  // a folder
    const std::string name =
        entry.name.substr(0, entry.name.size() - (entry.name.ends_with(kNpySuffix) ? kNpySuffix.size() : 0));
    try {
      require(tensors.emplace(name, readNpzEntry(file, entry)).second, "it is in the archive twice");
    } catch (const ForeignArray& error) {
      metadata[detail::kSkippedPrefix + name] = error.what();
      if (firstSkipped.empty()) firstSkipped = message(detail::excerpt(entry.name), ": ", error.what());
    } catch (const Error& error) {
      fail(detail::excerpt(entry.name), ": ", error.what());
    }
  }
  require(!tensors.empty() || firstSkipped.empty(), "it is a ZIP archive without an array that wick can read. ",
          firstSkipped);
  return tensors;
}

Tensor loadNpy(const std::filesystem::path& path) {
  return detail::readingFile(path, [&] {
    detail::requireFormat(path, {detail::Format::Npy});
    return readNpy(InputFile(path));
  });
}

TensorMap loadNpz(const std::filesystem::path& path) {
  return detail::readingFile(path, [&] {
    detail::requireFormat(path, {detail::Format::Npz});
    const InputFile file(path);
    require(file.size() < 2 || file.read(0, 2) == "PK", "it is not a NumPy .npz file");
    Metadata skipped;
    return readNpz(file, skipped);
  });
}

void saveNpy(const Tensor& tensor, const std::filesystem::path& path) try {
  require(tensor.defined(), "the tensor is undefined");
  OutputFile file(path);
  writeNpyArray([&](const void* from, uint64_t bytes) { file.write(from, bytes); }, tensor);
  file.commit();
} catch (const Error& error) {
  fail("cannot write ", path.string(), ": ", error.what());
}

void saveNpz(const TensorMap& tensors, const std::filesystem::path& path, const NpzOptions& options) try {
  ZipWriter archive(path);
  for (const auto& named : tensors) {
    require(detail::isUtf8Text(named.first), "a tensor's name is not UTF-8 text");
    require(named.second.defined(), "tensor \"", named.first, "\" is undefined");
    const uint64_t bytes =
        npyHeaderOf(named.second).size() + named.second.nElement() * elementSize(npyDTypeOf(named.second));
    archive.add(message(named.first, kNpySuffix), bytes, options.compressed,
                [&](const ByteSink& write) { writeNpyArray(write, named.second); });
  }
  archive.commit();
} catch (const Error& error) {
  fail("cannot write ", path.string(), ": ", error.what());
}

}  // namespace wick
