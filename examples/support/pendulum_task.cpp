#include "support/pendulum_task.h"

#include "support/run.h"
#include "support/svg.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace examples {
namespace {

using namespace wick;

constexpr int64_t kEpisodeSteps = 200;
constexpr int64_t kEpisodesInEpoch = 10;
constexpr int64_t kTestEpisodes = 100;
constexpr double kTargetsPace = 0.01;
constexpr double kStepSeconds = 0.05;
constexpr double kTurn = 2 * std::numbers::pi;

/// Gymnasium's Pendulum-v1. The motor is too weak to lift it, so it must be swung up. Upright, the angle is 0.
struct Pendulum {
  /// Returns the reward, which is at most 0.
  double step(double action) {
    const double torque = 2 * std::clamp(action, -1.0, 1.0);
    const double cost = std::pow(std::remainder(angle, kTurn), 2) + 0.1 * speed * speed + 0.001 * torque * torque;
    speed = std::clamp(speed + (15 * std::sin(angle) + 3 * torque) * kStepSeconds, -8.0, 8.0);
    angle += speed * kStepSeconds;
    return -cost;
  }

  Tensor state() const { return fromData({std::cos(angle), std::sin(angle), speed}, {1, 3}).to(DType::Float32); }

  double angle, speed;
};

/// (count, 2): any angle, and a small speed.
Tensor randomStarts(int64_t count, Generator& generator) {
  return (rand({count, 2}, DType::Float64, {}, generator) - 0.5) * fromData({kTurn, 2.0}, {2});
}

/// Every transition so far, one in each row.
class ReplayBuffer {
 public:
  ReplayBuffer(int64_t capacity, Device device) : rows_(zeros({capacity, 8}, DType::Float32, device)) {}

  void add(const Tensor& state, double action, double reward, const Tensor& nextState) {
    rows_.narrow(0, count_++, 1)
        .copy(cat({state, fromData({action, reward}, {1, 2}).to(DType::Float32), nextState}, 1));
  }

  /// The members of `Transitions`, in their order.
  nn::Table sample(int64_t batchSize) const {
    const Tensor batch = indexSelect(rows_, 0, randint(0, count_, {batchSize}, rows_.device()));
    return {batch.narrow(1, 0, 3), batch.narrow(1, 3, 1), batch.narrow(1, 4, 1), batch.narrow(1, 5, 3)};
  }

  void checkpoint(nn::Archive& archive) {
    Tensor used = rows_.narrow(0, 0, count_);
    archive.value("rows", used);
    if (archive.restoring()) rows_.narrow(0, 0, count_ = used.size(0)).copy(used);
  }

