// Weights from PyTorch.
#pragma once

#include <wick/nn/module.h>

namespace wick::nn {

/// A prefix is whole parts of a name: "layer1" covers "layer1.weight" but not "layer10.weight", and "" covers all.
struct PyTorchOptions {
  /// PyTorch's prefixes, and the paths that take their place: {"fc", "9"}. The longest that fits counts.
  std::map<std::string, std::string> rename = {};
  /// PyTorch's prefixes that are not loaded.
  std::vector<std::string> ignore = {};
  /// The module's prefixes that keep their values and need no tensor: a new head, say.
  std::vector<std::string> keep = {};
  /// Sees each tensor that is not ignored, after `rename`, and may change its path or replace it.
  std::function<void(std::string& path, Tensor& tensor)> adapt = {};
};

/// Copies a state dict into the module, in the module's dtypes. `num_batches_tracked` is ignored, and of tied tensors
/// one is enough. If a key is missing, unexpected or misshapen, it lists them all and changes nothing.
WICK_EXPORT void loadPyTorch(Module& module, const TensorMap& state, const PyTorchOptions& options = {});
/// From any file that `loadTensors` reads: safetensors, what torch.save writes, or the index of sharded weights.
WICK_EXPORT void loadPyTorch(Module& module, const std::filesystem::path& path, const PyTorchOptions& options = {});

}  // namespace wick::nn
