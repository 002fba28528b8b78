// What is special about a GPU. These run on a real one and on the fake GPU.
#include "kernels/gpu_backend.h"
#include "support/networks.h"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

using namespace test;

TEST_SUITE_BEGIN("gpu");

TEST_CASE("mixing devices names both, and a missing device is named") {
  REQUIRE(device().isCuda());
  CHECK_ERROR(random({2}) + ones({2}, DType::Float64), "cuda:0", "cpu");
  CHECK_ERROR(smallNet().forward(ones({3}, DType::Float64)), "Linear(3 -> 4)", "cuda:0", "cpu");
  CHECK_ERROR(random({2}).data<double>(), "cuda:0");
  CHECK_ERROR(nn::Tanh().to(Device::cuda(99)), "cuda:99", "no such device");
}

TEST_CASE("transfers larger than the staging memory arrive whole") {
  std::vector<Tensor> sent;
  std::vector<Tensor> arrived;
  for (const int64_t count : {1200000, 7, 400000, 400000}) {
    sent.push_back(arange(static_cast<double>(count), DType::Int64) * std::ssize(arrived) + count);
    arrived.push_back(sent.back().to(device()));
  }
  for (size_t i = 0; i < sent.size(); ++i) CHECK(sum(arrived[i].to(Device::cpu()) != sent[i]).item() == 0);
  arrived.clear();
  emptyCache();
}

TEST_CASE("16-bit products accumulate in Float32") {
  for (const DType dtype : {DType::Float16, DType::BFloat16}) {
    // In 16 bits a sum of ones stops growing at 2048, or at 256.
    CHECK(matmul(ones({4096}, dtype, device()), ones({4096}, dtype, device())).item() == 4096);
    // Small whole numbers keep every result exact. An inner size of 3 leaves the matrices unaligned.
    for (const int64_t inner : {8, 3}) {
      const Tensor a = randint(-2, 3, {2, 1, 4, inner});
      const Tensor b = randint(-2, 3, {3, inner, 8});
      const auto results = [&](DType type, Device where) {
        const nn::Table input{a.to(type).to(where), b.to(type).to(where)};
        nn::MatMul layer;
        const Tensor y = layer.forward(input);
        const nn::Value gradients = layer.backward(input, onesLike(y));
        return cat({y.view({-1}), gradients[0].tensor().view({-1}), gradients[1].tensor().view({-1})});
      };
      CHECK_EQUAL(results(dtype, device()), results(DType::Float64, Device::cpu()));
    }
  }
}

TEST_CASE("Float32 products keep their precision unless TF32 is asked for") {
  const Tensor a = full({64, 64}, 1 + 0x1p-14, DType::Float32, device());
  const Tensor identity = eye(64, DType::Float32, device());
  CHECK_EQUAL(matmul(a, identity), a);
  setAllowTF32(true);
  CHECK_CLOSE(matmul(a, identity), a, 0x1p-10);
  setAllowTF32(false);
}

TEST_CASE("a batch longer than cuBLAS takes at once is split") {
  const Tensor x = random({66000, 1, 1});
  CHECK_CLOSE(matmul(x, x), x * x);
}

TEST_CASE("a small workspace changes no result") {
  nn::Sequential net =
      ready(nn::Sequential{nn::SpatialConvolution(2, 3, 3, 3, 1, 1, 1), nn::LocallyConnected(3, 2, 5, 4, 2, 2, 1, 1, 1),
                           nn::ConcatTable{nn::Select(0, 0), nn::Transpose({2, 3})}, nn::MatMul()});
  const Tensor x = random({3, 2, 4, 5});
  const auto results = [&](int64_t bytes) {
    const int64_t usual = std::exchange(gpu::workspaceBytes, bytes);
    net.zeroGradParameters();
    const Tensor gradInput = bothPasses(net, x);
    gpu::workspaceBytes = usual;
    return cat({net.output().tensor().reshape({-1}), gradInput.reshape({-1}), net.getParameters().second});
  };
  for (const int64_t bytes : {1, 1000, 6000}) CHECK_CLOSE(results(bytes), results(gpu::workspaceBytes));
}

TEST_CASE("a thread sees the work that another has queued") {
  const Tensor x = zeros({20000}, DType::Float32, device());
  for (int round = 1; round <= 3; ++round) {
    for (int i = 0; i < 20; ++i) x += 1;
    std::thread([&] {
      for (int i = 0; i < 20; ++i) x.copy(x + 1);
    }).join();
    CHECK(min(x).item() == 40 * round);
  }
}

TEST_CASE("a GPU in the child of a fork is an error") {
  Tensor x = random({2});
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = errorMismatch([&] { x += 1; }, {"fork"}).empty();
    x = Tensor();
    emptyCache();
    _exit(refused && sum(ones({3})).item() == 3 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