 private:
  Tensor rows_;
  int64_t count_ = 0;
};

nn::Sequential hiddenLayers(int64_t inputSize, int64_t outputSize) {
  return {nn::Linear(inputSize, 64), nn::ReLU(), nn::Linear(64, 64), nn::ReLU(), nn::Linear(64, outputSize)};
}

struct Trials {
  double meanReturn = 0;
  std::vector<Curve> angles;  ///< of a few episodes, in degrees from upright
};

/// Runs the policy without its noise, from starts that are the same for every seed.
Trials testPolicy(nn::Module& policy, Device device) {
  Generator generator(0);
  const Tensor starts = randomStarts(kTestEpisodes, generator);
  std::vector<Pendulum> pendulums;
  for (int64_t i = 0; i < kTestEpisodes; ++i) pendulums.push_back({starts.at({i, 0}), starts.at({i, 1})});
  Trials trials{.angles = std::vector<Curve>(5)};
  std::vector<Tensor> states(kTestEpisodes);
  std::vector<double> actions(kTestEpisodes);
  for (int64_t step = 0; step < kEpisodeSteps; ++step) {
    std::transform(pendulums.begin(), pendulums.end(), states.begin(), std::mem_fn(&Pendulum::state));
    tanh(policy.predict(cat(states).to(device)).tensor().select(1, 0)).copyTo(actions);
    for (size_t i = 0; i < trials.angles.size(); ++i) {
      trials.angles[i].points.emplace_back(static_cast<double>(step) * kStepSeconds,
                                           std::abs(std::remainder(pendulums[i].angle, kTurn)) * 360 / kTurn);
    }
    for (int64_t i = 0; i < kTestEpisodes; ++i) trials.meanReturn += pendulums[i].step(actions[i]) / kTestEpisodes;
  }
  return trials;
}

void trainAgent(Run& run, void (*learn)(Agent&, const Transitions&)) {
  run.setUp("pendulum");
  Agent agent(run.device);
  const Tensor critics = agent.critics.getParameters().first;
  const Tensor targets = agent.targets->getParameters().first;
  ReplayBuffer replay(run.epochs * kEpisodesInEpoch * kEpisodeSteps, run.device);

  // The run counts an episode as one step, whose loss is minus its return.
  data::Loader episodes(zeros({kEpisodesInEpoch}), zeros({kEpisodesInEpoch}), {.batchSize = 1});
  run.keep("critics", agent.critics);
  run.keep("targets", *agent.targets);
  run.keep("logTemperature", agent.logTemperature);
  run.keep("criticsAdam", agent.criticsAdam);
  run.keep("temperatureAdam", agent.temperatureAdam);
  run.keep("replay", replay);
  run.start(agent.policy, agent.policyAdam, episodes);

  auto improve = nn::capture([&](const nn::Value& batch) {
    learn(agent, {batch[0], batch[1], batch[2], batch[3]});
    (targets *= 1 - kTargetsPace).add(critics, kTargetsPace);
  });
  while (run.hasEpochsLeft()) {
    for ([[maybe_unused]] const auto& episode : episodes) {
      agent.criticsAdam.setLearningRate(agent.policyAdam.learningRate());
      agent.temperatureAdam.setLearningRate(agent.policyAdam.learningRate());
      const Tensor start = randomStarts(1, defaultGenerator());
      Pendulum pendulum{start.at({0, 0}), start.at({0, 1})};
      double episodeReturn = 0;
      for (int64_t step = 0; step < kEpisodeSteps; ++step) {
        const Tensor state = pendulum.state();
        const Tensor out = agent.policy.predict(state.to(run.device)).to(Device::cpu());
        const double logDeviation = std::clamp(out.at({0, 1}), Agent::kLeastLogDeviation, Agent::kMostLogDeviation);
        const double action = std::tanh(out.at({0, 0}) + std::exp(logDeviation) * randn({}).item());
        const double reward = pendulum.step(action);
        episodeReturn += reward;
        replay.add(state, action, reward, pendulum.state());
        improve(replay.sample(run.batchSize));
      }
      run.endStep(-episodeReturn);
    }
    run.endEpoch("mean return " + fixed(testPolicy(agent.policy, run.device).meanReturn, 1));
  }
  run.saveResults(agent.policy);
  run.saveText("-swings.svg", curvesSvg("Degrees from upright, from five starts", "seconds",
                                        testPolicy(agent.policy, run.device).angles));
}

}  // namespace

Agent::Agent(Device device)
    : policy(hiddenLayers(3, 2)),
      critics(nn::Concat(1).add(hiddenLayers(4, 1)).add(hiddenLayers(4, 1))),
      targets(critics.clone()),
      policyAdam(policy),
      criticsAdam(critics),
      temperatureAdam(logTemperature) {
  for (nn::Module* module : std::initializer_list<nn::Module*>{&policy, &critics, targets.get(), &logTemperature})
    module->to(device);
}

int runPendulum(int argc, char** argv, void (*learn)(Agent&, const Transitions&)) {
  CommandLine flags("Learns to swing a pendulum upright, by soft actor-critic. An epoch is 10 episodes of 200 steps.");
  Run run(flags, /*epochs*/ 5, /*batch size*/ 100, /*learning rate*/ 0.004);
  return flags.run(argc, argv, [&] { trainAgent(run, learn); });
}

}  // namespace examples
