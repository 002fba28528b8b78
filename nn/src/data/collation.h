// Joining samples into a batch.
#pragma once

#include "module/values.h"

#include <wick/data/loader.h>

namespace wick::data {

/// The inputs, or the targets, of one batch.
class Collation {
 public:
  /// `part` and `option` are for errors: "input" and "padInput". With a `size` of 0, add one sample for its shapes.
  Collation(const char* part, const char* option, const std::vector<BatchPadding>& paddings, int64_t size)
      : part_(part), option_(option), paddings_(paddings), size_(size) {}

  /// Copies a sample, since a dataset may read the next into the same memory. Throws unless it is like the first, apart
  /// from the lengths that are padded.
  void add(const nn::Value& sample, int64_t index);
  nn::Value join() const;

 private:
  const char* part_;
  const char* option_;
  const std::vector<BatchPadding>& paddings_;
  int64_t size_;
  int64_t added_ = 0;
  nn::Value first_;
  int64_t firstIndex_ = 0;
  nn::Tensors stacked_;  ///< the batch for each tensor of a sample; undefined if it is padded
  /// For each tensor of a sample, the copies that wait until the longest is known.
  std::vector<nn::Tensors, wick::detail::CachedAllocator<nn::Tensors>> waiting_;
};

/// The size of the first tensor along its padded dimension, or without paddings along dimension 0.
int64_t lengthOfSample(const nn::Value& sample, const std::vector<BatchPadding>& paddings);

}  // namespace wick::data
