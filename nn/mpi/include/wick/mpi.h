// Training on several processes and machines. Link to wick::mpi.
//
// Every process, or rank, runs the same program. What is marked "together" must be called by all, in the same order,
// and from the thread that made the World.
#pragma once

#include <wick/data/loader.h>
#include <wick/nn/checkpoint.h>

namespace wick::mpi {

namespace detail {
class Channel;
}

struct WorldOptions {
  double timeoutSeconds = 1800;  ///< the longest wait for the other ranks, before an Error
};

/// The ranks of the job. A program that was started without `mpirun` or `srun` is a job of one.
///
/// It starts and ends MPI, unless the program has started that itself. It divides each machine's cores among the ranks
/// there, unless WICK_NUM_THREADS is set. If an exception destroys it, MPI is left unfinished, so that the launcher
/// ends the job when this process exits.
class WICK_EXPORT World {
 public:
  /// Together.
  explicit World(const WorldOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const;
  int size() const;
  /// Rank 0: the one to print.
  bool isFirst() const { return rank() == 0; }
  /// Among the ranks on this machine.
  int localRank() const;
  /// This rank's own, if the machine has enough. Throws if it has none.
  Device gpu() const;

  // All that follows is called together.

  /// For `LoaderOptions`. Its seed is from the default generator of rank 0.
  data::Shard shard() const;
  /// `count` over the mean count of all ranks, or 0 if that is 0: the scale for a loss that is a mean of so many terms.
  double weight(double count) const;

  double sum(double value) const;
  /// A new tensor. It must have one shape and dtype on all ranks.
  Tensor sum(const Tensor& values) const;
  /// NaN wins.
  double max(double value) const;
  /// A value with a weight of 0 is left out, even NaN.
  double mean(double value, double weight = 1) const;
  void barrier() const;

 private:
  friend class DataParallel;
  std::shared_ptr<detail::Channel> channel_;
};

struct DataParallelOptions {
  int64_t bucketBytes = 1 << 20;  ///< gradients are sent as soon as this many are ready
  bool cudaAware = false;         ///< give MPI_Iallreduce the GPU's memory. With Open MPI it is an Error
};

/// Keeps each rank's copy of a network the same, by averaging their gradients. All of it is called together.
class WICK_EXPORT DataParallel {
 public:
  /// Throws, naming the first difference, unless all ranks have the same network. Then it does `broadcast`, and gives
  /// each rank's layers their own random streams.
  DataParallel(nn::Module& net, const World& world, const DataParallelOptions& options = {});
  ~DataParallel();

  /// `net.backward`, after which every rank has the mean of all ranks' gradients, with what they held before. `scale`
  /// is usually `loader.weight()`. With 0 the arguments are not read, no forward pass is needed, and the result is
  /// undefined.
  nn::Value backward(const nn::Value& input, const nn::Value& gradOutput, double scale);
  /// Only the averaging: after backward passes of your own.
  void averageGradients();
  /// Gives every rank the parameters and buffers of rank 0.
  void broadcast();

  /// Rank 0 writes one file, with what the other ranks have of their own. A failure is an Error on all.
  void save(const nn::Checkpoint& checkpoint, const std::filesystem::path& path);
  /// Rank 0 reads it. It may be from a job of another size, or from `Checkpoint::save`.
  void load(nn::Checkpoint& checkpoint, const std::filesystem::path& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wick::mpi
