#pragma once

#include <wick/nn/value.h>
#include <wick/tensor/random.h>

#include <functional>
#include <memory>
#include <optional>

namespace wick::nn {
class Archive;
}

namespace wick::data {

/// Inputs and their targets. Samples lie along dimension 0 of every tensor.
struct Samples {
  nn::Value input;  ///< a tensor or a table
  Tensor target;
};

/// One of them, without that dimension.
struct Sample {
  nn::Value input;
  Tensor target = {};  ///< undefined if there is none
};

/// The base of data that is read or made one sample at a time.
class WICK_EXPORT Dataset {
 public:
  virtual ~Dataset() = default;
  virtual int64_t size() const = 0;
  /// A loader with several workers calls it from all of them at once.
  virtual Sample get(int64_t index) const = 0;
};

/// Changes a sample before it joins its batch. It must not write to the tensors that it is given. The generator depends
/// on the loader's seed, the epoch and the sample alone.
using Transform = std::function<Sample(const Sample& sample, Generator& generator)>;

/// One of several loaders that divide every batch among them.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
  std::optional<uint64_t> seed = {};  ///< the loader's, which must be the same for all
};

struct LoaderOptions {
  int64_t batchSize = 32;  ///< of all shards together
  bool shuffle = false;
  bool dropLast = false;  ///< leave out a last batch that is short
  std::vector<Transform> transforms = {};
  int64_t workers = 0;  ///< threads that prepare the coming batches, up to two each. The batches stay the same
  Shard shard = {};
};

namespace detail {
/// One pass over the samples.
struct Epoch {
  uint64_t seed = 0;
  Tensor order;
};
}  // namespace detail

/// Cuts samples into batches, which are copies: `for (const auto& [x, y] : loader)`. It shuffles anew at each
/// `begin()`, with a seed from the default generator. After a checkpoint is loaded, the next `begin()` goes on with the
/// epoch that was under way.
class WICK_EXPORT Loader {
 public:
  /// Throws unless every tensor has the same number of samples.
  Loader(nn::Value input, Tensor target, const LoaderOptions& options = {});
  explicit Loader(const Samples& samples, const LoaderOptions& options = {})
      : Loader(samples.input, samples.target, options) {}
  explicit Loader(std::shared_ptr<const Dataset> dataset, const LoaderOptions& options = {});
  /// `dataset` must outlive the loader.
  explicit Loader(const Dataset& dataset, const LoaderOptions& options = {});
  explicit Loader(const Dataset&& dataset, const LoaderOptions& options = {}) = delete;

  Loader(const Loader& other);
  Loader& operator=(const Loader& other);
  ~Loader();

  struct End {};

  class Iterator {
   public:
    using value_type = Samples;
    using difference_type = std::ptrdiff_t;

    const Samples& operator*() const { return batch_; }
    const Samples* operator->() const { return &batch_; }
    Iterator& operator++();
    void operator++(int) { ++*this; }
    bool operator==(End /*end*/) const { return ended_; }

   private:
    friend class Loader;
    Iterator(Loader& loader, int64_t number, int64_t offset);

    Loader* loader_;
    int64_t number_;
    int64_t offset_;
    detail::Epoch epoch_;
    bool ended_ = false;
    Samples batch_;
  };

  Iterator begin();
  static End end() { return {}; }
  /// Batches in one epoch.
  int64_t size() const;
  /// The number, from 0, of the epoch under way, or else of the next.
  int64_t epoch() const;
  /// After leaving a loop early: no checkpoint is to come back to the rest of this epoch.
  void endEpoch();
  /// This shard's part of the latest batch, over an even part: the scale of its gradients. It is 0 for an empty part.
  double weight() const;

  /// For `nn::Checkpoint`.
  void checkpoint(nn::Archive& archive);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Split {
  Samples train;
  Samples heldOut;
};

/// Holds out a random share of the samples, rounded to the nearest number. Both parts are copies.
WICK_EXPORT Split split(const nn::Value& input, const Tensor& target, double heldOutShare,
                        Generator& generator = defaultGenerator());

}  // namespace wick::data
