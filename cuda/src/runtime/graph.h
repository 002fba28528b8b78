#pragma once

#include "runtime/stream.h"

namespace wick::gpu {

/// A CUDA graph of what one stream queues from the constructor until `end`.
class StreamGraph final : public DeviceGraph {
 public:
  StreamGraph(Stream& stream, detail::Recording& recording);
  StreamGraph(const StreamGraph&) = delete;
  StreamGraph& operator=(const StreamGraph&) = delete;
  ~StreamGraph() override;

  void end() override;
  bool isThisThreads() const override { return &Stream::on(stream_.device()) == &stream_; }
  void launch(std::span<Storage* const> blocks) override;

 private:
  Stream& stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace wick::gpu
