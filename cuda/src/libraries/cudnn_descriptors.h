// A CudnnGraph in the descriptors of cuDNN's backend API, and the choice of an engine for it.
#pragma once

#include "libraries/cudnn_graph.h"
#include "libraries/cudnn_library.h"

#include <memory>

#if WICK_CUDNN

namespace wick::gpu {

/// Each call that cuDNN refuses throws, unless its name starts with `try`.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Cudnn& library, cudnnBackendDescriptorType_t type);

  bool defined() const { return raw_ != nullptr; }
  cudnnBackendDescriptor_t raw() const { return raw_.get(); }

  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t count,
                  const void* values);
  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const T& value) {
    return set(name, type, 1, &value);
  }
  Descriptor& set(cudnnBackendAttributeName_t name, const Shape& values);
  /// `parts` then live as long as this does.
  Descriptor& set(cudnnBackendAttributeName_t name, const std::vector<Descriptor>& parts);
  /// Reads at most `most` values, and returns how many there are.
  int64_t get(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t most, void* values) const;

  Descriptor& finalize();
  bool tryFinalize() const { return library_->cudnnBackendFinalize(raw()) == CUDNN_STATUS_SUCCESS; }

 private:
  const Cudnn* library_ = nullptr;
  std::vector<Descriptor> parts_;
  std::shared_ptr<void> raw_;
};

/// The GPU that a plan is for: that of a handle, or one whose properties were saved. Only a plan needs either.
struct CudnnTarget {
  const Cudnn& library;
  cudnnHandle_t handle = nullptr;
  Descriptor properties = {};
};

/// Which engines may be used.
struct EngineRules {
  bool tensorCores;  ///< on Float32 they round to TF32
  bool fastest;
  int64_t mostWorkspace;  ///< bytes
};

inline int64_t uidOf(CudnnGraph::Id id) { return id + 1; }

/// The finalized operation graph. Throws if cuDNN refuses it.
Descriptor describe(const CudnnTarget& target, const CudnnGraph& graph);

/// The engines that one of cuDNN's heuristics suggests and that keep the rules, with their settings, the best first.
std::vector<Descriptor> allowedEngines(const CudnnTarget& target, const Descriptor& graph, cudnnBackendHeurMode_t mode,
                                       const EngineRules& rules);

/// The execution plan of the best engine that keeps the rules, by cuDNN's heuristics. Undefined if there is none.
Descriptor choosePlan(const CudnnTarget& target, const Descriptor& graph, const EngineRules& rules);
int64_t workspaceOf(const Descriptor& plan);

}  // namespace wick::gpu

#endif
