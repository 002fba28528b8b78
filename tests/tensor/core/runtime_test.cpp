// The allocator and the thread pool.
#include "support/support.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

using namespace test;

TEST_SUITE_BEGIN("host");

TEST_CASE("freed blocks are reused, up to the cache's limit") {
  emptyCache();
  const float* first = empty({1000}).data<float>();
  CHECK(memoryUse().cachedBytes >= 4000);
  CHECK(empty({990}).data<float>() == first);

  setCacheLimit(10000);
  for (int64_t size = 100; size < 5000; size += 100) {
    empty({size});
    CHECK(memoryUse().cachedBytes <= 10000);
  }
  setCacheLimit(0);
  CHECK(memoryUse().cachedBytes == 0);
  setCacheLimit(size_t{2} << 30);
}

TEST_CASE("any thread may free a block") {
  const size_t before = memoryUse().liveBytes;
  Tensor x = ones({1000});
  std::thread([&] { x = Tensor(); }).join();
  CHECK(memoryUse().liveBytes == before);
}

TEST_CASE("callers that find the pool busy get the same bits") {
  setNumThreads(3);
  const Tensor a = randn({300, 300});
  const auto work = [&] { return sum(tanh(matmul(a.narrow(0, 0, 40), a))).item() + sum(a).item(); };
  const double expected = work();
  std::atomic<int> wrong = 0;
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int round = 0; round < 5; ++round) wrong += work() == expected ? 0 : 1;
    });
  }
  for (std::thread& caller : callers) caller.join();
  CHECK(wrong == 0);
  CHECK_ERROR(setNumThreads(0), "from 1");
}

TEST_SUITE_BEGIN("fork");

TEST_CASE("a child works after a fork made while another thread computes") {
  const Tensor a = ones({400, 400});
  const auto works = [&] { return sum(matmul(a, a) == 400).item() == 160000; };
  std::atomic<bool> stop = false;
  REQUIRE(works());
  std::thread busy([&] {
    while (!stop) works();
  });
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(works() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  stop = true;
  busy.join();
}
