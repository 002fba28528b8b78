// Training a small part of a large model. <wick/nn.h> does not include this header.
#pragma once

#include <wick/nn/module.h>

namespace wick::detail {
class PlaceholderScope;
}

namespace wick::nn {

/// `setTrainable(false)`, which also releases the gradients' memory. They then read as zeros, until
/// `setTrainable(true)` makes new ones.
WICK_EXPORT void freeze(Module& module);

/// While it lives, layers that this thread constructs draw no weights. Their tensors are zeros that take no memory
/// until they are written to, so construct the network inside its scope, and load the weights after it.
class WICK_EXPORT SkipInitialization {
 public:
  SkipInitialization();
  SkipInitialization(const SkipInitialization&) = delete;
  SkipInitialization& operator=(const SkipInitialization&) = delete;
  ~SkipInitialization();

 private:
  std::unique_ptr<wick::detail::PlaceholderScope> scope_;
};

struct LoRAOptions {
  int64_t rank = 8;
  double alpha = 16;
  bool freezeRest = true;  ///< `freeze` all of the network but its adapters
};

/// Gives each matrix W whose path matches `pattern`, such as "*.q_proj.weight", an adapter: its layer computes with
/// W + (alpha / rank) B A. B starts at zero, so the network's function does not change. For "0.weight" the new
/// parameters are "0.weight_lora.A" and "0.weight_lora.B". Returns the paths that matched, and throws if none does.
WICK_EXPORT std::vector<std::string> addLoRA(Module& net, const std::string& pattern, const LoRAOptions& options = {});
/// Adds each adapter's product to its matrix, and removes the adapter.
WICK_EXPORT void mergeLoRA(Module& net);
/// Writes the adapters alone, as a safetensors file.
WICK_EXPORT void saveLoRA(const Module& net, const std::filesystem::path& path);
/// Gives the network the file's adapters in place of any that it has. If one does not fit, it changes nothing.
WICK_EXPORT void loadLoRA(Module& net, const std::filesystem::path& path);

}  // namespace wick::nn
