#include "data/prefetcher.h"
#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/nn/checkpoint.h>
#include <wick/tensor/factories.h>

#include <cmath>

namespace wick::data {
namespace {

int64_t countSamples(const char* operation, const ValuePair& samples) {
  int64_t count = -1;
  bool agree = true;
  const auto check = [&](const Tensor& x) {
    if (count < 0 && x.dim() > 0) count = x.size(0);
    agree = agree && x.dim() > 0 && x.size(0) == count;
  };
  nn::forEachTensor(samples.input, check);
  if (samples.target.defined()) nn::forEachTensor(samples.target, check);
  if (!agree || count < 0) {
    fail(operation, ": the input ", nn::shapeOf(samples.input),
         samples.target.defined() ? " and the target " + nn::shapeOf(samples.target) : "",
         " must have the same number of samples along dimension 0 of every tensor");
  }
  return count;
}

std::shared_ptr<const Dataset> requireDataset(std::shared_ptr<const Dataset> dataset) {
  require(dataset != nullptr, "Loader: the dataset is a null pointer");
  return dataset;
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
  require(options.groupBatches > 0, "Loader: groupBatches must be positive, but it is ", options.groupBatches);
  require(options.groupByLength || options.lengths.empty(), "Loader: lengths are given, but groupByLength is not set");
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

Loader::Loader(const ValuePair& samples, const LoaderOptions& options, std::shared_ptr<const Dataset> dataset,
               FromEither /*tag*/) {
  const int64_t count = dataset != nullptr ? dataset->size() : countSamples("Loader", samples);
  require(count >= 0, "Loader: the dataset's size is ", count);
  const LoaderPosition position = firstPosition(options);
  Batches batches{samples, std::move(dataset), count, options};
  if (options.groupByLength && options.lengths.empty()) batches.options.lengths = batches.readLengths();
  require(options.lengths.empty() || std::ssize(options.lengths) == count, "Loader: there are ", count,
          " samples, but ", options.lengths.size(), " lengths");
  state_.reset(new State{std::move(batches), position});
}

Loader::Loader(nn::Value input, Tensor target, const LoaderOptions& options)
    : Loader({std::move(input), std::move(target)}, options, nullptr, FromEither()) {}

Loader::Loader(std::shared_ptr<const Dataset> dataset, const LoaderOptions& options)
    : Loader({}, options, requireDataset(std::move(dataset)), FromEither()) {}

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
  return whole + (batches.sizeAt(whole * batches.options.batchSize) > 0 ? 1 : 0);
}

int64_t Loader::epoch() const { return state_->position.offset > 0 ? state_->position.epoch : state_->position.begun; }

void Loader::endEpoch() { state_->position.offset = 0; }

double Loader::weight() const { return state_->position.weight; }

Loader::Iterator Loader::begin() { return start(false); }

Loader::Iterator Loader::start(bool givesPairs) {
  LoaderPosition& position = state_->position;
  if (std::exchange(position.resuming, false) && position.offset > 0)
    return {*this, position.epoch, position.offset, givesPairs};
  return {*this, position.begun++, 0, givesPairs};
}

Loader::Iterator::Iterator(Loader& loader, int64_t number, int64_t offset, bool givesPairs)
    : loader_(&loader), number_(number), offset_(offset), givesPairs_(givesPairs) {
  epoch_.seed = Generator(loader.state_->position.seed, number).next();
  epoch_.order = loader.state_->batches.order(epoch_.seed);
  ++*this;
}

Loader::Iterator& Loader::Iterator::operator++() {
  auto& [batches, position, prefetcher] = *loader_->state_;
  batch_ = {};
  pair_ = {};
  const int64_t size = batches.sizeAt(offset_);
  ended_ = size == 0;
  if (ended_) {
    loader_->endEpoch();
    return *this;
  }
  if (batches.options.workers > 0 && (prefetcher == nullptr || prefetcher->isOrphan()))
    prefetcher.reset(new Prefetcher(batches));
  pair_ = prefetcher != nullptr ? prefetcher->take(epoch_, offset_) : batches.make(epoch_, offset_);
  if (!givesPairs_) {
    require(!pair_.target.isTable(), "Loader: the target is a table, so loop over loader.pairs()");
    batch_ = {std::move(pair_.input), pair_.target};
  }
  position.epoch = number_;
  position.offset = offset_ += size;
  const Shard& shard = batches.options.shard;
  const int64_t own = batches.shardStart(size, shard.index + 1) - batches.shardStart(size, shard.index);
  position.weight = static_cast<double>(own * shard.count) / static_cast<double>(size);
  return *this;
}

void Loader::checkpoint(nn::Archive& archive) {
  LoaderPosition& position = state_->position;
  archive.same("samples", state_->batches.count);
  const LoaderOptions& options = state_->batches.options;
  const int64_t order = (options.shuffle ? 1 : 0) + (options.groupByLength ? 2 : 0);
  int64_t savedOrder = order;
  archive.value("shuffle", savedOrder);
  require(savedOrder == order, "Loader: ", savedOrder % 2 != order % 2 ? "shuffle" : "groupByLength",
          " is not what it was");
  if (options.groupByLength) {
    archive.same("batchSize", options.batchSize);
    archive.same("dropLast", options.dropLast);
    archive.same("groupBatches", options.groupBatches);
  }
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
  const ValuePair samples{input, target};
  const int64_t count = countSamples("split", samples);
  const int64_t kept = count - std::llround(heldOutShare * static_cast<double>(count));
  const Tensor order = randperm(count, generator);
  const ValuePair train = pickSamples(samples, order.narrow(0, 0, kept));
  const ValuePair heldOut = pickSamples(samples, order.narrow(0, kept, count - kept));
  return {{train.input, train.target}, {heldOut.input, heldOut.target}};
}

}  // namespace wick::data
