#include "data/prefetcher.h"
#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/nn/checkpoint.h>
#include <wick/tensor/factories.h>

#include <cmath>

namespace wick::data {
namespace {

int64_t countSamples(const char* operation, const Samples& samples) {
  bool agree = samples.target.dim() > 0;
  nn::forEachTensor(samples.input,
                    [&](const Tensor& x) { agree = agree && x.dim() > 0 && x.size(0) == samples.target.size(0); });
  if (!agree) {
    fail(operation, ": the input ", nn::shapeOf(samples.input), " and the target ", nn::shapeOf(samples.target),
         " must have the same number of samples along dimension 0");
  }
  return samples.target.size(0);
}

/// Where a loader is, which is all that a checkpoint needs.
struct LoaderPosition {
  uint64_t seed = 0;
  int64_t begun = 0;   ///< epochs
  int64_t epoch = 0;   ///< the one under way
  int64_t offset = 0;  ///< its samples that have been given out, by all shards; 0 if none is under way
  bool resuming = false;
  double weight = 1;
};

LoaderPosition firstPosition(const LoaderOptions& options) {
  constexpr int64_t kMostWorkers = 256;
  require(options.batchSize > 0, "Loader: batchSize must be positive, but it is ", options.batchSize);
  require(options.workers >= 0 && options.workers <= kMostWorkers, "Loader: workers must be from 0 to ", kMostWorkers,
          ", but it is ", options.workers);
  require(options.shard.index >= 0 && options.shard.index < options.shard.count, "Loader: there is no shard ",
          options.shard.index, " of ", options.shard.count);
  for (const Transform& transform : options.transforms) require(transform != nullptr, "Loader: a transform is empty");
  if (options.shard.seed) return {.seed = *options.shard.seed};
  if (!options.shuffle && options.transforms.empty()) return {};
  require(options.shard.count == 1, "Loader: shards that shuffle or transform need a seed in common");
  return {.seed = defaultGenerator().next()};
}

}  // namespace

struct Loader::State {
  Batches batches;
  LoaderPosition position;
  std::unique_ptr<Prefetcher, Prefetcher::DeleteUnlessOrphan> prefetcher = {};  ///< started by the first batch
};

// The batches are named: written as inner braces, GCC 12 destroys them twice if firstPosition throws.
Loader::Loader(nn::Value input, Tensor target, const LoaderOptions& options) {
  const Samples samples{std::move(input), std::move(target)};
  const Batches batches{samples, nullptr, countSamples("Loader", samples), options};
  state_.reset(new State{batches, firstPosition(options)});
}

Loader::Loader(std::shared_ptr<const Dataset> dataset, const LoaderOptions& options) {
  require(dataset != nullptr, "Loader: the dataset is a null pointer");
  const int64_t count = dataset->size();
  require(count >= 0, "Loader: the dataset's size is ", count);
  const Batches batches{Samples(), std::move(dataset), count, options};
  state_.reset(new State{batches, firstPosition(options)});
}

Loader::Loader(const Dataset& dataset, const LoaderOptions& options)
    : Loader(std::shared_ptr<const Dataset>(&dataset, [](const Dataset*) {}), options) {}

Loader::Loader(const Loader& other) : state_(new State{other.state_->batches, other.state_->position}) {}

Loader& Loader::operator=(const Loader& other) {
  if (this != &other) state_ = std::move(Loader(other).state_);
  return *this;
}

Loader::~Loader() = default;

int64_t Loader::size() const {
  const Batches& batches = state_->batches;
  const int64_t whole = batches.count / batches.options.batchSize;
  return whole + (batches.lengthAt(whole * batches.options.batchSize) > 0 ? 1 : 0);
}

int64_t Loader::epoch() const { return state_->position.offset > 0 ? state_->position.epoch : state_->position.begun; }

void Loader::endEpoch() { state_->position.offset = 0; }

double Loader::weight() const { return state_->position.weight; }

Loader::Iterator Loader::begin() {
  LoaderPosition& position = state_->position;
  if (std::exchange(position.resuming, false) && position.offset > 0) return {*this, position.epoch, position.offset};
  return {*this, position.begun++, 0};
}

Loader::Iterator::Iterator(Loader& loader, int64_t number, int64_t offset)
    : loader_(&loader), number_(number), offset_(offset) {
  const Batches& batches = loader.state_->batches;
  epoch_.seed = Generator(loader.state_->position.seed, number).next();
  Generator generator(epoch_.seed);
  epoch_.order = batches.options.shuffle ? randperm(batches.count, generator)
                                         : arange(static_cast<double>(batches.count), DType::Int64);
  ++*this;
}

Loader::Iterator& Loader::Iterator::operator++() {
  auto& [batches, position, prefetcher] = *loader_->state_;
  batch_ = {};
  const int64_t length = batches.lengthAt(offset_);
  ended_ = length == 0;
  if (ended_) {
    loader_->endEpoch();
    return *this;
  }
  if (batches.options.workers > 0 && (prefetcher == nullptr || prefetcher->isOrphan()))
    prefetcher.reset(new Prefetcher(batches));
  batch_ = prefetcher != nullptr ? prefetcher->take(epoch_, offset_) : batches.make(epoch_, offset_);
  position.epoch = number_;
  position.offset = offset_ += length;
  const Shard& shard = batches.options.shard;
  const int64_t own = batches.shardStart(length, shard.index + 1) - batches.shardStart(length, shard.index);
  position.weight = static_cast<double>(own * shard.count) / static_cast<double>(length);
  return *this;
}

void Loader::checkpoint(nn::Archive& archive) {
  LoaderPosition& position = state_->position;
  archive.same("samples", state_->batches.count);
  archive.same("shuffle", state_->batches.options.shuffle);
  archive.value("seed", position.seed);
  archive.value("begun", position.begun);
  archive.value("epoch", position.epoch);
  archive.value("offset", position.offset);
  require(position.offset >= 0 && position.offset <= state_->batches.count && position.epoch >= 0 &&
              position.epoch <= position.begun && position.begun < INT64_MAX,
          "Loader: there is no sample ", position.offset, " of epoch ", position.epoch);
  archive.whenRestored([&position] { position.resuming = true; });
}

Split split(const nn::Value& input, const Tensor& target, double heldOutShare, Generator& generator) {
  require(heldOutShare >= 0 && heldOutShare <= 1, "split: the share to hold out must be from 0 to 1, but it is ",
          heldOutShare);
  const Samples samples{input, target};
  const int64_t count = countSamples("split", samples);
  const int64_t kept = count - std::llround(heldOutShare * static_cast<double>(count));
  const Tensor order = randperm(count, generator);
  return {pickSamples(samples, order.narrow(0, 0, kept)), pickSamples(samples, order.narrow(0, kept, count - kept))};
}

}  // namespace wick::data
