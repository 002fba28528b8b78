// with_openblas.sh runs each of these in a new process, in which OpenBLAS has not been called yet.
#include "support/support.h"

#include <wick/armadillo.h>
#include <wick/tensor/machine.h>

#include <cblas.h>
#include <dlfcn.h>
#include <hwy/targets.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

using namespace test;

namespace {

constexpr int64_t kSide = 384;  // the shortest that goes to OpenBLAS

/// Caps the address space, as `ulimit -v` does, and ends a test that hangs.
void leaveRoom(rlim_t mebibytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit cap{};
  getrlimit(RLIMIT_AS, &cap);
  cap.rlim_cur = pages * sysconf(_SC_PAGESIZE) + (mebibytes << 20);
  REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
  alarm(60);
}

bool multipliesRightly(double value) {
  const Tensor a = full({kSide, kSide}, value);
  return max(abs(matmul(a, a) - value * value * kSide)).item() == 0;
}

bool solvesRightly(double value) {
  const Tensor a = eye(100, DType::Float64) * 100 + value;
  return max(abs(solve(a, sum(a, 1)) - 1)).item() < 1e-9;
}

/// glibc maps a heap of 64 MiB at a thread's first malloc. Making a tensor may not call it, since blocks are cached.
void mapThreadHeap() {
  void* volatile block = std::malloc(1);
  std::free(block);
}

/// The callers have started, and have their stacks and heaps, by the time of `beforeWork`.
int wrongResultsOfFourCallers(int rounds, const std::function<void()>& beforeWork) {
  std::atomic<int> wrong = 0;
  std::atomic<int> ready = 0;
  std::vector<std::thread> callers;
  for (int caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([&, caller] {
      mapThreadHeap();
      for (++ready; ready < 5;) std::this_thread::yield();
      for (int round = 0; round < rounds; ++round) wrong += multipliesRightly(caller) && solvesRightly(caller) ? 0 : 1;
    });
  }
  while (ready < 4) std::this_thread::yield();
  beforeWork();
  ++ready;
  for (std::thread& caller : callers) caller.join();
  return wrong;
}

}  // namespace

TEST_CASE("the build of OpenBLAS that was asked for is the one that runs") {
  const char* const wanted = std::getenv("WICK_TEST_OPENBLAS");
  REQUIRE(wanted != nullptr);
  CHECK(std::array{"serial", "pthread", "openmp"}.at(openblas_get_parallel()) == std::string(wanted));
}

/// Counts the callers that are inside OpenBLAS's product at once.
std::atomic<int> callersInside = 0;
std::atomic<bool> callersMet = false;
std::atomic<int> products = 0;

extern "C" void cblas_sgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, blasint m, blasint n,
                            blasint k, float alpha, const float* a, blasint lda, const float* b, blasint ldb,
                            float beta, float* c, blasint ldc) {
  static const auto real = reinterpret_cast<decltype(&cblas_sgemm)>(dlsym(RTLD_NEXT, "cblas_sgemm"));
  ++products;
  if (++callersInside > 1) callersMet = true;
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  real(order, transA, transB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  --callersInside;
}

TEST_CASE("several callers get right results, and enter together unless the build is serial") {
  CHECK(wrongResultsOfFourCallers(10, [] {}) == 0);
  CHECK(callersMet == (openblas_get_parallel() != OPENBLAS_SEQUENTIAL));
}

std::string pretendedKernel;

extern "C" char* openblas_get_corename() {
  static const auto real =
      reinterpret_cast<decltype(&openblas_get_corename)>(dlsym(RTLD_NEXT, "openblas_get_corename"));
  return pretendedKernel.empty() ? real() : pretendedKernel.data();
}

TEST_CASE("large products go to OpenBLAS unless its kernel is one for narrower vectors than the processor's") {
  setNumThreads(1);
  hwy::SetSupportedTargetsForTest(0);
  const std::string vectors = machineInfo().vectors;
  const Tensor a = ones({1024, 1024});
  const auto goesToBlas = [&](const char* kernel) {
    pretendedKernel = kernel;
    products = 0;
    CHECK(max(abs(matmul(a, a) - 1024)).item() == 0);
    CHECK(machineInfo().warning.empty() == (products > 0));
    return products > 0;
  };
  CHECK(goesToBlas("SkylakeX"));
  CHECK(goesToBlas("Haswell") == (vectors != "AVX-512"));
  CHECK(goesToBlas("Prescott") == !vectors.starts_with("AVX"));
}

TEST_CASE("without room for OpenBLAS's buffer, a product and each decomposition throw, and work once there is room") {
  setNumThreads(1);
  const Tensor a = randn({kSide, kSide});
  leaveRoom(64);
  CHECK_ERROR(matmul(a, a), "OpenBLAS", "ulimit -v");
  CHECK_ERROR(solve(a, a), "OpenBLAS");
  CHECK_ERROR(qr(a), "OpenBLAS");
  CHECK_ERROR(svd(a), "OpenBLAS");
  CHECK_ERROR(qr(ones({1, 1}).expand({1 << 12, 1 << 12})), "memory");
  leaveRoom(200);
  CHECK(multipliesRightly(2));
  leaveRoom(32);
  CHECK(multipliesRightly(3));
}

TEST_CASE("with room for one buffer, several callers take turns") {
  setNumThreads(1);
  CHECK(wrongResultsOfFourCallers(3, [] { leaveRoom(200); }) == 0);
  CHECK(!callersMet);
}

TEST_CASE("the caller's number of OpenMP threads is left as it was") {
  void* const openMP = dlopen("libgomp.so.1", RTLD_NOW | RTLD_GLOBAL);
  REQUIRE(openMP != nullptr);
  const auto threads = reinterpret_cast<int (*)()>(dlsym(openMP, "omp_get_max_threads"));
  reinterpret_cast<void (*)(int)>(dlsym(openMP, "omp_set_num_threads"))(3);
  CHECK(multipliesRightly(2));
  CHECK(threads() == 3);
  CHECK(solvesRightly(2));
  CHECK_ERROR(solve(zeros({50, 50}), ones({50})), "singular");
  CHECK(threads() == 3);
}
