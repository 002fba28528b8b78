#pragma once

#include <wick/data/loader.h>

namespace wick::data {

/// Makes the batch at any place in an epoch. It has no state, so several threads may use it.
struct Batches {
  /// The order of the samples in the epoch with this seed.
  Tensor order(uint64_t seed) const;
  /// Samples in the batch, of all shards, that starts `offset` samples into an epoch. It is 0 at the end.
  int64_t sizeAt(int64_t offset) const;
  /// How many of `size` samples the shards before `index` get.
  int64_t shardStart(int64_t size, int64_t index) const;
  ValuePair make(const detail::Epoch& epoch, int64_t offset) const;
  /// The length of each sample's input, before any transform.
  std::vector<int64_t> readLengths() const;

  ValuePair samples;
  std::shared_ptr<const Dataset> dataset;  ///< null if there are `samples`
  int64_t count;
  LoaderOptions options;
};

ValuePair pickSamples(const ValuePair& samples, const Tensor& indices);

}  // namespace wick::data
