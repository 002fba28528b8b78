#pragma once

#include <wick/tensor.h>

#include <functional>

namespace bench {

struct Settings {
  wick::Device device;
  bool mixedPrecision = false;
  int64_t batchFactor = 1;
  int64_t batchDivisor = 1;  ///< for the large workloads
  int64_t timeFactor = 1;    ///< for the recurrent workloads
  bool tape = false;         ///< the training workloads run their passes through a tape
};

struct Step {
  std::function<void()> run;
  std::function<double()> multiplyAdds;  ///< of its products and convolutions
};

struct Workload {
  std::string name;
  std::function<Step(const Settings&)> prepare;
  bool large = false;  ///< it runs only when it is named
};

/// The twins of those in peer/torch_steps.py and peer/torch_large.py, and `dropout-pass`.
std::vector<Workload> workloads();

}  // namespace bench
