// A checkpoint as named tensors, apart from its file. docs/training.md specifies the names.
#pragma once

#include <wick/nn/checkpoint.h>

namespace wick::nn {

/// Tensors whose names start with this are not the model's. `load` passes over them.
constexpr std::string_view kReservedPrefix = "wick.";
/// An undefined tensor is stored as an empty one with this after its name.
constexpr std::string_view kUndefinedSuffix = ".undefined";

struct WICK_EXPORT Archive::Contents {
  TensorMap tensors;
  bool restoring = false;
  bool gradients = false;
  std::vector<std::function<void()>> whenRestored = {};
  bool onlyTrained = false;

  void put(const std::string& name, const Tensor& tensor);
  /// Throws unless it is there, with this dtype and rank.
  const Tensor& get(const std::string& name, DType dtype, int64_t rank) const;
  /// Stores the tensors under `prefix`, or plans to copy into them from there.
  void exchangeInPlace(const std::string& prefix, const TensorMap& own);
  /// The same for the module's state dict, or its gradients. Those that need not be stored may be missing.
  void exchangeTensorsOf(const std::string& prefix, const Module& module, bool ofGradients = false);
};

struct WICK_EXPORT CheckpointAccess {
  /// The tensors are views of the live state.
  static TensorMap collect(const Checkpoint& checkpoint);
  /// All or nothing. The live state takes over some of the tensors.
  static void restore(Checkpoint& checkpoint, TensorMap tensors);
  /// `tensors` are what `collect` gave, and perhaps more.
  static void write(const Checkpoint& checkpoint, TensorMap tensors, const std::filesystem::path& path);
  static TensorMap read(const std::filesystem::path& path);

  /// All that a module has but its state dict.
  static void exchangeModule(Archive archive, Module& module);

 private:
  static void exchangeAll(const Checkpoint& checkpoint, Archive::Contents& contents);
};

}  // namespace wick::nn
