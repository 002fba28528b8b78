#pragma once

#include <wick/tensor/runtime.h>

namespace test {

/// Turns the experimental GPU paths on, or off, for as long as it exists.
class ExperimentalGpu {
 public:
  explicit ExperimentalGpu(bool on = true) { wick::setExperimentalGpuPaths(on); }
  ExperimentalGpu(const ExperimentalGpu&) = delete;
  ExperimentalGpu& operator=(const ExperimentalGpu&) = delete;
  ~ExperimentalGpu() { wick::setExperimentalGpuPaths(before_); }

 private:
  bool before_ = wick::experimentalGpuPaths();
};

}  // namespace test
