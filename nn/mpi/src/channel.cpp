#include "channel.h"

#include <wick/detail/message.h>
#include <wick/detail/storage.h>
#include <wick/tensor/factories.h>

#include <sched.h>

#include <chrono>
#include <thread>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace wick::mpi {
namespace {

MPI_Datatype mpiTypeOf(DType dtype) {
  switch (dtype) {
    case DType::Float32: return MPI_FLOAT;
    case DType::Float64: return MPI_DOUBLE;
    case DType::Int64: return MPI_INT64_T;
    default: fail("MPI cannot add ", dtype, " tensors");
  }
}

/// Spins at first, for the usual wait is short, and later leaves the core to others.
class Waiting {
 public:
  /// Returns the seconds so far.
  double pause() const {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    seconds < 1 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(100));
    return seconds;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Channel::Channel(double timeoutSeconds) : timeoutSeconds_(timeoutSeconds) {
  require(timeoutSeconds > 0, "World: timeoutSeconds must be positive, but it is ", timeoutSeconds);
  int finished = 0;
  int initialized = 0;
  MPI_Finalized(&finished);
  MPI_Initialized(&initialized);
  require(finished == 0, "World: MPI has ended, and cannot start again. Make one World for the whole program.");
  startedMpi_ = initialized == 0;
  int provided = 0;
  if (startedMpi_) check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  check(MPI_Comm_dup(MPI_COMM_WORLD, &comm_));
  check(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(comm_, &rank));
  check(MPI_Comm_size(comm_, &size));
  meetLocalRanks();
  check(MPI_Irecv(&startedByPrevious_, 1, MPI_INT64_T, (rank + size - 1) % size, 0, comm_, &farewell_));
}

void Channel::meetLocalRanks() {
  MPI_Comm local = MPI_COMM_NULL;
  check(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &local));
  check(MPI_Comm_rank(local, &localRank));
  check(MPI_Comm_size(local, &localSize));
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof(own), &own) != 0) CPU_ZERO(&own);
  ranksOnCores_.resize(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) ranksOnCores_[core] = CPU_ISSET(core, &own) ? 1 : 0;
  check(MPI_Allreduce(MPI_IN_PLACE, ranksOnCores_.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, local));
  check(MPI_Comm_free(&local));
  for (int core = 0; core < CPU_SETSIZE; ++core) ranksOnCores_[core] *= CPU_ISSET(core, &own) ? 1 : 0;
}

void Channel::leave() noexcept {
  left_ = true;
  int finished = 0;
  MPI_Finalized(&finished);
  if (broken_ || finished != 0) return;
  std::array requests{farewell_, MPI_REQUEST_NULL};
  MPI_Isend(&started_, 1, MPI_INT64_T, (rank + 1) % size, 0, comm_, &requests[1]);
  const Waiting waiting;
  for (int done = 0; MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE) == MPI_SUCCESS && done == 0;)
    waiting.pause();
  if (startedByPrevious_ != started_) return;
  MPI_Comm_free(&comm_);
  if (startedMpi_) MPI_Finalize();
}

void Channel::check(int status) {
  if (status == MPI_SUCCESS) return;
  broken_ = true;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail("MPI failed on rank ", rank, ": ", std::string_view(text.data(), length));
}

template <class Start>
Channel::Operation Channel::start(const Start& call) {
  require(!left_, "the World no longer exists");
  require(!broken_, "rank ", rank, " is out of step with the others since an earlier error. Start the job again.");
  Operation operation{.number = ++started_};
  check(call(&operation.request));
  return operation;
}

void Channel::requireNoneLeftBefore(int64_t number) {
  int previousLeft = 0;
  check(MPI_Test(&farewell_, &previousLeft, MPI_STATUS_IGNORE));
  if (previousLeft == 0 || startedByPrevious_ >= number) return;
  broken_ = true;
  fail("rank ", (rank + size - 1) % size, " has left the job, while rank ", rank, " still waits for it");
}

