// A safetensors file: the header's length in 8 bytes, a JSON header, and the tensors' bytes, all little-endian.
#include "files/stored.h"

#include <wick/detail/json.h>

namespace wick {
namespace {

using detail::Json;

constexpr uint64_t kLongestHeader = uint64_t{16} << 20;
constexpr const char* kMetadataKey = "__metadata__";
constexpr std::array<std::string_view, 7> kDTypeNames = {"F32", "F64", "F16", "BF16", "I64", "I32", "U8"};

struct Entry {
  std::string name;
  StoredType type;
  Shape sizes;
  uint64_t begin;
  uint64_t end;
};

Shape readSizes(const Json& entry, const char* key) {
  require(entry.contains(key) && entry[key].is_array(), "it has no list \"", key, "\"");
  Shape sizes;
  for (const Json& size : entry[key]) {
    require(size.is_number_unsigned() && size.get<uint64_t>() <= INT64_MAX, "its \"", key,
            "\" must hold whole numbers from 0 to 2^63 - 1");
    sizes.push_back(size.get<int64_t>());
  }
  return sizes;
}

StoredType readType(const Json& entry) {
  using Kind = StoredType::Kind;
  require(entry.is_object() && entry.contains("dtype") && entry["dtype"].is_string(), "it has no dtype");
  const auto name = entry["dtype"].get<std::string>();
  if (name == "BOOL") return {Kind::Unsigned, 1};
  if (name == "BF16") return {Kind::BrainFloat, 2};
  for (const int64_t bytes : {1, 2, 4, 8}) {
    if (name == message("F", 8 * bytes) && bytes > 1) return {Kind::Float, bytes};
    if (name == message("I", 8 * bytes)) return {Kind::Signed, bytes};
    if (name == message("U", 8 * bytes)) return {Kind::Unsigned, bytes};
  }
  fail("its dtype ", name, " is not one that wick has");
}

Entry readEntry(const std::string& name, const Json& json) try {
  const StoredType type = readType(json);
  const Shape sizes = readSizes(json, "shape");
  const Shape offsets = readSizes(json, "data_offsets");
  require(offsets.rank() == 2 && offsets[0] <= offsets[1], "its data_offsets ", offsets, " are not a range");
  const int64_t bytes = offsets[1] - offsets[0];
  require(bytes % type.bytes == 0 && bytes / type.bytes == sizes.nElement(), "its ", bytes, " bytes do not fit ",
          json["dtype"].get<std::string>(), " ", sizes);
  return {name, type, sizes, static_cast<uint64_t>(offsets[0]), static_cast<uint64_t>(offsets[1])};
} catch (const Error& error) {
  fail("tensor \"", name, "\": ", error.what());
}

Metadata readMetadata(const Json& json) {
  Metadata metadata;
  require(json.is_object() || json.is_null(), "its metadata is not a JSON object");
  for (const auto& [key, value] : json.items()) {
    require(value.is_string(), "its metadata \"", key, "\" is not text");
    metadata[key] = value.get<std::string>();
  }
  return metadata;
}

uint64_t bytesOf(const Tensor& tensor) { return tensor.nElement() * elementSize(tensor.dtype()); }

}  // namespace

detail::StoredTensors detail::openSafetensors(const std::filesystem::path& path, Metadata& metadata) {
  const auto shared = std::make_shared<const InputFile>(path);
  const InputFile& file = *shared;
  uint64_t length = 0;
  std::array<char, 1> opening{};
  require(file.size() > sizeof(length), "it is truncated: it has only ", file.size(), " bytes");
  file.read(0, &length, sizeof(length));
  file.read(sizeof(length), opening.data(), 1);
  require(opening[0] == '{' && length <= UINT32_MAX,
          "it is not a safetensors, NumPy or Torch7 file, nor one from PyTorch");
  require(length <= file.size() - sizeof(length), "it is truncated: its header should have ", length,
          " bytes, but the file has ", file.size());
  require(length <= kLongestHeader, "its header has ", length, " bytes, and the limit is ", kLongestHeader);

  std::vector<Entry> entries;
  const Json header = detail::parseJson(file.read(sizeof(length), length), "its header");
  for (const auto& [name, json] : header.items()) {
    if (name == kMetadataKey) {
      metadata = readMetadata(json);
    } else {
      entries.push_back(readEntry(name, json));
    }
  }

  // The tensors must tile the data. Then they take no more memory than the file has bytes.
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return std::tie(a.begin, a.end) < std::tie(b.begin, b.end); });
  const uint64_t start = sizeof(length) + length;
  uint64_t next = 0;
  for (const Entry& entry : entries) {
    require(entry.begin == next, "tensor \"", entry.name, "\" starts at offset ", entry.begin, ", not at ", next);
    require(entry.end <= file.size() - start, "it is truncated: tensor \"", entry.name, "\" ends at byte ",
            start + entry.end, ", but the file has ", file.size());
    next = entry.end;
  }
  require(start + next == file.size(), "it has ", file.size() - start - next, " bytes after its last tensor");

  StoredTensors tensors;
  for (const Entry& entry : entries) {
    tensors[entry.name] = {
        entry.sizes, entry.type.dtype(),
        [shared, entry, start] { return readElements(shared->from(start + entry.begin), entry.type, entry.sizes); },
        entry.type.kind == StoredType::Kind::Unsigned && entry.type.bytes == 8};
  }
  return tensors;
}

void saveTensors(const TensorMap& tensors, const std::filesystem::path& path, const Metadata& metadata) try {
  // The widest elements come first, so that every tensor is aligned for readers that map the file.
  std::vector<const TensorMap::value_type*> order;
  for (const auto& named : tensors) order.push_back(&named);
  std::stable_sort(order.begin(), order.end(),
                   [](auto* a, auto* b) { return elementSize(a->second.dtype()) > elementSize(b->second.dtype()); });

  Json header = Json::object();
  if (!metadata.empty()) header[kMetadataKey] = metadata;
  uint64_t offset = 0;
  for (const auto* named : order) {
    const auto& [name, tensor] = *named;
    require(tensor.defined(), "tensor \"", name, "\" is undefined");
    require(name != kMetadataKey, "a tensor may not be named ", kMetadataKey);
    header[name] = {{"dtype", kDTypeNames.at(static_cast<size_t>(tensor.dtype()))},
                    {"shape", std::vector<int64_t>(tensor.sizes().begin(), tensor.sizes().end())},
                    {"data_offsets", {offset, offset + bytesOf(tensor)}}};
    offset += bytesOf(tensor);
  }
  std::string text = detail::printJson(header, "the header");
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t length = text.size();
  require(length <= kLongestHeader, "its header would have ", length, " bytes, and the limit is ", kLongestHeader);

  OutputFile file(path);
  file.write(&length, sizeof(length));
  file.write(text.data(), length);
  for (const auto* named : order) {
    writeElements([&](const void* from, uint64_t bytes) { file.write(from, bytes); }, named->second);
  }
  file.commit();
} catch (const Error& error) {
  fail("cannot write ", path.string(), ": ", error.what());
}

}  // namespace wick
