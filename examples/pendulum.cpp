// Soft actor-critic (Haarnoja et al., 2018) learns to swing a pendulum upright. Its losses pass through a sampled
// action and through several networks, and a tape finds their gradients. support/pendulum_task.cpp has the simulation
// and the loop.
#include "support/pendulum_task.h"

#include <wick/tape.h>

using namespace wick;
using examples::Agent;

namespace {

/// An action for each state, from the policy's output.
nn::TanhNormal::Draw act(const Var& out) {
  const Var logDeviation = clamp(out.narrow(1, 1, 1), Agent::kLeastLogDeviation, Agent::kMostLogDeviation);
  return nn::TanhNormal(out.narrow(1, 0, 1), exp(logDeviation)).rsampleWithLogProbability();
}

/// The lower of the two critics' estimates, which counters their optimism.
Var cautious(const Var& estimates) { return minimum(estimates.narrow(1, 0, 1), estimates.narrow(1, 1, 1)); }

void learn(Agent& agent, const examples::Transitions& batch) {
  nn::Tape tape;
  const Tensor temperature = exp(agent.logTemperature.weight);
  const auto improve = [&](nn::Module& module, optim::Adam& adam, const Var& loss) {
    module.zeroGradParameters();
    tape.backward(loss, module);
    adam.step();
  };

  // The critics learn the reward plus the worth of the next state. That goal is a constant, so it needs no tape.
  const auto next = act(Var(agent.policy.predict(batch.nextStates)));
  const Var nextEstimates(agent.targets->predict(cat({batch.nextStates, next.value.value()}, 1)));
  const Var goal = batch.rewards + Agent::kDiscount * (cautious(nextEstimates) - temperature * next.logProbability);
  improve(agent.critics, agent.criticsAdam,
          mean(pow(tape(agent.critics, cat({batch.states, batch.actions}, 1)) - goal, 2)));

  // The policy seeks actions that the critics rate highly, and entropy. The critics only pass the gradient on.
  const auto [actions, logProbability] = act(tape(agent.policy, batch.states));
  const Var worth = cautious(tape(agent.critics, cat({Var(batch.states), actions}, 1)));
  improve(agent.policy, agent.policyAdam, mean(temperature * logProbability - worth));

  // The temperature rises while the entropy is below its target.
  improve(agent.logTemperature, agent.temperatureAdam,
          tape(agent.logTemperature) * (-mean(logProbability.value()) - Agent::kTargetEntropy));
}

}  // namespace

int main(int argc, char** argv) { return examples::runPendulum(argc, argv, learn); }
