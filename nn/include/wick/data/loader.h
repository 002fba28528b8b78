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
  Tensor target;    ///< undefined if there is none
};

/// One of them, without that dimension.
struct Sample {
  nn::Value input;
  Tensor target = {};  ///< undefined if there is none
};

/// A sample or a batch whose target may be a table too.
struct ValuePair {
  nn::Value input;
  nn::Value target = {};  ///< undefined if there is none
};

/// The base of data that is read or made one sample at a time.
class WICK_EXPORT Dataset {
 public:
  virtual ~Dataset() = default;
  virtual int64_t size() const = 0;
  /// A loader with several workers calls it from all of them at once.
  virtual Sample get(int64_t index) const = 0;
};

/// The base of such data whose targets may be tables.
class WICK_EXPORT TableDataset : public Dataset {
 public:
  virtual ValuePair pair(int64_t index) const = 0;
  /// Throws if the target is a table.
  Sample get(int64_t index) const final;
};

/// Samples that are in memory, and may differ in length.
WICK_EXPORT std::shared_ptr<const Dataset> datasetOf(std::vector<ValuePair> samples);

/// Changes a sample before it joins its batch. It must not write to the tensors that it is given. The generator depends
/// on the loader's seed, the epoch and the sample alone. A target that is a table is not given to it, and stays as is.
using Transform = std::function<Sample(const Sample& sample, Generator& generator)>;

/// One of several loaders that divide every batch among them.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
  std::optional<uint64_t> seed = {};  ///< the loader's, which must be the same for all
};

/// What comes with a padded tensor x.
enum class Gives {
  Lengths,  ///< Table{x, lengths}, with Int64 lengths (batch)
  Mask,     ///< Table{x, mask}, with a UInt8 mask (batch, longest) that is 1 on the padding
  Nothing,  ///< x alone
};

/// How tensors of different lengths become one, which is as long as the longest of them.
struct BatchPadding {
  double value = 0;        ///< what follows the end of a shorter one
  int64_t dim = 0;         ///< the dimension of a sample whose size varies
  bool timeFirst = false;  ///< that dimension comes before the batch's: (longest, batch, ...)
  Gives gives = Gives::Lengths;
};

struct LoaderOptions {
  int64_t batchSize = 32;  ///< of all shards together
  bool shuffle = false;
  bool dropLast = false;  ///< leave out a last batch that is short
  std::vector<Transform> transforms = {};
  int64_t workers = 0;  ///< threads that prepare the coming batches, up to two each. The batches stay the same
  Shard shard = {};
  /// One for all tensors of the input, or one for each in order. A tensor of rank 0 is only stacked.
  std::vector<BatchPadding> padInput = {};
  std::vector<BatchPadding> padTarget = {};
  bool groupByLength = false;  ///< put samples of like length in one batch, so that there is less padding
  int64_t groupBatches = 50;   ///< the samples of this many batches are sorted together
  /// One for each sample, to group by. By default the constructor reads every sample for the length of its input.
  std::vector<int64_t> lengths = {};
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
  /// Throws unless every tensor has the same number of samples. The target may be undefined.
  Loader(nn::Value input, Tensor target, const LoaderOptions& options = {});
  /// For a target that may be a table. It is a template so that `{}` still means a Tensor.
  template <class Target,
            class = std::enable_if_t<std::is_same_v<Target, nn::Table> || std::is_same_v<Target, nn::Value>>>
  Loader(nn::Value input, const Target& target, const LoaderOptions& options = {})
      : Loader(ValuePair{std::move(input), target}, options, nullptr, FromEither()) {}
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
    Iterator(Loader& loader, int64_t number, int64_t offset, bool givesPairs);

    Loader* loader_;
    int64_t number_;
    int64_t offset_;
    detail::Epoch epoch_;
    bool givesPairs_;
    bool ended_ = false;
    Samples batch_;
    ValuePair pair_;
  };

  class PairIterator {
   public:
    using value_type = ValuePair;
    using difference_type = std::ptrdiff_t;

    const ValuePair& operator*() const { return inner_.pair_; }
    const ValuePair* operator->() const { return &inner_.pair_; }
    PairIterator& operator++() {
      ++inner_;
      return *this;
    }
    void operator++(int) { ++inner_; }
    bool operator==(End end) const { return inner_ == end; }

   private:
    friend class Loader;
    explicit PairIterator(Iterator inner) : inner_(std::move(inner)) {}

    Iterator inner_;
  };

  struct Pairs {
    PairIterator begin() const { return PairIterator(loader->start(true)); }
    static End end() { return {}; }
    Loader* loader;
  };

  /// Throws if the target is a table.
  Iterator begin();
  static End end() { return {}; }
  /// The same loop, with a target that may be a table: `for (const auto& [x, y] : loader.pairs())`.
  Pairs pairs() & { return {this}; }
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
  struct FromEither {};
  Loader(const ValuePair& samples, const LoaderOptions& options, std::shared_ptr<const Dataset> dataset,
         FromEither /*tag*/);
  Iterator start(bool givesPairs);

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
