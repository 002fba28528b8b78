// The formats that `loadTensors` tells apart. Errors say what went wrong; the caller adds which file it was.
#pragma once

#include "files/zip.h"

#include <wick/tensor/files.h>

namespace wick {

/// The name of the tensor in a file that gives it none.
constexpr const char* kLoneTensorName = "tensor";
constexpr uint64_t kLongestShardIndex = uint64_t{16} << 20;

Tensor readNpy(const InputFile& file);
TensorMap readNpz(const InputFile& file, Metadata& metadata);
TensorMap readTorch7Tensors(const std::filesystem::path& path);
detail::StoredTensors openPyTorch(const std::filesystem::path& path, Metadata& metadata);
detail::StoredTensors openShards(const std::filesystem::path& index, Metadata& metadata);

/// The entry with this name in the one folder of an archive that PyTorch wrote, or null.
const ZipEntry* findPyTorchRecord(const std::vector<ZipEntry>& entries, std::string_view name);

}  // namespace wick
