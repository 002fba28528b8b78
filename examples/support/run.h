#pragma once

#include "support/command_line.h"
#include "support/progress.h"

#include <wick/nn.h>

#include <optional>

namespace examples {

/// What every example's training run has: the usual flags, a schedule, checkpoints, a progress bar, and files of
/// results.
///
///     run.start(net, adam, loader);
///     while (run.hasEpochsLeft()) {
///       for (const auto& [x, y] : loader) run.endStep(step(x, y));
///       run.endEpoch();
///     }
class Run {
 public:
  Run(CommandLine& flags, int64_t defaultEpochs, int64_t defaultBatchSize, double defaultLearningRate);
  virtual ~Run() = default;

  /// Acts on the flags. The files of results will be named after `name`.
  void setUp(const std::string& name);
  /// Puts a variable of the program's own in the checkpoint. Call it before `start`.
  template <class T>
  void keep(const std::string& name, T& value) {
    kept_.emplace_back([name, &value](wick::nn::Checkpoint& checkpoint) { checkpoint.add(name, value); });
  }
  /// Gives the optimizer a rate that rises for the first steps and then falls to 0 along half a cosine. With --resume,
  /// restores all three and what is kept.
  void start(wick::nn::Module& net, wick::optim::Optimizer& optimizer, wick::data::Loader& loader);

  bool hasEpochsLeft() const { return epochsDone_ < epochs; }
  /// Call it last in a step. It saves NAME-checkpoint.safetensors when that is due, and after Ctrl-C saves and exits.
  void endStep(double loss) { endStep(wick::full({}, loss, wick::DType::Float64)); }
  /// Losses on a GPU are read many at a time, so that the host seldom waits for it.
  void endStep(const wick::Tensor& loss);
  /// Prints the epoch's mean loss and `remark`, and saves the checkpoint.
  void endEpoch(const std::string& remark = "");

  /// Writes NAME.safetensors, whose path it returns, and NAME-loss.svg.
  std::filesystem::path saveResults(const wick::nn::Module& net) const;
  /// Writes NAME + `ending`, whole or not at all.
  void saveText(const std::string& ending, const std::string& text) const;

  /// For the checkpoint.
  void checkpoint(wick::nn::Archive& archive);

  int64_t epochs;
  int64_t batchSize;
  double learningRate;
  wick::Device device;

 private:
  // A run of several processes does these differently.
  virtual wick::Device deviceNamed(const std::string& name) { return wick::Device::parse(name); }
  virtual void save(const wick::nn::Checkpoint& checkpoint, const std::filesystem::path& path) {
    checkpoint.save(path);
  }
  virtual void load(wick::nn::Checkpoint& checkpoint, const std::filesystem::path& path) { checkpoint.load(path); }
  virtual int largestOfAll(int own) { return own; }

  std::filesystem::path pathOf(const std::string& ending) const;
  void saveIf(bool due);
  void readLosses();

  int64_t seed_ = 1;
  int64_t threads_ = 0;
  std::string deviceName_ = "cpu";
  std::string folder_ = ".";
  bool resume_ = false;
  double saveEvery_ = 60;

  std::string name_;
  int64_t stepsInEpoch_ = 0;
  int64_t epochsDone_ = 0;
  std::vector<double> losses_;
  std::vector<wick::Tensor> unreadLosses_;
  double savedAt_ = 0;
  std::vector<std::function<void(wick::nn::Checkpoint&)>> kept_;
  std::optional<wick::optim::WarmUpSchedule> warmUp_;
  std::optional<wick::optim::CosineSchedule> cosine_;
  std::optional<wick::nn::Checkpoint> checkpoint_;
  std::optional<Progress> progress_;
};

}  // namespace examples
