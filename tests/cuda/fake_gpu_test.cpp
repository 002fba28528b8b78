// What only the fake GPU can show: that it catches mistakes, and which calls the back end makes.
#include "cuda/fake_gpu/fake_gpu.h"

#include "kernels/launch.h"
#include "libraries/blas.h"
#include "libraries/cublas_loader.h"
#include "support/networks.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

using namespace test;
using fake_gpu::counts;

namespace {

gpu::GpuBackend& backend() { return dynamic_cast<gpu::GpuBackend&>(backendFor(device())); }

template <class Action>
int64_t growthOf(const std::atomic<int64_t>& count, const Action& action) {
  const int64_t before = count;
  action();
  return count - before;
}

struct RacyScatterAdd {
  double* to;
  void operator()(int64_t i) const { to[i % 2] += 1; }
};

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("a transposed operand, a wrong leading dimension and a host pointer each fail") {
  const Tensor a = tensor({1, 2, 3, 4}, {2, 2});
  const Tensor b = tensor({1, 0, 1, 1}, {2, 2});
  const Tensor c = zerosLike(a);
  const auto multiply = [&](cublasOperation_t operation, int leading, const Tensor& left) {
    const double one = 1;
    const double zero = 0;
    return gpu::cublas().gemmStridedBatched(gpu::blasHandleOf(backend().stream()), CUBLAS_OP_N, operation, 2, 2, 2,
                                            &one, addressOf(b), CUDA_R_64F, 2, 0, addressOf(left), CUDA_R_64F, leading,
                                            0, &zero, addressOf(c), CUDA_R_64F, 2, 0, 1, CUBLAS_COMPUTE_64F,
                                            CUBLAS_GEMM_DEFAULT);
  };
  const Tensor expected = tensor({3, 2, 7, 4}, {2, 2});
  CHECK(multiply(CUBLAS_OP_N, 2, a) == CUBLAS_STATUS_SUCCESS);
  CHECK_EQUAL(c, expected);
  multiply(CUBLAS_OP_T, 2, a);
  CHECK(!mismatch(c, expected).empty());
  CHECK(multiply(CUBLAS_OP_N, 1, a) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(multiply(CUBLAS_OP_N, 100, a) == CUBLAS_STATUS_EXECUTION_FAILED);
  CHECK(multiply(CUBLAS_OP_N, 2, a.to(Device::cpu())) == CUBLAS_STATUS_EXECUTION_FAILED);
}

TEST_CASE("host code that reads device memory crashes" *
          doctest::skip(fake_gpu::schedule() != fake_gpu::Schedule::Ordered)) {
  const Tensor x = random({2});
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(3); });
    const double value = *static_cast<volatile double*>(addressOf<double>(x));
    _exit(value > 0 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 3);
}

// Run alone under ThreadSanitizer, whose report is what passes it.
TEST_CASE("a racy scatter-add" * doctest::skip()) {
  const Tensor sums = tensor({0, 0});
  backend().launch(1000, 1, RacyScatterAdd{backend().pointer<double>(sums)});
  CHECK_EQUAL(sums, tensor({500, 500}));
}

TEST_CASE("a training step waits only for its loss, and allocates nothing") {
  using namespace wick::nn;
  Sequential net = ready(Sequential{LookupTable(5, 4), SeqLLTM(4, 4), Reshape(1, 2, 4), SpatialConvolution(1, 2, 1, 1),
                                    SpatialBatchNormalization(2), SpatialMaxPooling(2, 2),
                                    LocallyConnected(2, 2, 2, 1, 2, 1), Dropout(), Flatten(), CMul(2), Linear(2, 3)});
  CrossEntropyCriterion criterion(tensor({1, 2, 3}));
  optim::Adam adam(net);
  const auto step = [&] {
    const Tensor x = randint(0, 5, {3, 2}).to(device());
    const Tensor y = randint(0, 3, {3}).to(device());
    net.zeroGradParameters();
    const Tensor scores = net.forward(x);
    criterion.forward(scores, y);
    net.backward(x, criterion.backward(scores, y));
    adam.step();
  };
  for (int i = 0; i < 3; ++i) step();
  CHECK(growthOf(counts.waits, step) == 1);
  CHECK(growthOf(counts.allocations, step) == 0);
}

TEST_CASE("one broadcast is one strided call, and two are one call on lists") {
  const Tensor a = random({4, 1, 2, 3});
  const Tensor b = random({5, 3, 2});
  CHECK(growthOf(counts.stridedProducts, [&] { matmul(a[0], b); }) == 1);
  CHECK(growthOf(counts.listedProducts, [&] { matmul(a, b); }) == 1);
  const auto inFloat32 = [&] { matmul(a.to(DType::Float32), b.to(DType::Float32)); };
  CHECK(growthOf(counts.productsInTF32, inFloat32) == 0);
  setAllowTF32(true);
  CHECK(growthOf(counts.productsInTF32, inFloat32) > 0);
  setAllowTF32(false);
}

TEST_CASE("a stream waits for another only when they share a block") {
  emptyCache();
  const Tensor x = random({2});
  CHECK(growthOf(counts.waitsBetweenStreams, [&] { x += 1; }) == 0);
  CHECK(growthOf(counts.waitsBetweenStreams, [&] { std::thread([&] { x += 1; }).join(); }) > 0);
}

TEST_CASE("out of memory empties the cache, tries again, and then says how much is free") {
  emptyCache();
  size_t free = 0;
  size_t total = 0;
  cudaMemGetInfo(&free, &total);
  fake_gpu::capacity = total - free + 100000;
  empty({65536}, DType::UInt8, device());
  const Tensor kept = empty({81920}, DType::UInt8, device());
  CHECK_ERROR(empty({50000}, DType::UInt8, device()), "out of memory on cuda:0", "50000 bytes", "18080 of");
  nn::Sequential net{nn::Linear(2, 2), nn::Linear(100, 100)};
  CHECK_ERROR(net.to(device()), "out of memory");
  CHECK(net.get<nn::Linear>(0).weight.device().isCpu());
  fake_gpu::capacity = total;
}

TEST_CASE("a second GPU has its own memory and stream") {
  const Tensor first = random({2, 2});
  const Tensor second = first.to(Device::cuda(1));
  CHECK_EQUAL(matmul(second, second + 1), matmul(first, first + 1));
  CHECK_ERROR(first + second, "cuda:0", "cuda:1");
}

TEST_CASE("a stride past int is refused, not truncated") {
  constexpr int64_t kStride = int64_t{1} << 31;
  CHECK_ERROR(matmul(empty({kStride + 2}, DType::Float16, device()).asStrided({2, 2}, {kStride, 1}, 0),
                     ones({2, 2}, DType::Float16, device())),
              "2147483648", "at most");
  emptyCache();
}
