#include "runtime/graph.h"

namespace wick::gpu {

StreamGraph::StreamGraph(Stream& stream, detail::Recording& recording) : stream_(stream) {
  stream.beginCapture(recording);
}

// CUDA lets a launch that is under way finish first.
StreamGraph::~StreamGraph() {
  if (executable_ != nullptr && !inForkedChild) cudaGraphExecDestroy(executable_);
}

void StreamGraph::end() {
  cudaGraph_t graph = stream_.endCapture();
  cudaGraphExec_t made = nullptr;
  const cudaError_t status = cudaGraphInstantiateWithFlags(&made, graph, 0);
  cudaGraphDestroy(graph);
  check(status, "cudaGraphInstantiateWithFlags");
  executable_ = made;
}

void StreamGraph::launch(std::span<Storage* const> blocks) {
  for (Storage* block : blocks) stream_.use(*block);
  check(cudaGraphLaunch(executable_, stream_.activate()), "cudaGraphLaunch");
}

}  // namespace wick::gpu
