#include "cpu/blas.h"

#include "cpu/tiled_product.h"

#include <wick/detail/message.h>
#include <wick/tensor/runtime.h>

#include <cblas.h>
#include <dlfcn.h>
#include <semaphore.h>
#include <strings.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

namespace wick {
namespace {

/// OpenBLAS maps a buffer for each caller that is inside it at once, and keeps it. This is its size on x86-64.
constexpr size_t kBlasBufferMiB = 129;

std::atomic<int> blasCallers = 0;

/// The serial build has no locks. In the others, hundreds of callers overflow the table of buffers.
int ticketCount() { return openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : 64; }

sem_t* tickets() {
  static sem_t semaphore;
  [[maybe_unused]] static const int initialised = sem_init(&semaphore, 0, ticketCount());
  return &semaphore;
}

void takeTicket() {
  while (sem_wait(tickets()) != 0) {
    // A signal interrupted the wait.
  }
}

bool hasRoomForBuffers(int count) {
  const size_t bytes = count * (kBlasBufferMiB << 20);
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

/// OpenBLAS tries for ever to map a buffer, so nobody may enter unless that will succeed. After this, one caller can.
void mapFirstBuffer() {
  if (!hasRoomForBuffers(1)) emptyCache();
  require(hasRoomForBuffers(1), "out of memory: OpenBLAS needs ", kBlasBufferMiB,
          " MiB of address space for a buffer. Raise this process's limit, which ulimit -v or -d sets.");
  // A small product may do without the buffer, but a triangular solve always takes it.
  const float a = 1;
  float b = 1;
  cblas_strsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, 1, 1, &a, 1, &b, 1);
}

/// Sets the calling thread's number of OpenMP threads, and returns the old one. Only OpenBLAS links OpenMP.
int exchangeOpenMPThreads(int count) {
  static const auto get = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
  static const auto set = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  if (get == nullptr || set == nullptr) return 0;
  const int old = get();
  set(count);
  return old;
}

/// In Float32. A kernel that is not listed here is newer than the list.
int64_t lanesOfBlasKernel() {
  const auto isAmong = [](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [](const char* name) { return strcasecmp(name, openblas_get_corename()) == 0; });
  };
  if (isAmong({"Unknown",     "Generic",   "Katmai",       "Coppermine", "Northwood",  "Prescott",
               "Banias",      "Atom",      "Core2",        "Penryn",     "Dunnington", "Nehalem",
               "Athlon",      "Opteron",   "Opteron_SSE3", "Barcelona",  "Nano",       "Bobcat",
               "Sandybridge", "Bulldozer", "Piledriver",   "Steamroller"}))
    return 4;
  return isAmong({"Haswell", "Zen", "Excavator"}) ? 8 : 16;
}

struct BlasOperand {
  BlasOperand(MatrixStrides strides, int64_t rows, int64_t columns)
      : transpose(strides.isRowMajor(rows, columns) ? CblasNoTrans : CblasTrans),
        leading(static_cast<blasint>(strides.leadingDimension(rows, columns))) {}

  CBLAS_TRANSPOSE transpose;
  blasint leading;
};

}  // namespace

BlasTicket::BlasTicket() {
  static std::mutex entrance;
  static bool hasBuffer = false;
  takeTicket();
  const std::lock_guard lock(entrance);
  try {
    if (!hasBuffer) mapFirstBuffer();
  } catch (...) {
    sem_post(tickets());
    throw;
  }
  hasBuffer = true;
  // Beside others, each caller but one may still have to map its buffer. One more is left for what else they allocate.
  while (blasCallers > 0 && !hasRoomForBuffers(blasCallers + 1))
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  ++blasCallers;

  // The OpenMP build reads the calling thread's count, which is also that of the user's own parallel regions.
  if (openblas_get_parallel() == OPENBLAS_OPENMP) openMPThreads_ = exchangeOpenMPThreads(1);
  if (openMPThreads_ == 0 && openblas_get_num_threads() != 1) openblas_set_num_threads(1);
}

BlasTicket::~BlasTicket() {
  if (openMPThreads_ > 0) exchangeOpenMPThreads(openMPThreads_);
  --blasCallers;
  sem_post(tickets());
}

bool blasHasNarrowerVectors() { return lanesOfBlasKernel() < tileWidths(DType::Float32).vector; }

void lockBlas() {
  for (int i = 0; i < ticketCount(); ++i) takeTicket();
}

void unlockBlas() {
  for (int i = 0; i < ticketCount(); ++i) sem_post(tickets());
}

template <class T>
void blasMultiply(int64_t rows, int64_t columns, int64_t depth, T scale, const T* a, MatrixStrides aStrides, const T* b,
                  MatrixStrides bStrides, bool accumulate, T* c, int64_t cRowStride) {
  const BlasOperand left(aStrides, rows, depth);
  const BlasOperand right(bStrides, depth, columns);
  const auto call = [&](auto gemm) {
    gemm(CblasRowMajor, left.transpose, right.transpose, static_cast<blasint>(rows), static_cast<blasint>(columns),
         static_cast<blasint>(depth), scale, a, left.leading, b, right.leading, accumulate ? 1 : 0, c,
         static_cast<blasint>(cRowStride));
  };
  const BlasTicket ticket;
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_sgemm);
  } else {
    call(cblas_dgemm);
  }
}

template void blasMultiply(int64_t, int64_t, int64_t, float, const float*, MatrixStrides, const float*, MatrixStrides,
                           bool, float*, int64_t);
template void blasMultiply(int64_t, int64_t, int64_t, double, const double*, MatrixStrides, const double*,
                           MatrixStrides, bool, double*, int64_t);

}  // namespace wick
