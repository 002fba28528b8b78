#pragma once

#include <wick/nn/module.h>

#include <optional>

namespace wick::nn {
class Archive;
}

namespace wick::optim {

namespace detail {
struct Groups;

/// Tells a captured step whether its owner is still where it was: the token expires when that is moved or destroyed.
struct Anchor {
  Anchor() = default;
  Anchor(Anchor&& other) noexcept { other.token = nullptr; }
  Anchor& operator=(Anchor&& other) noexcept {
    token = other.token = nullptr;
    return *this;
  }
  ~Anchor() = default;

  std::shared_ptr<const void> token;
};
}  // namespace detail

/// What a group of parameters has of its own. The rest is the optimizer's.
struct GroupOptions {
  std::optional<double> learningRate = {};
  std::optional<double> weightDecay = {};
  std::optional<double> momentum = {};  ///< Adam's beta1
};

/// Updates a module's trainable parameters from their gradients, a tied one once. It follows the module through moves,
/// `to` and `getParameters`.
class WICK_EXPORT Optimizer {
 public:
  virtual ~Optimizer();
  Optimizer(Optimizer&& other) noexcept;
  Optimizer& operator=(Optimizer&& other) noexcept;

  /// It does not zero the gradients. Throws if the module is gone, or has had `add`, `replace` or `share` since.
  void step();

  /// Moves parameters out of the group that they are in, at first group 0, and returns the new group's number. They are
  /// those of a part of the network, or with a path that matches, such as "*.bias", or that a function chooses.
  /// Throws if there are none.
  size_t addGroup(nn::Module& part, const GroupOptions& options);
  size_t addGroup(const std::string& pattern, const GroupOptions& options);
  size_t addGroup(const std::function<bool(const std::string& path, const Tensor& value)>& chooses,
                  const GroupOptions& options);

  /// What the next step will use.
  double learningRate() const { return learningRate(0); }
  double learningRate(size_t group) const;
  /// Sets that of group 0. The other groups keep their proportion to it.
  void setLearningRate(double learningRate);
  void setLearningRate(double learningRate, size_t group);

  /// For `nn::Checkpoint`. An override calls it.
  virtual void checkpoint(nn::Archive& archive);

 protected:
  /// One parameter, and what is kept for it between steps.
  struct Parameter {
    Tensor value;
    Tensor gradient;
    std::vector<Tensor> state;  ///< shaped like the value, and zero at first
    int64_t steps = 0;          ///< including this one
    double learningRate = 0;    ///< these three are its group's
    double weightDecay = 0;
    double momentum = 0;
  };

  /// `name` is for errors and checkpoints. `options` has the learning rate, and what else the rule takes from a group.
  Optimizer(nn::Module& module, const char* name, const GroupOptions& options, size_t stateCount);
  Optimizer(nn::Module& module, double learningRate, size_t stateCount);

  /// Those that are not frozen, up to date. Throws as `step` does.
  const std::vector<Parameter*>& trainableParameters();

 private:
  friend class Schedule;

  virtual void update(const Parameter& parameter) = 0;
  /// By default, the constructor's.
  virtual size_t stateCount(const Parameter& parameter) const;
  /// Throws if the rule cannot take these.
  virtual void checkGroup(const GroupOptions& /*options*/) const {}

  struct Tracker;
  Tracker& tracker() const;
  const std::shared_ptr<detail::Groups>& groups() const;

  const std::vector<Parameter*>& refreshParameters();
  void updateAll();
  void joinCapturedStep();

  std::unique_ptr<Tracker> tracker_;
  detail::Anchor anchor_;
};

}  // namespace wick::optim
