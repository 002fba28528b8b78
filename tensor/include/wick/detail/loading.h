// Reading files a piece at a time, so that loading a model needs no more memory than the model. Not installed.
#pragma once

#include <wick/detail/message.h>
#include <wick/detail/placeholders.h>
#include <wick/tensor/files.h>

#include <functional>

namespace wick::detail {

/// What `read` returns. The functions below leave it to this one to name the file in an Error.
template <class Read>
auto readingFile(const std::filesystem::path& path, const Read& read, const char* verb = "read") try {
  return read();
} catch (const Error& error) {
  fail("cannot ", verb, " ", path.string(), ": ", error.what());
} catch (const std::bad_alloc&) {
  fail("cannot ", verb, " ", path.string(), ": out of memory");
}

enum class Format {
  Safetensors,
  Npy,
  Npz,  ///< or any other ZIP archive
  Torch7,
  PyTorch,
  ShardIndex,
  Onnx,
  Idx,
  Gzip,
  Json,
  // wick reads none of the rest, and only says what they are.
  OldPyTorch,
  PyTorchProgram,
  Pickle,
  Hdf5,
  GitLfsPointer,
  Unknown,
};

/// By the file's content. Where that is Unknown it gives Safetensors, whose reader says what is wrong with the file.
WICK_EXPORT Format formatOf(const std::filesystem::path& path);
/// The file's format, which must be `readable`: the Error says what else it is, and what reads that. A file of no known
/// format counts as the first, so that its reader says what is wrong with it.
WICK_EXPORT Format requireFormat(const std::filesystem::path& path, std::initializer_list<Format> readable);

/// In a file's Metadata, this and the name of something that was passed over give the reason.
constexpr const char* kSkippedPrefix = "wick.skipped.";

/// A tensor that is still in its file.
struct StoredTensor {
  Shape sizes;
  DType dtype;
  std::function<Tensor()> read;
  bool mayBeRefused = false;  ///< `read` checks its values, as against a checksum
};
using StoredTensors = std::map<std::string, StoredTensor>;

/// Reads and checks the header of a safetensors file, which stays open for the tensors.
StoredTensors openSafetensors(const std::filesystem::path& path, Metadata& metadata);
/// The same for any file that `loadTensors` takes, except that NumPy's and Torch7's are read at once.
WICK_EXPORT StoredTensors openTensors(const std::filesystem::path& path, Metadata& metadata);

}  // namespace wick::detail
