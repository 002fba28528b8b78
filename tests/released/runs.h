// What both a release and today's wick compile: the training runs whose checkpoints are kept, and a user's layer.
#pragma once

#include <wick/nn.h>

namespace released {

/// It has a name that wick took after version 0.1.0, and computes something else.
struct Mish : wick::nn::Layer<Mish, wick::nn::MulConstant> {
  Mish() : Layer(3) {}
  void declare(wick::nn::Fields& /*f*/) {}
};

inline std::vector<std::string> runNames() {
  return {"SGD",  "Adam",   "AdamW",  "RMSprop",  "Adagrad", "Adadelta",     "LBFGS",
          "Step", "Cosine", "WarmUp", "OneCycle", "Plateau", "WarmUp-Cosine"};
}

/// A network with noise and running statistics, a loader, and what the name says.
class Run {
 public:
  explicit Run(const std::string& name) {
    using namespace wick::optim;
    net.to(wick::DType::Float64);
    if (name == "LBFGS") net.evaluate();
    if (name == "LBFGS")
      optimizer_ = std::make_unique<LBFGS>(net, LBFGSOptions{.learningRate = 0.1, .maxIterations = 2});
    if (name == "Adam") optimizer_ = std::make_unique<Adam>(net);
    if (name == "AdamW") optimizer_ = std::make_unique<AdamW>(net);
    if (name == "RMSprop")
      optimizer_ = std::make_unique<RMSprop>(net, RMSpropOptions{.momentum = 0.5, .centered = true});
    if (name == "Adagrad") optimizer_ = std::make_unique<Adagrad>(net, AdagradOptions{.learningRateDecay = 0.1});
    if (name == "Adadelta") optimizer_ = std::make_unique<Adadelta>(net);
    if (optimizer_ == nullptr)
      optimizer_ = std::make_unique<SGD>(net, SGDOptions{.learningRate = 0.1, .momentum = 0.9});
    if (name != "LBFGS") optimizer_->addGroup("*.bias", {.learningRate = 0.02});
    checkpoint.add("optimizer", *optimizer_).add("loader", loader_);

    if (name == "Step") schedule<StepSchedule>("step", StepOptions{.every = 2, .factor = 0.5});
    if (name.starts_with("WarmUp")) schedule<WarmUpSchedule>("warmUp", WarmUpOptions{.steps = 7});
    if (name.ends_with("Cosine"))
      schedule<CosineSchedule>("cosine", CosineOptions{.steps = 9, .minLearningRate = 1e-3});
    if (name == "OneCycle") schedule<OneCycleSchedule>("oneCycle", OneCycleOptions{.steps = 12});
    if (name == "Plateau") schedule<PlateauSchedule>("plateau", PlateauOptions{.factor = 0.5, .patience = 2});
  }

  /// Tells `afterStep` how many steps are left.
  void train(int steps, const std::function<void(int)>& afterStep = {}) {
    while (true) {
      for (const auto& batch : loader_) {
        const auto& [x, y] = batch;
        step(x, y);
        if (--steps == 0) return;
        if (afterStep) afterStep(steps);
      }
    }
  }

  wick::nn::Sequential net{wick::nn::BatchNormalization(2), wick::nn::Dropout(0.2), wick::nn::Linear(2, 1)};
  wick::nn::Checkpoint checkpoint{net};

 private:
  template <class Schedule, class Options>
  void schedule(const std::string& name, const Options& options) {
    const auto made = std::make_shared<Schedule>(*optimizer_, options);
    checkpoint.add(name, *made);
    schedules_.emplace_back([made] {
      if constexpr (requires { made->step(); }) {
        made->step();
      } else {
        made->step(1);  // a score that never improves
      }
    });
  }

  void step(const wick::nn::Value& x, const wick::nn::Value& y) {
    const auto evaluate = [&] {
      wick::nn::MSECriterion criterion;
      net.zeroGradParameters();
      const wick::Tensor output = net.forward(x);
      net.backward(x, criterion.backward(output, y));
      return criterion.forward(output, y);
    };
    if (auto* lbfgs = dynamic_cast<wick::optim::LBFGS*>(optimizer_.get())) {
      lbfgs->step(evaluate);
    } else {
      evaluate();
      optimizer_->step();
    }
    for (const auto& stepSchedule : schedules_) stepSchedule();
  }

  wick::Tensor samples_ = wick::sin(wick::arange(36, wick::DType::Float64) * 2).view({12, 3});
  wick::data::Loader loader_{samples_.narrow(1, 0, 2), samples_.narrow(1, 2, 1), {.batchSize = 4, .shuffle = true}};
  std::unique_ptr<wick::optim::Optimizer> optimizer_;
  std::vector<std::function<void()>> schedules_;
};

constexpr int kStepsBeforeSaving = 4;  // which is in the middle of an epoch
constexpr int kStepsAfterSaving = 5;

}  // namespace released
