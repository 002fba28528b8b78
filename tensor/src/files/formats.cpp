#include "files/formats.h"

#include "files/torch7_input.h"

#include <wick/detail/text.h>

#include <algorithm>

namespace wick {
namespace {

using detail::Format;
using namespace std::string_view_literals;

const char* whatItIs(Format format) {
  switch (format) {
    case Format::Safetensors:
      return "a safetensors file. loadTensors reads its tensors, and nn::load a model that nn::save wrote.";
    case Format::Npy: return "a NumPy file with one array (.npy). loadNpy and loadTensors read it.";
    case Format::Npz:
      return "a NumPy file with named arrays (.npz), or another ZIP archive. loadNpz and loadTensors read arrays.";
    case Format::Torch7: return "a Torch7 file. nn::load reads its network, and loadTensors its tensors.";
    case Format::PyTorch:
      return "a PyTorch file from torch.save. loadTensors reads it, and nn::loadPyTorch puts it into a network.";
    case Format::ShardIndex:
      return "the index of sharded weights. loadTensors reads them, and nn::loadPyTorch puts them into a network.";
    case Format::Onnx: return "an ONNX model. nn::importOnnx, in wick::onnx, reads it.";
    case Format::Idx: return "an IDX file. loadIdx reads it.";
    case Format::Gzip: return "compressed with gzip. Unpack it first, or use loadIdx if it holds an IDX file.";
    case Format::Json: return "JSON, and no index of sharded weights. nn::build reads the text of a description.";
    case Format::OldPyTorch:
      return "in the older format of torch.save, from before PyTorch 1.6, which is not a ZIP archive. Save it again in "
             "Python: torch.save(torch.load(old, weights_only=True), new).";
    case Format::PyTorchProgram:
      return "a TorchScript or torch.export program, which wick does not run. In Python, export the model to ONNX for "
             "nn::importOnnx, or torch.save its state_dict() for nn::loadPyTorch.";
    case Format::Pickle:
      return "a plain Python pickle, which wick does not read. In Python, write its arrays with numpy.savez or "
             "torch.save.";
    case Format::Hdf5: return "an HDF5 file, which wick does not read. In Python, write its arrays with numpy.savez.";
    case Format::GitLfsPointer: return "a Git LFS pointer. Fetch the file with git lfs pull.";
    case Format::Unknown: break;
  }
  return "of no known kind";
}

Format formatOfArchive(const InputFile& file) {
  const std::vector<ZipEntry> entries = listZip(file);
  const auto has = [&](std::string_view name) { return findPyTorchRecord(entries, name) != nullptr; };
  if (has("constants.pkl") || has("archive_format")) return Format::PyTorchProgram;
  return has("data.pkl") ? Format::PyTorch : Format::Npz;
}

bool isOneOf(char c, std::string_view set) { return set.find(c) != set.npos; }

Format formatByContent(const std::filesystem::path& path) {
  const InputFile file(path);
  const std::string start = file.read(0, std::min<uint64_t>(file.size(), 256));
  // A safetensors file starts with a length, whose low bytes can look like anything.
  if (start.size() > 8 && start.compare(4, 5, "\0\0\0\0{"sv) == 0) return Format::Safetensors;
  if (start.starts_with("\x93NUMPY")) return Format::Npy;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return formatOfArchive(file);
  if (start.starts_with("\x1F\x8B\x08")) return Format::Gzip;
  if (start.starts_with("\x89HDF")) return Format::Hdf5;
  if (start.starts_with("version https://git-lfs")) return Format::GitLfsPointer;
  if (start.size() < 4) return Torch7Input::recognises(start) ? Format::Torch7 : Format::Unknown;
  if (start.starts_with("\0\0"sv) && isOneOf(start[2], "\x08\x09\x0B\x0C\x0D\x0E")) return Format::Idx;
  if (Torch7Input::recognises(start)) return Format::Torch7;
  // Protobuf: the field ir_version with a small number, and then the tag of another field of a model.
  if (start[0] == 8 && start[1] > 0 && start[1] < 32 && isOneOf(start[2], "\x12\x1A\x22\x28\x32\x3A\x42"))
    return Format::Onnx;
  if (start[0] == '\x80' && isOneOf(start[1], "\2\3\4\5")) {
    constexpr std::string_view kMagicNumber = "\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
    return start.find(kMagicNumber) != start.npos ? Format::OldPyTorch : Format::Pickle;
  }
  if (start.find('{') == start.npos) return Format::Unknown;
  std::string text = file.read(0, std::min(file.size(), kLongestShardIndex));
  std::erase(text, '\0');  // of UTF-16
  if (text.find("\"weight_map\"") != text.npos) return Format::ShardIndex;
  return text.find_first_not_of("\xEF\xBB\xBF\xFF\xFE \t\r\n") == text.find('{') ? Format::Json : Format::Unknown;
}

}  // namespace

Format detail::formatOf(const std::filesystem::path& path) {
  const Format format = formatByContent(path);
  return format == Format::Unknown ? Format::Safetensors : format;
}

Format detail::requireFormat(const std::filesystem::path& path, std::initializer_list<Format> readable) {
  const Format format = formatByContent(path);
  if (format == Format::Unknown) return *readable.begin();
  require(std::find(readable.begin(), readable.end(), format) != readable.end(), "it is ", whatItIs(format));
  return format;
}

detail::StoredTensors detail::openTensors(const std::filesystem::path& path, Metadata& metadata) {
  TensorMap whole;
  switch (requireFormat(
      path, {Format::Safetensors, Format::Npy, Format::Npz, Format::Torch7, Format::PyTorch, Format::ShardIndex})) {
    case Format::PyTorch: return openPyTorch(path, metadata);
    case Format::ShardIndex: return openShards(path, metadata);
    case Format::Npy: whole[kLoneTensorName] = readNpy(InputFile(path)); break;
    case Format::Npz: whole = readNpz(InputFile(path), metadata); break;
    case Format::Torch7: whole = readTorch7Tensors(path); break;
    default: return openSafetensors(path, metadata);
  }
  StoredTensors tensors;
  for (const auto& [name, x] : whole) tensors[name] = {x.sizes(), x.dtype(), [tensor = x] { return tensor; }};
  return tensors;
}

TensorMap loadTensors(const std::filesystem::path& path, Metadata& metadata) {
  Metadata found;
  TensorMap tensors;
  detail::readingFile(path, [&] {
    for (const auto& [name, stored] : detail::openTensors(path, found)) tensors[name] = stored.read();
  });
  metadata = std::move(found);
  return tensors;
}

TensorMap loadTensors(const std::filesystem::path& path) {
  Metadata metadata;
  return loadTensors(path, metadata);
}

}  // namespace wick
