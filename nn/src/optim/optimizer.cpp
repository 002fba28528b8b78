#include "module/registry.h"
#include "module/step_parts.h"
#include "optim/groups.h"

#include <wick/detail/recording.h>
#include <wick/detail/together.h>
#include <wick/nn/checkpoint.h>
#include <wick/optim/optimizers.h>
#include <wick/tensor/factories.h>

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace wick::optim {
namespace {

/// Whether its `update` is known to do nothing but call the kernel of its rule.
bool isStockOptimizer(const Optimizer& optimizer) {
  const std::type_info& type = typeid(optimizer);
  return type == typeid(SGD) || type == typeid(Adam) || type == typeid(AdamW) || type == typeid(RMSprop) ||
         type == typeid(Adagrad) || type == typeid(Adadelta);
}

void refuseToRecordSetting() {
  wick::detail::refuseToRecord("sets a learning rate", "Set it between steps, or step a schedule.");
}

}  // namespace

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

double Optimizer::learningRate(size_t group) const {
  wick::detail::refuseToRecord("reads a learning rate on the host", "Read it between steps.");
  return tracker().group(group).learningRate * groups()->warmUp;
}

void Optimizer::setLearningRate(double learningRate) {
  refuseToRecordSetting();
  tracker().check({.learningRate = learningRate});
  for (detail::Groups::Group& group : groups()->list) {
    if (std::isfinite(group.proportion)) group.learningRate = learningRate * group.proportion;
  }
}

void Optimizer::setLearningRate(double learningRate, size_t group) {
  refuseToRecordSetting();
  Tracker& t = tracker();
  t.check({.learningRate = learningRate});
  t.group(group).learningRate = learningRate;
  const size_t end = group == 0 ? t.groups->list.size() : group + 1;
  for (size_t i = std::max<size_t>(group, 1); i < end; ++i)
    t.group(i).proportion = t.group(i).learningRate / t.group(0).learningRate;
}

const std::vector<Optimizer::Parameter*>& Optimizer::trainableParameters() {
  wick::detail::refuseToRecord("uses an optimizer with a step of its own, which reads host counters",
                               "Call it after the captured step.");
  return refreshParameters();
}

const std::vector<Optimizer::Parameter*>& Optimizer::refreshParameters() {
  Tracker& t = tracker();
  const nn::DistinctParameters current = t.current();
  t.trainable.clear();
  for (size_t i = 0; i < current.size(); ++i) {
    if (!current[i].trainable) continue;
    nn::noteUpdate(current[i]);
    Parameter& parameter = t.parameters[i];
    const Tensor& value = parameter.value = current[i].value->tensor;
    parameter.gradient = current[i].gradient->tensor;
    const detail::Groups::Group& group = t.groups->list[t.groupOf[i]];
    parameter.learningRate = group.learningRate * t.groups->warmUp;
    parameter.weightDecay = group.weightDecay;
    parameter.momentum = group.momentum;
    while (parameter.state.size() < stateCount(parameter)) parameter.state.push_back(zerosLike(value));
    for (Tensor& state : parameter.state) {
      if (state.dtype() != value.dtype() || state.device() != value.device())
        state = state.to(value.device()).to(value.dtype());
    }
    t.trainable.push_back(&parameter);
  }
  return t.trainable;
}

void Optimizer::updateAll() {
  for (Parameter* parameter : refreshParameters()) {
    ++parameter->steps;
    update(*parameter);
  }
}

void Optimizer::joinCapturedStep() {
  Tracker& t = tracker();
  t.current();
  nn::noteInCapturedStep(*t.core->module);
  nn::StepParts::current()->add(tokenOf(anchor_), [this, &t](nn::Fingerprint& print) {
    for (size_t i = 0; i < t.parameters.size(); ++i) {
      // The rule that the next step will use depends on the momentum that it will have.
      Parameter& parameter = t.parameters[i];
      parameter.momentum = t.groups->list[t.groupOf[i]].momentum;
      print.insert(print.end(), {parameter.steps == 0, parameter.value.defined() ? stateCount(parameter) : 0});
      for (const Tensor& state : parameter.state) print.push_back(reinterpret_cast<uintptr_t>(addressOf(state)));
    }
  });
}

void Optimizer::step() {
  if (nn::StepParts::current() != nullptr) joinCapturedStep();
  if (isStockOptimizer(*this)) return wick::detail::updateTogether([this] { updateAll(); });
  const wick::detail::Recording* recording = wick::detail::Recording::current();
  if (recording == nullptr) return updateAll();

  // A replay renews the constants of the update kernels. Those of any other operation would stay as they are.
  refreshParameters();
  wick::detail::updateTogether([this, recording, before = recording->time()] {
    updateAll();
    if (recording->time() == before) return;
    wick::detail::refuseToRecord(
        message("uses the optimizer ", nn::registry<nn::Module>().displayName(typeid(*this)),
                ", whose update reads host counters, such as the learning rate and the step count"),
        "Write its update with <wick/kernels/updates.h> alone, or call its step after the captured one.");
  });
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
