#include "data/batches.h"

#include "data/collation.h"
#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

#include <algorithm>

namespace wick::data {
namespace {

ValuePair readSample(const Batches& batches, int64_t index) {
  if (const auto* tables = dynamic_cast<const TableDataset*>(batches.dataset.get())) return tables->pair(index);
  if (batches.dataset != nullptr) {
    const Sample sample = batches.dataset->get(index);
    return {sample.input, sample.target};
  }
  const auto row = [&](const Tensor& x) { return x.defined() ? x[index] : x; };
  return {nn::mapTensors(batches.samples.input, row), nn::mapTensors(batches.samples.target, row)};
}

ValuePair transformedSample(const Batches& batches, const detail::Epoch& epoch, int64_t index) try {
  const ValuePair read = readSample(batches, index);
  Sample sample{read.input, read.target.isTable() ? Tensor() : read.target.tensor()};
  Generator generator(Generator(~epoch.seed, index).next());
  for (const Transform& transform : batches.options.transforms) sample = transform(sample, generator);
  require(sample.input.defined(), "its input is undefined");
  require(!read.target.isTable() || !sample.target.defined(), "a transform cannot replace a target that is a table");
  return {sample.input, read.target.isTable() ? read.target : nn::Value(sample.target)};
} catch (const Error& error) {
  fail("Loader: sample ", index, ": ", error.what());
}

/// Sorts each run of `groupBatches` batches by length. With `shuffle`, the full batches then change places.
void groupByLength(const Tensor& order, const LoaderOptions& options, Generator& generator) {
  const int64_t fullBatches = order.size(0) / options.batchSize;
  // The samples that dropLast leaves out are not sorted, or they would always be the longest.
  const int64_t count = options.dropLast ? fullBatches * options.batchSize : order.size(0);
  const int64_t run = options.groupBatches > fullBatches ? count : options.groupBatches * options.batchSize;
  auto* indices = order.data<int64_t>();
  for (int64_t start = 0; start < count; start += run) {
    std::stable_sort(indices + start, indices + std::min(start + run, count),
                     [&](int64_t a, int64_t b) { return options.lengths[a] < options.lengths[b]; });
  }
  if (!options.shuffle || fullBatches == 0) return;
  const Tensor full = order.narrow(0, 0, fullBatches * options.batchSize).view({fullBatches, options.batchSize});
  full.copy(indexSelect(full, 0, randperm(fullBatches, generator)));
}

}  // namespace

ValuePair pickSamples(const ValuePair& samples, const Tensor& indices) {
  const auto rows = [&](const Tensor& x) { return x.defined() ? indexSelect(x, 0, indices.to(x.device())) : x; };
  return {nn::mapTensors(samples.input, rows), nn::mapTensors(samples.target, rows)};
}

Tensor Batches::order(uint64_t seed) const {
  Generator generator(seed);
  Tensor indices = options.shuffle ? randperm(count, generator) : arange(static_cast<double>(count), DType::Int64);
  if (options.groupByLength && count > 0) groupByLength(indices, options, generator);
  return indices;
}

int64_t Batches::sizeAt(int64_t offset) const {
  const int64_t size = std::min(options.batchSize, count - offset);
  return options.dropLast && size < options.batchSize ? 0 : size;
}

int64_t Batches::shardStart(int64_t size, int64_t index) const {
  return size / options.shard.count * index + std::min(index, size % options.shard.count);
}

ValuePair Batches::make(const detail::Epoch& epoch, int64_t offset) const {
  const int64_t first = offset + shardStart(sizeAt(offset), options.shard.index);
  const int64_t size = offset + shardStart(sizeAt(offset), options.shard.index + 1) - first;
  if (dataset == nullptr && options.transforms.empty() && options.padInput.empty() && options.padTarget.empty())
    return pickSamples(samples, epoch.order.narrow(0, first, size));

  // An empty part takes its shapes from another shard's sample.
  const int64_t* indices = epoch.order.data<int64_t>() + (size > 0 ? first : offset);
  Collation inputs("input", "padInput", options.padInput, size);
  Collation targets("target", "padTarget", options.padTarget, size);
  for (int64_t i = 0; i < std::max<int64_t>(size, 1); ++i) {
    const ValuePair sample = transformedSample(*this, epoch, indices[i]);
    inputs.add(sample.input, indices[i]);
    targets.add(sample.target, indices[i]);
  }
  return {inputs.join(), targets.join()};
}

std::vector<int64_t> Batches::readLengths() const {
  std::vector<int64_t> lengths(count);
  for (int64_t index = 0; index < count; ++index) {
    try {
      lengths[index] = lengthOfSample(readSample(*this, index).input, options.padInput);
    } catch (const Error& error) {
      fail("Loader: sample ", index, ": ", error.what());
    }
  }
  return lengths;
}

}  // namespace wick::data
