#pragma once

#include <wick/tensor/tensor.h>

#include <filesystem>
#include <map>

namespace wick {

/// Tensors by name.
using TensorMap = std::map<std::string, Tensor>;
/// The strings of a safetensors file, by name.
using Metadata = std::map<std::string, std::string>;

/// Reads a safetensors, PyTorch, NumPy or Torch7 file, or an index of shards, onto the CPU, whatever its name. A tensor
/// that the file does not name is called "tensor". An Error names the file and what is wrong with it.
WICK_EXPORT TensorMap loadTensors(const std::filesystem::path& path);
/// Also gives the file's metadata. What was passed over is listed there as "wick.skipped.NAME", with the reason.
WICK_EXPORT TensorMap loadTensors(const std::filesystem::path& path, Metadata& metadata);
/// Writes a safetensors file. A failure leaves what was at `path` untouched.
WICK_EXPORT void saveTensors(const TensorMap& tensors, const std::filesystem::path& path,
                             const Metadata& metadata = {});

struct NpzOptions {
  bool compressed = false;
};

/// Reads NumPy's .npy as a row-major tensor. Booleans become UInt8, and integers that wick lacks are widened.
WICK_EXPORT Tensor loadNpy(const std::filesystem::path& path);
/// Reads an .npz archive. The names are NumPy's, without ".npy".
WICK_EXPORT TensorMap loadNpz(const std::filesystem::path& path);
/// NumPy has no BFloat16, so these write it as Float32. A failure leaves what was at `path` untouched.
WICK_EXPORT void saveNpy(const Tensor& tensor, const std::filesystem::path& path);
WICK_EXPORT void saveNpz(const TensorMap& tensors, const std::filesystem::path& path, const NpzOptions& options = {});

/// Reads an IDX file, the format of MNIST, whether plain or compressed with gzip.
WICK_EXPORT Tensor loadIdx(const std::filesystem::path& path);

/// Reads UTF-8, UTF-16 or else Windows-1252, and gives UTF-8 with "\n" for line ends and no byte order mark.
WICK_EXPORT std::string loadText(const std::filesystem::path& path);

}  // namespace wick
