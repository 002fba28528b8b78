// All of the pendulum example but its learning rule: the simulation, the networks and the loop. The benchmark's twin of
// that example shares it.
#pragma once

#include <wick/nn.h>
#include <wick/nn/parameter.h>

namespace examples {

/// A batch from the replay buffer.
struct Transitions {
  wick::Tensor states;   ///< (batch, 3): the angle's cosine and sine, and the angular speed
  wick::Tensor actions;  ///< (batch, 1): the torque, from -1 to 1
  wick::Tensor rewards;  ///< (batch, 1)
  wick::Tensor nextStates;
};

/// The networks of soft actor-critic, with their optimizers.
struct Agent {
  static constexpr double kDiscount = 0.99;
  static constexpr double kTargetEntropy = -1;
  static constexpr double kLeastLogDeviation = -20, kMostLogDeviation = 2;

  explicit Agent(wick::Device device);

  /// From states to the mean and the log-deviation of the action before its tanh: (batch, 2).
  wick::nn::Sequential policy;
  /// From states and actions side by side to two estimates of the return: (batch, 2).
  wick::nn::Concat critics;
  /// A copy of the critics that follows them slowly.
  wick::nn::ModulePtr targets;
  /// Of the reward for entropy.
  wick::nn::Parameter logTemperature;
  wick::optim::Adam policyAdam, criticsAdam, temperatureAdam;
};

/// Reads the flags and trains, calling `learn` once for each step of the pendulum. Returns the exit status.
int runPendulum(int argc, char** argv, void (*learn)(Agent&, const Transitions&));

}  // namespace examples
