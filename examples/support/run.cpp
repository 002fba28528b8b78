#include "support/run.h"

#include "support/svg.h"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <numeric>

namespace examples {
namespace {

namespace fs = std::filesystem;

constexpr double kWarmUpShare = 0.03;
constexpr size_t kLossesAtOnce = 32;
constexpr const char* kCheckpointEnding = "-checkpoint.safetensors";

std::atomic<int> caughtSignal = 0;

/// Ctrl-C, and what a job scheduler sends. A second Ctrl-C ends the program at once.
void catchSignals(bool catching) {
  for (const int number : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    action.sa_handler = catching ? +[](int caught) { caughtSignal = caught; } : SIG_DFL;
    action.sa_flags = number == SIGINT ? static_cast<int>(SA_RESTART | SA_RESETHAND) : SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

Run::Run(CommandLine& flags, int64_t defaultEpochs, int64_t defaultBatchSize, double defaultLearningRate)
    : epochs(defaultEpochs), batchSize(defaultBatchSize), learningRate(defaultLearningRate) {
  flags.add("--epochs", epochs, "Passes over the training data");
  flags.add("--batch-size", batchSize, "Samples in a step");
  flags.add("--learning-rate", learningRate, "The peak of the schedule");
  flags.add("--seed", seed_, "Of all random numbers", 0);
  flags.add("--threads", threads_, "By default, every core");
  flags.add("--device", deviceName_, "cpu, cuda or cuda:N");
  flags.add("--out", folder_, "The folder for the model, the checkpoint and the pictures");
  flags.add("--resume", resume_, "Go on from the checkpoint in that folder, if there is one");
  flags.add("--save-every", saveEvery_, "Seconds between checkpoints. Each epoch ends with one too, as does Ctrl-C");
}

void Run::setUp(const std::string& name) {
  name_ = name;
  wick::manualSeed(seed_);
  if (threads_ > 0) wick::setNumThreads(static_cast<int>(threads_));
  device = deviceNamed(deviceName_);
  wick::synchronize(device);
  // Better to learn this now than after the training.
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  if (!fs::is_directory(folder_) || access(folder_.c_str(), W_OK) != 0)
    throw wick::Error("cannot write to the folder " + folder_);
}

void Run::start(wick::nn::Module& net, wick::optim::Optimizer& optimizer, wick::data::Loader& loader) {
  stepsInEpoch_ = loader.size();
  if (stepsInEpoch_ == 0) throw wick::Error("there is no batch to train on");
  const int64_t steps = epochs * stepsInEpoch_;
  optimizer.setLearningRate(learningRate);
  warmUp_.emplace(optimizer,
                  wick::optim::WarmUpOptions{.steps = std::llround(kWarmUpShare * static_cast<double>(steps))});
  cosine_.emplace(optimizer, wick::optim::CosineOptions{.steps = steps});

  checkpoint_.emplace(net);
  checkpoint_->add("run", *this).add("optimizer", optimizer).add("loader", loader);
  checkpoint_->add("warmUp", *warmUp_).add("cosine", *cosine_);
  for (const auto& addTo : kept_) addTo(*checkpoint_);
  const fs::path path = pathOf(kCheckpointEnding);
  if (resume_ && largestOfAll(fs::exists(path) ? 1 : 0) != 0) {
    load(*checkpoint_, path);
    std::cout << "resuming from " << path.string() << " after step " << losses_.size() << " of " << steps << '\n';
  } else if (resume_) {
    std::cout << "there is no " << path.string() << " yet, so this run starts from the beginning\n";
  }
  progress_.emplace(steps, std::ssize(losses_));
  catchSignals(hasEpochsLeft());
  std::cout << std::flush;
}

void Run::checkpoint(wick::nn::Archive& archive) {
  archive.same("batchSize", batchSize);
  archive.same("learningRate", learningRate);
  archive.same("seed", seed_);
  archive.same("stepsInEpoch", stepsInEpoch_);
  archive.value("epochsDone", epochsDone_);
  archive.value("losses", losses_);
}

void Run::endStep(const wick::Tensor& loss) {
  unreadLosses_.push_back(loss);
  if (loss.device().isCpu() || unreadLosses_.size() == kLossesAtOnce) readLosses();
  warmUp_->step();
  cosine_->step();
  saveIf(progress_->seconds() - savedAt_ >= saveEvery_);
}

// Only the first of them waits for work on the GPU.
void Run::readLosses() {
  for (const wick::Tensor& unread : unreadLosses_) {
    const double loss = unread.item();
    if (!std::isfinite(loss)) throw wick::Error("the loss is no longer finite. Try a smaller --learning-rate.");
    losses_.push_back(loss);
    progress_->step(loss);
  }
  unreadLosses_.clear();
}

void Run::endEpoch(const std::string& remark) {
  readLosses();
  const int64_t steps = std::min(stepsInEpoch_, std::ssize(losses_));
  const double loss = std::accumulate(losses_.end() - steps, losses_.end(), 0.0) / static_cast<double>(steps);
  progress_->note("epoch " + std::to_string(++epochsDone_) + "/" + std::to_string(epochs) + "  loss " + fixed(loss, 4) +
                  (remark.empty() ? "" : "  ") + remark + "  " + fixed(progress_->seconds(), 1) + " s");
  saveIf(true);
  if (!hasEpochsLeft()) catchSignals(false);
}

void Run::saveIf(bool due) {
  // One number, so that processes agree on both at once: a signal is above 1.
  const int reason = largestOfAll(caughtSignal != 0 ? caughtSignal.load() : due ? 1 : 0);
  if (reason == 0) return;
  readLosses();
  const fs::path path = pathOf(kCheckpointEnding);
  save(*checkpoint_, path);
  savedAt_ = progress_->seconds();
  if (reason == 1) return;
  progress_->note("stopped, and wrote " + path.string() + ". Add --resume to go on.");
  largestOfAll(0);  // no process may end before that line is out
  catchSignals(false);
  std::raise(reason);
  std::_Exit(128 + reason);
}

fs::path Run::pathOf(const std::string& ending) const { return fs::path(folder_) / (name_ + ending); }

fs::path Run::saveResults(const wick::nn::Module& net) const {
  fs::path path = pathOf(".safetensors");
  wick::nn::save(net, path);
  std::cout << "wrote " << path.string() << '\n';
  saveText("-loss.svg", lossCurveSvg("Training loss of " + name_, losses_));
  return path;
}

void Run::saveText(const std::string& ending, const std::string& text) const {
  const fs::path path = pathOf(ending);
  const fs::path temporary = path.string() + ".tmp";
  if (!(std::ofstream(temporary, std::ios::binary) << text << std::flush)) {
    fs::remove(temporary);
    throw wick::Error("cannot write " + path.string());
  }
  fs::rename(temporary, path);
  std::cout << "wrote " << path.string() << '\n';
}

}  // namespace examples
