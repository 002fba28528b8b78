#include "data/batches.h"

#include "module/values.h"

#include <wick/detail/message.h>
#include <wick/tensor/factories.h>
#include <wick/tensor/indexing.h>

namespace wick::data {
namespace {

Sample sampleOf(const Batches& batches, const detail::Epoch& epoch, int64_t index) try {
  const auto row = [&](const Tensor& x) { return x.defined() ? x[index] : x; };
  Sample sample = batches.dataset != nullptr
                      ? batches.dataset->get(index)
                      : Sample{nn::mapTensors(batches.samples.input, row), row(batches.samples.target)};
  Generator generator(Generator(~epoch.seed, index).next());
  for (const Transform& transform : batches.options.transforms) sample = transform(sample, generator);
  require(sample.input.defined(), "its input is undefined");
  return sample;
} catch (const Error& error) {
  fail("Loader: sample ", index, ": ", error.what());
}

/// Copies `sample` to place `position` of `batch`, if it fits there.
bool placeInBatch(const nn::Value& batch, int64_t position, const nn::Value& sample) {
  return nn::allPairs(batch, sample, [&](const Tensor& all, const Tensor& one) {
    if (!all.defined() || !one.defined()) return all.defined() == one.defined();
    const Tensor place = all[position];
    const bool fits = place.sizes() == one.sizes() && place.dtype() == one.dtype();
    if (fits) place.copy(one);
    return fits;
  });
}

std::string layoutOf(const Sample& sample) {
  std::string text;
  nn::forEachTensor(nn::Table{sample.input, sample.target}, [&](const Tensor& x) {
    if (x.defined()) text += message(text.empty() ? "" : ", ", x.dtype(), " ", x.sizes());
  });
  return text;
}

}  // namespace

Samples pickSamples(const Samples& samples, const Tensor& indices) {
  const auto rows = [&](const Tensor& x) { return indexSelect(x, 0, indices.to(x.device())); };
  return {nn::mapTensors(samples.input, rows), rows(samples.target)};
}

int64_t Batches::lengthAt(int64_t offset) const {
  const int64_t length = std::min(options.batchSize, count - offset);
  return options.dropLast && length < options.batchSize ? 0 : length;
}

int64_t Batches::shardStart(int64_t length, int64_t index) const {
  return length / options.shard.count * index + std::min(index, length % options.shard.count);
}

Samples Batches::make(const detail::Epoch& epoch, int64_t offset) const {
  const int64_t first = offset + shardStart(lengthAt(offset), options.shard.index);
  const int64_t length = offset + shardStart(lengthAt(offset), options.shard.index + 1) - first;
  if (dataset == nullptr && options.transforms.empty())
    return pickSamples(samples, epoch.order.narrow(0, first, length));

  // An empty part takes its shapes from another shard's sample.
  const int64_t* indices = epoch.order.data<int64_t>() + (length > 0 ? first : offset);
  const Sample model = sampleOf(*this, epoch, indices[0]);
  const auto room = [&](const Tensor& x) {
    Shape sizes = x.sizes();
    sizes.insert(0, length);
    return x.defined() ? empty(sizes, x.dtype(), x.device()) : x;
  };
  Samples batch{nn::mapTensors(model.input, room), room(model.target)};
  for (int64_t i = 0; i < length; ++i) {
    const Sample sample = i == 0 ? model : sampleOf(*this, epoch, indices[i]);
    if (!placeInBatch(batch.input, i, sample.input) || !placeInBatch(batch.target, i, sample.target)) {
      fail("Loader: the samples of a batch must be alike, but sample ", indices[0], " is ", layoutOf(model),
           " and sample ", indices[i], " is ", layoutOf(sample), ". Crop or pad them in a transform.");
    }
  }
  return batch;
}

}  // namespace wick::data
