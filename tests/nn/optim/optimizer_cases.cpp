#include "nn/optim/optimizer_cases.h"

namespace test {
namespace {

using OptimizerRecipe = void (*)(OptimizerCase&);

template <class Rule, class Options>
void useRule(OptimizerCase& c, const Options& options) {
  c.optimizer.reset(new Rule(c.net, options));
}

template <class Schedule, class Options>
void useSchedule(OptimizerCase& c, const Options& options) {
  auto* schedule = new Schedule(*c.optimizer, options);
  c.schedules.emplace_back(static_cast<optim::Schedule*>(schedule));
  c.scheduleSteps.emplace_back([schedule]([[maybe_unused]] double loss) {
    if constexpr (std::is_same_v<Schedule, optim::PlateauSchedule>) {
      schedule->step(loss);
    } else {
      schedule->step();
    }
  });
}

void useSGD(OptimizerCase& c) { useRule<optim::SGD>(c, optim::SGDOptions{0.1, 0.9}); }

void useGroups(OptimizerCase& c) {
  useRule<optim::AdamW>(c, optim::AdamWOptions{.learningRate = 0.01, .weightDecay = 0.3});
  c.optimizer->addGroup("*.bias", {.weightDecay = 0});
  c.optimizer->addGroup(*c.net.get(2), {.learningRate = 0.05, .momentum = 0.5});
}

const std::map<std::string, OptimizerRecipe>& optimizerRecipes() {
  using namespace optim;
  using C = OptimizerCase;
  // clang-format off
  static const std::map<std::string, OptimizerRecipe> recipes{
      {"sgd", useSGD},
      {"sgd-nesterov", [](C& c) { useRule<SGD>(c, SGDOptions{0.05, 0.8, true, 0.1}); }},
      {"adam", [](C& c) { useRule<Adam>(c, AdamOptions{0.02, 0.8, 0.9, 1e-3, 0.1}); }},
      {"adamw", [](C& c) { useRule<AdamW>(c, AdamWOptions{}); }},
      {"adamw-options", [](C& c) { useRule<AdamW>(c, AdamWOptions{0.02, 0.8, 0.9, 1e-3, 0.5}); }},
      {"rmsprop", [](C& c) { useRule<RMSprop>(c, RMSpropOptions{}); }},
      {"rmsprop-momentum", [](C& c) { useRule<RMSprop>(c, RMSpropOptions{0.003, 0.9, 1e-3, 0, 0.7}); }},
      {"rmsprop-centered", [](C& c) { useRule<RMSprop>(c, RMSpropOptions{0.003, 0.99, 1e-3, 0.1, 0, true}); }},
      {"adagrad", [](C& c) { useRule<Adagrad>(c, AdagradOptions{}); }},
      {"adagrad-options", [](C& c) { useRule<Adagrad>(c, AdagradOptions{0.1, 0.05, 0.1, 0.2, 1e-3}); }},
      {"adadelta", [](C& c) { useRule<Adadelta>(c, AdadeltaOptions{}); }},
      {"adadelta-options", [](C& c) { useRule<Adadelta>(c, AdadeltaOptions{0.5, 0.8, 1e-3, 0.1}); }},
      {"lbfgs", [](C& c) { useRule<LBFGS>(c, LBFGSOptions{0.2, 2, 3, 1e-7, 1e-9, 5}); }},
      {"lbfgs-search", [](C& c) { useRule<LBFGS>(c, LBFGSOptions{1, 1, 9, 1e-7, 1e-9, 100, true}); }},
      {"lbfgs-long", [](C& c) { useRule<LBFGS>(c, LBFGSOptions{100, 1, 9, 1e-7, 1e-9, 2, true}); }},
      {"lbfgs-short", [](C& c) { useRule<LBFGS>(c, LBFGSOptions{0.001, 2, 4, 1e-7, 1e-9, 100, true}); }},
      {"groups", useGroups},
      {"frozen", [](C& c) { useRule<AdamW>(c, AdamWOptions{0.01}); c.net.get(0)->setTrainable(false); }},
      {"step", [](C& c) { useGroups(c); useSchedule<StepSchedule>(c, StepOptions{7, 0.6}); }},
      {"cosine", [](C& c) { useGroups(c); useSchedule<CosineSchedule>(c, CosineOptions{50, 0.002}); }},
      {"warm-up", [](C& c) { useSGD(c); useSchedule<WarmUpSchedule>(c, WarmUpOptions{12, 0.1}); }},
      {"warm-up-and-cosine", [](C& c) {
         useSGD(c);
         useSchedule<WarmUpSchedule>(c, WarmUpOptions{12, 0.1});
         useSchedule<CosineSchedule>(c, CosineOptions{50});
       }},
      {"one-cycle", [](C& c) { useSGD(c); useSchedule<OneCycleSchedule>(c, OneCycleOptions{51}); }},
      {"one-cycle-linear", [](C& c) {
         useGroups(c);
         useSchedule<OneCycleSchedule>(c, OneCycleOptions{51, 0.45, 10, 5, true, 0.85, 0.95, true});
       }},
      {"plateau", [](C& c) { useSGD(c); useSchedule<PlateauSchedule>(c, PlateauOptions{0.5, 2, 0.05, 3, 0.005}); }},
      {"plateau-max", [](C& c) { useSGD(c); useSchedule<PlateauSchedule>(c, PlateauOptions{.maximize = true}); }},
  };
  // clang-format on
  return recipes;
}

}  // namespace

const std::vector<std::string>& OptimizerCase::names() {
  static const auto names = [] {
    std::vector<std::string> all;
    for (const auto& [name, recipe] : optimizerRecipes()) all.push_back(name);
    return all;
  }();
  return names;
}

OptimizerCase::OptimizerCase(const std::string& name, nn::Sequential& net) : net(net) {
  optimizerRecipes().at(name)(*this);
}

double OptimizerCase::step(const Tensor& x, const Tensor& y) {
  const auto evaluate = [&] {
    nn::MSECriterion criterion;
    net.zeroGradParameters();
    const Tensor guess = net.forward(x);
    net.backward(x, criterion.backward(guess, y));
    return criterion.forward(guess, y);
  };
  auto* lbfgs = dynamic_cast<optim::LBFGS*>(optimizer.get());
  const double loss = lbfgs != nullptr ? lbfgs->step(evaluate) : evaluate();
  if (lbfgs == nullptr) optimizer->step();
  for (const auto& stepSchedule : scheduleSteps) stepSchedule(loss);
  return loss;
}

void OptimizerCase::checkpoint(nn::Archive& archive) {
  archive.value("optimizer", *optimizer);
  for (size_t i = 0; i < schedules.size(); ++i) archive.value("schedule" + std::to_string(i), *schedules[i]);
}

}  // namespace test
