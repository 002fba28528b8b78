// The fake cuDNN and cuBLASLt. They compute by plain loops from the descriptors that they are given. If the real cuDNN
// is installed, it is shown every graph too, and one that it refuses throws std::logic_error.
#pragma once

#include "cuda/fake_gpu/fake_gpu.h"
#include "libraries/cudnn_library.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

namespace fake_gpu {

/// What the fake cuDNN suggests for every graph, in this order.
enum class Engine { DownConverting, Nondeterministic, Winograd, Unbuildable, Greedy, TensorCores, Plain };

struct Libraries {
  // Plans are cached, so this matters only to a shape that is new.
  std::atomic<bool> haveEngines = true;

  std::atomic<int64_t> plansMade;
  std::atomic<int64_t> plansAlive;
  std::atomic<int64_t> graphsRun;
  std::atomic<int64_t> graphsValidated;  ///< by the real cuDNN
  std::atomic<Engine> lastEngine;
  std::atomic<int64_t> recurrenceCalls;
  std::atomic<bool> lastRecurrenceInTF32;
  std::atomic<int64_t> biasedProducts;
};
inline Libraries libraries;

/// What wick::gpu::cudnn() returns. A test may give it a problem, or another version.
wick::gpu::Cudnn& fakeCudnn();
/// The real one. Under a sanitizer it has a problem, since it was not built for one.
const wick::gpu::Cudnn& installedCudnn();

#if WICK_CUDNN

/// A descriptor of the backend API. Setting one as an attribute copies it.
struct Node {
  struct Attribute {
    cudnnBackendAttributeType_t type;
    int64_t count;
    std::vector<char> bytes;
    std::vector<Node> parts;
  };

  bool has(cudnnBackendAttributeName_t name) const { return attributes.contains(name); }
  const Node& part(cudnnBackendAttributeName_t name) const { return attributes.at(name)->parts.at(0); }
  template <class T = int64_t>
  std::vector<T> all(cudnnBackendAttributeName_t name) const {
    const std::vector<char>& bytes = attributes.at(name)->bytes;
    constexpr size_t kWidth = sizeof(T);  // NOLINT(bugprone-sizeof-expression): an attribute may hold pointers
    std::vector<T> values(bytes.size() / kWidth);
    std::copy_n(bytes.data(), values.size() * kWidth, reinterpret_cast<char*>(values.data()));
    return values;
  }
  template <class T = int64_t>
  T one(cudnnBackendAttributeName_t name) const {
    return all<T>(name).at(0);
  }

  cudnnBackendDescriptorType_t type;
  bool finalized = false;
  Engine engine = Engine::Plain;
  std::map<cudnnBackendAttributeName_t, std::shared_ptr<const Attribute>> attributes = {};
};

/// Checks the pointers, which are by the tensors' ids, reads those to the host, and returns the work of the graph.
std::function<void()> workOf(const Node& graph, const std::map<int64_t, void*>& pointers);
/// Fills in the RNN calls and their descriptors.
void addRecurrences(wick::gpu::Cudnn& functions);

#endif

}  // namespace fake_gpu

struct cudnnContext {
  cudaStream_t stream = nullptr;
};
