// The twin of examples/pendulum.cpp whose gradients are derived by hand. It takes the same flags and draws the same
// random numbers, so the difference in time is the cost of the tape.
#include "support/pendulum_task.h"

#include <wick/tensor/math.h>

#include <cmath>
#include <numbers>

using namespace wick;
using examples::Agent;

namespace {

/// action = tanh(mean + spread), where spread = exp(logDeviation) * noise.
struct Action {
  explicit Action(const Tensor& out)
      : logDeviation(clamp(out.narrow(1, 1, 1), Agent::kLeastLogDeviation, Agent::kMostLogDeviation)) {
    const Tensor noise = randn(logDeviation.sizes(), out.dtype(), out.device());
    spread = exp(logDeviation) * noise;
    const Tensor u = out.narrow(1, 0, 1) + spread;
    value = tanh(u);
    const double constant = -0.5 * std::log(2 * std::numbers::pi) - 2 * std::numbers::ln2;
    logProbability = -0.5 * noise * noise - logDeviation + 2 * (u + softPlus(-2 * u)) + constant;
  }

  Tensor logDeviation, spread, value, logProbability;
};

void learnByHand(Agent& agent, const examples::Transitions& batch) {
  const auto count = static_cast<double>(batch.states.size(0));
  const Tensor temperature = exp(agent.logTemperature.weight);

  const Action next(agent.policy.predict(batch.nextStates));
  const Tensor nextEstimates = agent.targets->predict(cat({batch.nextStates, next.value}, 1));
  const Tensor nextWorth = minimum(nextEstimates.narrow(1, 0, 1), nextEstimates.narrow(1, 1, 1));
  const Tensor goal = batch.rewards + Agent::kDiscount * (nextWorth - temperature * next.logProbability);
  const Tensor taken = cat({batch.states, batch.actions}, 1);
  agent.critics.zeroGradParameters();
  agent.critics.backward(taken, (agent.critics.forward(taken).tensor() - goal) / count, nn::Pass{.gradInput = false});
  agent.criticsAdam.step();

  const Tensor out = agent.policy.forward(batch.states);
  const Action action(out);
  const Tensor tried = cat({batch.states, action.value}, 1);
  const Tensor estimates = agent.critics.forward(tried);
  const Tensor gradFirst = (estimates.narrow(1, 0, 1) <= estimates.narrow(1, 1, 1)) * (-1 / count);
  const Tensor gradTried = agent.critics.backwardInput(tried, cat({gradFirst, -1 / count - gradFirst}, 1));
  const Tensor gradLogProbability = temperature / count;
  const Tensor gradU =
      kernels::tanhBackward(gradTried.narrow(1, 3, 1), action.value) + action.value * (2 * gradLogProbability);
  const Tensor gradLogDeviation =
      (gradU * action.spread - gradLogProbability) * (out.narrow(1, 1, 1) == action.logDeviation);
  agent.policy.zeroGradParameters();
  agent.policy.backward(batch.states, cat({gradU, gradLogDeviation}, 1), nn::Pass{.gradInput = false});
  agent.policyAdam.step();

  agent.logTemperature.gradWeight.copy(-mean(action.logProbability) - Agent::kTargetEntropy);
  agent.temperatureAdam.step();
}

}  // namespace

int main(int argc, char** argv) { return examples::runPendulum(argc, argv, learnByHand); }
