#pragma once

#include "libraries/cudnn_graph.h"
#include "runtime/stream.h"

#include <memory>

struct cudnnContext;

namespace wick::gpu {

/// The stream's own handle, or null if the switch is off or cuDNN cannot be used. It makes the device the current one.
cudnnContext* cudnnHandleOf(const Stream& stream);

/// Whether setAllowFastestAlgorithms is on.
bool allowsFastest();

/// How cuDNN runs one graph on one stream. The first of each graph is slow to make, and later ones come from a cache.
class CudnnPlan {
 public:
  CudnnPlan(Stream& stream, const CudnnGraph& graph);

  /// Whether there is a cuDNN, and it has an engine for the graph that the settings allow.
  explicit operator bool() const { return chosen_ != nullptr; }

  /// The arguments are laid out as the graph says, and aligned.
  void run(const std::vector<const Tensor*>& arguments) const;

 private:
  struct Chosen;

  Stream* stream_;
  std::shared_ptr<const Chosen> chosen_;
};

}  // namespace wick::gpu
