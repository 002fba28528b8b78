// Every optimizer and schedule, as tests/data/make_optimizers.py has them.
#pragma once

#include "support/networks.h"

namespace test {

/// An optimizer for `smallNet`, and its schedules, by the name of the case.
struct OptimizerCase {
  static const std::vector<std::string>& names();
  OptimizerCase(const std::string& name, nn::Sequential& net);

  /// Steps them all, and returns the loss.
  double step(const Tensor& x, const Tensor& y);
  void checkpoint(nn::Archive& archive);

  nn::Sequential& net;
  std::unique_ptr<optim::Optimizer> optimizer;
  std::vector<std::shared_ptr<optim::Schedule>> schedules;
  std::vector<std::function<void(double loss)>> scheduleSteps;
};

}  // namespace test
