#pragma once

#include <wick/optim/optimizer.h>

namespace wick::optim {

struct LBFGSOptions {
  double learningRate = 1;
  int64_t maxIterations = 20;       ///< in one step
  int64_t maxEvaluations = 0;       ///< in one step; 0 is a quarter more than maxIterations
  double gradientTolerance = 1e-7;  ///< a step ends when no element of the gradient is larger
  double changeTolerance = 1e-9;    ///< or when the loss, or every parameter, changes by less
  int64_t historySize = 100;        ///< each entry takes twice the parameters' memory
  bool lineSearch = false;          ///< for a length that meets the strong Wolfe conditions
};

/// Limited-memory BFGS (Liu and Nocedal, 1989), for a loss that is the same at each evaluation. It has no groups.
class WICK_EXPORT LBFGS : public Optimizer {
 public:
  explicit LBFGS(nn::Module& module, const LBFGSOptions& options = {});

  /// `evaluate` zeroes the gradients, runs both passes and returns the loss. It is called several times, and the first
  /// loss is returned.
  template <class Evaluate>
  double step(Evaluate&& evaluate) {
    return minimize([&evaluate]() -> double { return evaluate(); });
  }

  void checkpoint(nn::Archive& archive) override;

 private:
  double minimize(const std::function<double()>& evaluate);
  Tensor nextDirection(const Tensor& gradient);
  void update(const Parameter& parameter) override;
  void checkGroup(const GroupOptions& options) const override;

  LBFGSOptions options_;
  // Vectors over all trainable parameters. The history has the oldest first.
  Tensor lastMove_, lastGradient_;
  std::vector<Tensor> moves_, gradientChanges_;
  std::vector<double> curvatures_;  ///< each move · its change of the gradient
  std::vector<double> shares_;
};

}  // namespace wick::optim