bool Channel::isDone(Operation& operation) {
  int done = 0;
  check(MPI_Test(&operation.request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

void Channel::wait(Operation operation) {
  for (const Waiting waiting; !isDone(operation);) {
    requireNoneLeftBefore(operation.number);
    if (waiting.pause() < timeoutSeconds_) continue;
    broken_ = true;
    fail("rank ", rank, " has waited ", timeoutSeconds_,
         " seconds for the others, which is the World's timeoutSeconds");
  }
}

Channel::Operation Channel::startReduce(const Tensor& values, const Tensor& result, MPI_Op how) {
  const void* from = values.isSetTo(result) ? MPI_IN_PLACE : addressOf<void>(values);
  MPI_Datatype type = mpiTypeOf(values.dtype());
  return start([&](MPI_Request* request) {
    return MPI_Iallreduce(from, addressOf(result), static_cast<int>(values.nElement()), type, how, comm_, request);
  });
}

void Channel::reduce(const Tensor& values, MPI_Op how) {
  const int64_t count = values.nElement();
  for (int64_t done = 0; done < count; done += kMostElements) {
    const Tensor part = values.view({count}).narrow(0, done, std::min(kMostElements, count - done));
    wait(startReduce(part, part, how));
  }
}

void Channel::broadcast(void* data, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += kMostElements) {
    const auto count = static_cast<int>(std::min(kMostElements, bytes - done));
    wait(start([&](MPI_Request* request) {
      return MPI_Ibcast(static_cast<char*>(data) + done, count, MPI_BYTE, 0, comm_, request);
    }));
  }
}

void Channel::broadcast(std::string& bytes) {
  int64_t length = std::ssize(bytes);
  broadcast(&length, sizeof(length));
  bytes.resize(length);
  broadcast(bytes.data(), length);
}

std::vector<std::string> Channel::gather(const std::string& own) {
  std::vector<int64_t> lengths(size);
  lengths[rank] = std::ssize(own);
  reduce(fromBlob(lengths.data(), {size}), MPI_SUM);
  std::vector<int> counts;
  std::vector<int> starts;
  int64_t total = 0;
  for (const int64_t length : lengths) {
    require(total + length <= INT32_MAX, "the ranks have more than 2 GiB of their own to send to rank 0");
    starts.push_back(static_cast<int>(total));
    counts.push_back(static_cast<int>(length));
    total += length;
  }
  if (total == 0) return std::vector<std::string>(rank == 0 ? size : 0);
  std::string all(rank == 0 ? total : 0, '\0');
  wait(start([&](MPI_Request* request) {
    return MPI_Igatherv(own.data(), counts[rank], MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE, 0,
                        comm_, request);
  }));
  std::vector<std::string> parts;
  for (int i = 0; rank == 0 && i < size; ++i) parts.push_back(all.substr(starts[i], counts[i]));
  return parts;
}

void Channel::failTogether(const std::function<void()>& action) {
  std::string problem;
  try {
    action();
  } catch (const std::exception& error) {
    problem = message("on rank ", rank, ": ", error.what());
  }
  for (const std::string& reported : gather(problem)) {
    if (problem.empty()) problem = reported;
  }
  broadcast(problem);
  require(problem.empty(), problem);
}

void Channel::requireCudaAware() {
#if defined(OPEN_MPI)
  // MPIX_Query_cuda_support speaks for its other calls, and not for the reductions that do not block.
  fail(
      "DataParallel: cudaAware is set, but Open MPI's MPI_Iallreduce does not take a GPU's memory, even when it is "
      "built with CUDA. Leave cudaAware off, and gradients go through pinned host memory.");
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  require(MPIX_CUDA_AWARE_SUPPORT && MPIX_Query_cuda_support() != 0,
          "DataParallel: cudaAware is set, but this MPI is not");
#endif
}

}  // namespace wick::mpi
