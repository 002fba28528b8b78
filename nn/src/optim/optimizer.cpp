#include "module/tree.h"
#include "optim/groups.h"

#include <wick/detail/storage.h>
#include <wick/nn/checkpoint.h>
#include <wick/tensor/factories.h>

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace wick::optim {

struct Optimizer::Tracker {
  /// Throws if the network is not what it was.
  nn::DistinctParameters current() const {
    require(core->module != nullptr, "the optimizer's module no longer exists");
    nn::DistinctParameters now = nn::distinctParameters(*core->module);
    require(nn::lastEditIn(*core->module) == lastEdit &&
                std::equal(now.begin(), now.end(), bindings.begin(), bindings.end(),
                           [](const nn::DistinctParameter& one, const nn::Binding* then) { return one.value == then; }),
            "the network has changed since this optimizer was made, by add, replace or share. Make a new optimizer.");
    return now;
  }

  void check(const GroupOptions& options) const {
    requireNotNegative(name.c_str(), "the learning rate", options.learningRate.value_or(0));
    requireNotNegative(name.c_str(), "weightDecay", options.weightDecay.value_or(0));
    requireNotNegative(name.c_str(), "momentum", options.momentum.value_or(0));
    require(groups->hasWeightDecay || !options.weightDecay, name, " has no weightDecay");
    require(groups->hasMomentum || !options.momentum, name, " has no momentum");
  }

  detail::Groups::Group& group(size_t number) const {
    require(number < groups->list.size(), name, " has ", groups->list.size(), " groups, and no group ", number);
    return groups->list[number];
  }

  std::string name;
  std::shared_ptr<nn::Core> core;
  uint64_t lastEdit = 0;
  size_t stateCount = 0;
  std::shared_ptr<detail::Groups> groups = std::make_shared<detail::Groups>();
  std::vector<nn::BindingPtr> keptAlive;  ///< so that no later binding can have the address of one in `bindings`
  std::vector<Parameter*> trainable;

  // One entry for each distinct parameter.
  std::vector<const nn::Binding*> bindings;
  std::vector<std::vector<std::string>> paths;
  std::vector<size_t> groupOf;
  std::vector<Parameter> parameters;
};

Optimizer::Optimizer(nn::Module& module, const char* name, const GroupOptions& options, size_t stateCount)
    : tracker_(std::make_unique<Tracker>()) {
  Tracker& t = *tracker_;
  t.name = name;
  t.groups->hasMomentum = options.momentum.has_value();
  t.groups->hasWeightDecay = options.weightDecay.has_value();
  t.check(options);
  t.groups->list.push_back(
      {options.learningRate.value_or(0), options.weightDecay.value_or(0), options.momentum.value_or(0)});

  nn::tieAliasedParameters(module);
  std::map<const nn::Binding*, std::vector<std::string>> paths;
  for (const nn::NamedSlot& named : nn::namedSlots(module)) {
    t.keptAlive.push_back(named.slot->value);
    paths[named.slot->value.get()].push_back(named.path);
  }
  for (const nn::DistinctParameter& parameter : nn::distinctParameters(module)) {
    t.bindings.push_back(parameter.value);
    t.paths.push_back(paths[parameter.value]);
  }
  t.core = nn::ModuleAccess::corePointer(module);
  t.lastEdit = nn::lastEditIn(module);
  t.stateCount = stateCount;
  t.groupOf.resize(t.bindings.size());
  t.parameters.resize(t.bindings.size());
}

Optimizer::Optimizer(nn::Module& module, double learningRate, size_t stateCount)
    : Optimizer(module, "Optimizer", {.learningRate = learningRate}, stateCount) {}

Optimizer::~Optimizer() = default;
Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;

Optimizer::Tracker& Optimizer::tracker() const {
  require(tracker_ != nullptr, "this optimizer was moved from");
  return *tracker_;
}

const std::shared_ptr<detail::Groups>& Optimizer::groups() const { return tracker().groups; }

size_t Optimizer::stateCount(const Parameter& /*parameter*/) const { return tracker().stateCount; }

size_t Optimizer::addGroup(const std::function<bool(const std::string&, const Tensor&)>& chooses,
                           const GroupOptions& options) {
  Tracker& t = tracker();
  t.check(options);
  checkGroup(options);
  const nn::DistinctParameters current = t.current();
  std::vector<size_t> groupOf = t.groupOf;
  for (size_t i = 0; i < current.size(); ++i) {
    for (const std::string& path : t.paths[i]) {
      if (chooses(path, current[i].value->tensor)) groupOf[i] = t.groups->list.size();
    }
  }
  require(groupOf != t.groupOf, t.name, ": the new group has none of the network's parameters",
          t.paths.empty() ? "" : ". The first one's path is " + t.paths[0][0]);

  const detail::Groups::Group first = t.group(0);
  t.groups->list.push_back({options.learningRate.value_or(first.learningRate),
                            options.weightDecay.value_or(first.weightDecay), options.momentum.value_or(first.momentum),
                            options.learningRate ? *options.learningRate / first.learningRate : 1});
  t.groupOf = groupOf;
  return t.groups->list.size() - 1;
}

size_t Optimizer::addGroup(nn::Module& part, const GroupOptions& options) {
  std::multimap<const void*, Tensor> values;
  for (const Tensor& value : part.parameters().first) values.emplace(addressOf(value), value);
  return addGroup(
      [&](const std::string& /*path*/, const Tensor& value) {
        const auto [first, last] = values.equal_range(addressOf(value));
        return std::any_of(first, last, [&](const auto& own) { return own.second.isSetTo(value); });
      },
      options);
}

size_t Optimizer::addGroup(const std::string& pattern, const GroupOptions& options) {
  return addGroup(
      [&](const std::string& path, const Tensor& /*value*/) { return fnmatch(pattern.c_str(), path.c_str(), 0) == 0; },
      options);
}

double Optimizer::learningRate(size_t group) const { return tracker().group(group).learningRate * groups()->warmUp; }

void Optimizer::setLearningRate(double learningRate) {
  tracker().check({.learningRate = learningRate});
  for (detail::Groups::Group& group : groups()->list) {
    if (std::isfinite(group.proportion)) group.learningRate = learningRate * group.proportion;
  }
}

void Optimizer::setLearningRate(double learningRate, size_t group) {
  Tracker& t = tracker();
  t.check({.learningRate = learningRate});
  t.group(group).learningRate = learningRate;
  const size_t end = group == 0 ? t.groups->list.size() : group + 1;
  for (size_t i = std::max<size_t>(group, 1); i < end; ++i)
    t.group(i).proportion = t.group(i).learningRate / t.group(0).learningRate;
}

const std::vector<Optimizer::Parameter*>& Optimizer::trainableParameters() {
  Tracker& t = tracker();
  const nn::DistinctParameters current = t.current();
  t.trainable.clear();
  for (size_t i = 0; i < current.size(); ++i) {
    if (!current[i].trainable) continue;
    nn::noteUpdate(current[i]);
    Parameter& parameter = t.parameters[i];
    const Tensor& value = parameter.value = current[i].value->tensor;
    parameter.gradient = current[i].gradient->tensor;
    parameter.learningRate = learningRate(t.groupOf[i]);
    parameter.weightDecay = t.group(t.groupOf[i]).weightDecay;
    parameter.momentum = t.group(t.groupOf[i]).momentum;
    while (parameter.state.size() < stateCount(parameter)) parameter.state.push_back(zerosLike(value));
    for (Tensor& state : parameter.state) {
      if (state.dtype() != value.dtype() || state.device() != value.device())
        state = state.to(value.device()).to(value.dtype());
    }
    t.trainable.push_back(&parameter);
  }
  return t.trainable;
}

void Optimizer::step() {
  for (Parameter* parameter : trainableParameters()) {
    ++parameter->steps;
    update(*parameter);
  }
}

void Optimizer::checkpoint(nn::Archive& archive) {
  Tracker& t = tracker();
  const nn::DistinctParameters current = t.current();
  archive.same("type", t.name);
  archive.same("groups", t.groups->list.size());
  archive.value("warmUp", t.groups->warmUp);
  requireShare(t.name.c_str(), "the warm-up", t.groups->warmUp);
  for (size_t i = 0; i < t.groups->list.size(); ++i) {
    nn::Archive own = archive.within(message("group.", i));
    detail::Groups::Group& group = t.group(i);
    own.value("learningRate", group.learningRate);
    own.value("weightDecay", group.weightDecay);
    own.value("momentum", group.momentum);
    own.value("proportion", group.proportion);
    for (const double setting : {group.learningRate, group.weightDecay, group.momentum})
      requireNotNegative(t.name.c_str(), "a group's setting", setting);
  }
  std::set<std::string> names;
  for (size_t i = 0; i < current.size(); ++i) {
    // A module and its replica have one value with two gradients, and so come twice.
    std::string name = t.paths[i][0];
    while (!names.insert(name).second) name += "'";
    nn::Archive own = archive.within("parameter." + name);
    Parameter& parameter = t.parameters[i];
    own.same("group", t.groupOf[i]);
    own.value("steps", parameter.steps);
    own.value("state", parameter.state);
    require(parameter.steps >= 0 && parameter.steps < INT64_MAX, t.name, ": ", name, " has had ", parameter.steps,
            " steps");
    for (const Tensor& state : parameter.state) {
      require(state.defined() && state.sizes() == current[i].value->tensor.sizes(), t.name, ": the state of ", name,
              " must have the shape ", current[i].value->tensor.sizes(), ", but it has ", state.sizes());
    }
  }
}

}  // namespace wick::optim
