// The only part that calls MPI. No call blocks: a wait also watches for a rank that has left, and for the time limit.
#pragma once

#include <wick/mpi.h>

#include <mpi.h>

namespace wick::mpi {

class detail::Channel {
 public:
  /// A collective that has been started.
  struct Operation {
    MPI_Request request = MPI_REQUEST_NULL;
    int64_t number = 0;
  };
  /// MPI counts elements in an int.
  static constexpr int64_t kMostElements = int64_t{1} << 30;

  explicit Channel(double timeoutSeconds);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Waits for the other ranks to leave too, unless this one is broken.
  void leave() noexcept;
  /// This rank can no longer keep step with the others.
  void markBroken() { broken_ = true; }

  /// On row-major tensors of at most `kMostElements`. They may be one, but Open MPI is slower in place.
  Operation startReduce(const Tensor& values, const Tensor& result, MPI_Op how);
  /// Also lets MPI get on with everything that has been started.
  bool isDone(Operation& operation);
  void wait(Operation operation);

  /// In place, on a row-major tensor on the CPU.
  void reduce(const Tensor& values, MPI_Op how);
  /// From rank 0. The others have room for as many bytes.
  void broadcast(void* data, int64_t bytes);
  void broadcast(std::string& bytes);
  /// On rank 0, each rank's bytes.
  std::vector<std::string> gather(const std::string& own);
  /// Runs `action`, and if it throws on any rank, throws the first such rank's message on all.
  void failTogether(const std::function<void()>& action);

  /// For each core that this rank may run on, how many ranks may. For the others, 0.
  const std::vector<int>& ranksOnCores() const { return ranksOnCores_; }
  /// Throws if MPI_Iallreduce is known not to take a GPU's memory.
  static void requireCudaAware();

  int rank = 0, size = 1;
  int localRank = 0, localSize = 1;

 private:
  template <class Start>
  Operation start(const Start& call);
  void check(int status);
  void meetLocalRanks();
  void requireNoneLeftBefore(int64_t number);

  double timeoutSeconds_;
  bool startedMpi_ = false;
  bool broken_ = false;
  bool left_ = false;
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<int> ranksOnCores_;
  int64_t started_ = 0;
  // A rank that leaves tells the next one in a ring how many collectives it has started.
  MPI_Request farewell_ = MPI_REQUEST_NULL;
  int64_t startedByPrevious_ = 0;
};
using detail::Channel;

}  // namespace wick::mpi
